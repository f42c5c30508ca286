"""The Rust engine. Whatever blocks releases the GIL and ends at Ctrl-C.

Work that needs Python's help is a `Job`. From a Rust thread, it calls `deliver` with letters
`(kind, payload, answer)`, so `deliver` must only queue them:

| kind | payload | to answer |
| --- | --- | --- |
| `event` | An agent event, such as `{"type": "text", "text": …}` | |
| `function` | `(handler, arguments)` | `finish(text)`, or `fail(message)` for the model to read |
| `model_call` | `{system, messages, tools, temperature, max_tokens, extra, spent}` | `finish({text, calls, usage, …})` |
| `tool_call` | `{id, name, arguments, concerns, extra}` | `finish({text, is_error, loaded, shown})` |
| `done`, `error` | The result, or the exception. It is the last. | |
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias, final

from typing_extensions import Self

__all__ = [
    "VERSION",
    "Answer",
    "Catalog",
    "Connection",
    "Conversation",
    "Job",
    "Provider",
    "Response",
    "Skill",
    "Tool",
    "Toolkit",
    "connect_mcp",
    "start_turn",
]

_Json: TypeAlias = dict[str, Any]
_Deliver: TypeAlias = Callable[[tuple[str, Any, Answer | None]], object]

VERSION: str

@final
class Job:
    """It is cancelled when it is dropped."""

    def cancel(self) -> None: ...

@final
class Answer:
    def finish(self, value: object) -> None: ...
    def fail(self, message: str) -> None:
        """For middleware, this passes on the failure of the last `next`, which the engine may recover from."""

    def next(self, value: _Json, deliver: _Deliver) -> None:
        """Makes the wrapped call with this request, and delivers `done` or `error`."""

@final
class Tool:
    def __new__(cls, definition: _Json, handler: object) -> Self:
        """`definition` is `{name, description, parameters}`. `handler` comes back in `function` letters."""

    @property
    def definition(self) -> _Json: ...
    def call(self, deliver: _Deliver, arguments: _Json) -> Job:
        """Its result is the tool's text."""

def connect_mcp(deliver: _Deliver, label: str, config: _Json) -> Job:
    """Its result is `(tools, skills)`, which keep the server running. `config` is as in `[mcp_servers]`."""

@final
class Skill:
    def __new__(cls, frontmatter: _Json, body: str, files: Mapping[str, bytes]) -> Self: ...
    @staticmethod
    def load(path: Path) -> Skill: ...
    @staticmethod
    def of_tools(name: str, description: str | None, tools: Sequence[Tool]) -> Skill: ...
    @property
    def name(self) -> str: ...
    @property
    def description(self) -> str: ...
    @property
    def path(self) -> Path | None: ...
    @property
    def tools(self) -> list[Tool]:
        """Those that are bound to code. `details()["tools"]` has the declared ones."""

    def details(self) -> _Json: ...
    def with_tools(self, tools: Sequence[Tool]) -> Skill: ...
    def with_extra(self, extra: _Json) -> Skill: ...
    def body(self) -> str: ...
    def revision(self) -> str: ...
    def files(self) -> list[str]: ...
    def read_bytes(self, path: str) -> bytes: ...
    def read_text(self, path: str) -> str: ...
    def zip(self, folder: str) -> bytes: ...
    def activation_prompt(self) -> str: ...

@final
class Catalog:
    def __new__(cls, roots: Sequence[Path], cache_folder: Path | None) -> Self: ...
    @staticmethod
    def from_parts(skills: Sequence[Skill], parts: Sequence[Catalog]) -> Catalog:
        """The first skill with a name wins. The parts give it their folders and their index."""

    @staticmethod
    def in_default_places(
        working_dir: Path, home: Path | None, trust_project: bool, cache_folder: Path | None
    ) -> Catalog: ...
    def __len__(self) -> int: ...
    def skills(self) -> list[Skill]: ...
    def roots(self) -> list[Path]: ...
    def get(self, name: str) -> Skill | None: ...
    def find(self, name: str) -> Skill: ...
    def skipped(self) -> list[tuple[Path, int | None, str, bool]]:
        """Each one's path, line and cause, and whether that is a problem."""

    def search(self, query: str, limit: int) -> list[Skill]: ...

@final
class Toolkit:
    def __new__(
        cls,
        catalog: Catalog,
        messages: Sequence[_Json],
        budget: int | None,
        pinned: Sequence[str],
        shows_folders: bool,
    ) -> Self:
        """`messages` are the engine's typed ones, from which it learns what is loaded and was shown."""

    def prompt_section(self) -> str: ...
    def is_within_budget(self) -> bool: ...
    def loaded(self) -> list[str]: ...
    def tools(self) -> list[_Json]: ...
    @staticmethod
    def for_provider(definition: _Json, provider: str) -> _Json: ...
    def call(self, name: str, arguments: object) -> _Json:
        """With `role="tool"`, an `id` and a `name`, the result is a typed message."""

    def matches(self, text: str) -> _Json | None: ...
    def activate(self, name: str, text: str) -> list[_Json]: ...

@final
class Provider:
    def __new__(
        cls,
        model: str,
        base_url: str | None,
        api_key: str | None,
        context_window: int | None,
        timeout: float | None,
        retries: int | None,
    ) -> Self: ...

@final
class Conversation:
    def __new__(cls, messages: Sequence[_Json]) -> Self: ...
    def messages(self) -> list[_Json]:
        """It waits for a turn that is under way."""

def start_turn(
    deliver: _Deliver,
    provider: Provider,
    catalog: Catalog,
    tools: Sequence[Tool],
    conversation: Conversation,
    settings: _Json,
) -> Job:
    """`Settings`, in `src/turn.rs`, has the keys."""

@final
class Connection:
    def __new__(cls, url: str, key: str) -> Self: ...
    def send(
        self, method: str, path: str, headers: Sequence[tuple[str, str]], body: bytes | None, is_upload: bool
    ) -> Response:
        """`path` is below `/v1`, and has the query. A refusal raises."""

    def catalog(self, agent: str | None) -> Catalog: ...
    def push(self, catalog: Catalog, force: bool) -> list[_Json]: ...

@final
class Response:
    def header(self, name: str) -> str | None: ...
    def read(self) -> bytes:
        """The next piece, which is empty at the end."""

    def close(self) -> None: ...
