"""What a model is told about a tool."""

from typing import Any, NamedTuple


class ToolDefinition(NamedTuple):
    """A tool's name, its purpose, and the JSON Schema of its arguments."""

    name: str
    description: str
    parameters: dict[str, Any]
