"""The skills layer for any AI agent.

`Toolkit` gives skills to a loop of your own, `AgentBuilder` makes an agent that has them, and `Client`
talks to the service.
"""

from importlib import import_module

from ._native import VERSION

__version__: str = VERSION

__all__ = [
    "APIError",
    "Agent",
    "AgentBuilder",
    "AgentRunContext",
    "BaseAgentMiddleware",
    "Catalog",
    "Client",
    "ConfigurationError",
    "MCPServerConfig",
    "ModelCallContext",
    "ModelError",
    "ModelResponse",
    "NotFoundError",
    "RunConfig",
    "RunError",
    "RunResult",
    "Skill",
    "SkillError",
    "SkillrackError",
    "Skipped",
    "Stream",
    "StreamChunk",
    "StreamContext",
    "Tool",
    "ToolCall",
    "ToolCallContext",
    "ToolDefinition",
    "ToolError",
    "ToolOutput",
    "ToolRegistry",
    "ToolResult",
    "Toolkit",
    "TransportError",
    "discover_default_skills",
    "discover_skills",
    "load_skill",
]

# Each is imported when first used, since `typing`, `pathlib` and `asyncio` take longer than the engine.
_LAZY = {
    "agent": ["Agent"],
    "builder": ["AgentBuilder"],
    "catalog": ["Catalog", "Skipped", "discover_default_skills", "discover_skills"],
    "client": ["Client"],
    "config": ["RunConfig"],
    "definition": ["ToolDefinition"],
    "errors": [
        "APIError",
        "ConfigurationError",
        "ModelError",
        "NotFoundError",
        "RunError",
        "SkillError",
        "SkillrackError",
        "ToolError",
        "TransportError",
    ],
    "mcp": ["MCPServerConfig"],
    "middleware": [
        "AgentRunContext",
        "BaseAgentMiddleware",
        "ModelCallContext",
        "StreamContext",
        "ToolCallContext",
    ],
    "registry": ["ToolRegistry"],
    "results": ["ModelResponse", "RunResult", "StreamChunk", "ToolCall", "ToolResult"],
    "skill": ["Skill", "load_skill"],
    "stream": ["Stream"],
    "tool": ["Tool"],
    "toolkit": ["ToolOutput", "Toolkit"],
}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .agent import Agent
    from .builder import AgentBuilder
    from .catalog import Catalog, Skipped, discover_default_skills, discover_skills
    from .client import Client
    from .config import RunConfig
    from .definition import ToolDefinition
    from .errors import (
        APIError,
        ConfigurationError,
        ModelError,
        NotFoundError,
        RunError,
        SkillError,
        SkillrackError,
        ToolError,
        TransportError,
    )
    from .mcp import MCPServerConfig
    from .middleware import (
        AgentRunContext,
        BaseAgentMiddleware,
        ModelCallContext,
        StreamContext,
        ToolCallContext,
    )
    from .registry import ToolRegistry
    from .results import ModelResponse, RunResult, StreamChunk, ToolCall, ToolResult
    from .skill import Skill, load_skill
    from .stream import Stream
    from .tool import Tool
    from .toolkit import Toolkit, ToolOutput
else:

    def __getattr__(name: str) -> object:
        for module, names in _LAZY.items():
            if name in names:
                globals()[name] = getattr(import_module(f".{module}", __name__), name)
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
