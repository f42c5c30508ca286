"""Everything that skillrack raises."""

from __future__ import annotations

from pathlib import Path


class SkillrackError(Exception):
    """The base of them all."""


class ConfigurationError(SkillrackError, ValueError):
    """An argument or a setting cannot be used."""


class SkillError(ConfigurationError):
    """A skill, or one of its files, cannot be read."""

    def __init__(
        self, message: str, *, path: str | Path | None = None, line: int | None = None, cause: str = ""
    ) -> None:
        super().__init__(message)
        self.path = None if path is None else Path(path)
        self.line = line
        self.cause = cause


class NotFoundError(SkillrackError, LookupError):
    """There is no such skill, file or tool. The message offers the nearest names."""


class RunError(SkillrackError):
    """A turn failed. Its conversation stays usable."""


class ModelError(RunError):
    """The provider failed, and retrying did not help."""

    def __init__(self, message: str, *, model: str = "", cause: str = "", is_transient: bool = False) -> None:
        super().__init__(message)
        self.model = model
        self.cause = cause
        self.is_transient = is_transient


class ToolError(SkillrackError):
    """A tool that was called directly failed, or its MCP server did."""


class TransportError(SkillrackError, ConnectionError):
    """The service could not be reached, or its answer broke off."""


class APIError(SkillrackError):
    """The service refused."""

    def __init__(
        self,
        message: str,
        *,
        status: int = 0,
        code: str = "",
        param: str | None = None,
        details: object = None,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.param = param
        self.details = details
