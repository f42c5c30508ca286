"""`ToolRegistry`, where programs written for Kneo look for it."""

from .registry import ToolRegistry

__all__ = ["ToolRegistry"]
