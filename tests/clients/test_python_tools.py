"""Functions and MCP servers as tools."""

import enum
import os
import sys
import time
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import pytest
from pydantic import BaseModel
from scripted_model import Call
from skillrack import (
    AgentBuilder,
    ConfigurationError,
    MCPServerConfig,
    NotFoundError,
    Tool,
    ToolCall,
    ToolDefinition,
    ToolError,
)
from skillrack.utils import ToolRegistry
from typing_extensions import NotRequired, TypedDict  # noqa: UP035 (3.10 has no `NotRequired`)

pytestmark = pytest.mark.anyio

SERVER = Path(__file__).with_name("sdk_server.py")
CITY = {"type": "object", "properties": {"city": {"type": "string"}}}


class Seat(enum.Enum):
    AISLE = "aisle"


@dataclass
class Leg:
    day: date
    seat: Seat | None = None


class Address(BaseModel):
    town: str


class Person(BaseModel):
    address: Address


async def test_hints_and_the_docstring_give_the_schema_and_the_values():
    def book(legs: list[Leg], fare: Literal["low", "flex"] = "low", bags: Annotated[int, "How many."] = 0):
        """Books a trip.

        Args:
            legs: The flights,
                in order.
        """
        assert (legs, fare, bags) == ([Leg(date(2030, 1, 2), Seat.AISLE)], "low", 2)
        return legs

    tool = Tool(book)
    seat = {"anyOf": [{"enum": ["aisle"], "type": "string"}, {"type": "null"}]}
    day = {"type": "string", "format": "date"}
    leg = {"type": "object", "properties": {"day": day, "seat": seat}, "required": ["day"]}
    properties = {
        "legs": {"type": "array", "items": leg, "description": "The flights, in order."},
        "fare": {"enum": ["low", "flex"], "type": "string"},
        "bags": {"type": "integer", "description": "How many."},
    }
    assert tool.definition == (
        "book",
        "Books a trip.",
        {"type": "object", "properties": properties, "required": ["legs"]},
    )
    answer = await tool.call({"legs": [{"day": "2030-01-02", "seat": "aisle"}], "bags": 2})
    assert answer == '[{"day": "2030-01-02", "seat": "aisle"}]'


async def test_a_pydantic_models_references_resolve():
    def town(person: Person):
        return person.address.town

    assert list(Tool(town).definition.parameters["$defs"]) == ["Address"]
    assert await Tool(town).call({"person": {"address": {"town": "Oslo"}}}) == "Oslo"


async def test_what_partial_fills_in_is_not_the_models():
    def fetch(page: int, key: str):
        return f"{page} {key}"

    tool = Tool(partial(fetch, key="mine"))
    assert list(tool.definition.parameters["properties"]) == ["page"]
    assert await tool.call({"page": 1, "key": "theirs"}) == "1 mine"


def test_a_hint_without_a_schema_is_refused():
    def send(data: bytes): ...

    with pytest.raises(ConfigurationError, match="pass `parameters`"):
        Tool(send)


async def test_a_handler_takes_names_or_one_dict():
    registry = ToolRegistry()
    registry.register(ToolDefinition("by_name", "", CITY), lambda city: city)

    @registry.tool(name="whole", description="", parameters=CITY)
    async def whole(args: dict[str, str]):
        return args

    @registry.tool
    def bare(city):
        return city

    assert await registry.call(ToolCall("1", "whole", {"city": "Oslo"})) == '{"city": "Oslo"}'
    assert [registry.call_sync(name, {"city": "Oslo"}) for name in ("by_name", "bare")] == ["Oslo", "Oslo"]
    with pytest.raises(NotFoundError):
        await registry.call("other")


@pytest.mark.parametrize("transport", ["stdio", "http"])
async def test_a_servers_tools_are_offered_at_once_or_as_a_skill(transport, skills, start, model):
    arguments = [SERVER, transport, skills / "pdf-forms"]
    if transport == "stdio":
        config = MCPServerConfig.stdio(name="maths", command=sys.executable, args=arguments)
    else:
        config = MCPServerConfig.http(name="maths", url=start(sys.executable, *arguments))

    def builder():
        return AgentBuilder().with_model("openai/test", base_url=model.base_url, api_key="none")

    async with ToolRegistry() as registry:
        added = await registry.register_mcp_server(config, prefix="m_")
        multiply = Call("m_multiply", {"left": 6, "right": 7})
        model.will_reply(multiply, "At once.", Call("skill", {"name": "maths-mcp"}), multiply, "Later.")
        for ready in (
            builder().with_tool_registry(registry),
            builder().with_skills([registry.to_skill("maths-mcp")]),
        ):
            assert "42" in (await ready.build().run("6 × 7?")).tool_calls_performed[-1].result
        with pytest.raises(ToolError, match="Nothing divides by zero"):
            await registry.call("m_divide", {"dividend": 1, "divisor": 0})
        assert [skill.name for skill in registry.skills] == ["maths/pdf-forms"]

    assert sorted(tool.name for tool in added) == ["m_divide", "m_multiply"]
    offers = [[tool["function"]["name"] for tool in request["tools"]] for request in model.requests]
    assert ["m_multiply" in offer for offer in offers] == [True, True, False, True, True]


def test_closing_ends_the_server(skills, tmp_path):
    script = [
        "-c",
        'echo $$ >"$0"; exec "$@"',
        tmp_path / "pid",
        sys.executable,
        SERVER,
        "stdio",
        skills / "pdf-forms",
    ]
    registry = ToolRegistry()
    registry.register_mcp_server_sync(MCPServerConfig.stdio(name="maths", command="sh", args=script))
    assert "maths_multiply" in registry

    registry.close()

    with pytest.raises(ProcessLookupError):
        for _ in range(200):
            os.kill(int((tmp_path / "pid").read_text()), 0)
            time.sleep(0.05)


async def test_a_server_that_cannot_start_is_an_error(tmp_path):
    config = MCPServerConfig.stdio(name="gone", command=tmp_path / "gone", env={"KEY": "secret"})
    with pytest.raises(ToolError, match="gone"):
        await ToolRegistry().register_mcp_server(config)
    assert repr(config) == "MCPServerConfig(name='gone')"


class Point(NamedTuple):
    day: Annotated[date, "When."]
    height: int = 0


class Stop(TypedDict):
    day: NotRequired[Annotated[date, "When."]]


@dataclass
class Start:
    kind: Literal["start"]
    day: Annotated[date, "When."]


@dataclass
class End:
    kind: Literal["end"]
    day: date


def test_a_key_is_optional_even_if_its_annotation_is_text():
    class Leg(TypedDict):
        start: "str"
        end: "NotRequired[str]"

    assert tool_taking(Leg).definition.parameters["properties"]["value"]["required"] == ["start"]


def tool_taking(hint):
    def show(value):
        return repr(value)

    show.__annotations__ = {"value": hint}
    return Tool(show)


DAY = date(2030, 1, 2)


@pytest.mark.parametrize(
    ("hint", "sent", "expected"),
    [
        (Literal["today"] | date, "today", "today"),
        (Literal["today"] | date, "2030-01-02", DAY),
        (Literal["all"] | Seat, "all", "all"),
        (Literal["all"] | Seat, "aisle", Seat.AISLE),
        (Literal["-"] | Path, "-", "-"),
        (Path | Literal["-"], "-", "-"),
        (Path | Annotated[str, "Text."], "a", "a"),
        (float | Path, 1, 1),
        (list[Literal["all"]] | list[date], ["2030-01-02"], [DAY]),
        (Start | End, {"kind": "end", "day": "2030-01-02"}, End("end", DAY)),
        (dict[int, date], {"1": "2030-01-02"}, {1: DAY}),
        (dict[str, int], {"1": 1}, {"1": 1}),
        (dict[Seat | bool, int], {"aisle": 1, "true": 2}, {Seat.AISLE: 1, True: 2}),
        (Point, {"day": "2030-01-02"}, Point(DAY)),
        (Point, ["2030-01-02", 3], Point(DAY, 3)),
        (Stop, {"day": "2030-01-02"}, {"day": DAY}),
    ],
)
async def test_a_value_arrives_as_its_hint_says(hint, sent, expected):
    assert await tool_taking(hint).call({"value": sent}) == repr(expected)


async def test_a_value_that_no_option_can_make_is_refused():
    with pytest.raises(ValueError, match="soon"):
        await tool_taking(date | Literal["today"]).call({"value": "soon"})


@pytest.mark.parametrize(("record", "required"), [(Point, ["day"]), (Stop, []), (Start, ["kind", "day"])])
def test_a_records_fields_keep_their_descriptions(record, required):
    schema = tool_taking(record).definition.parameters["properties"]["value"]
    assert schema["properties"]["day"] == {"type": "string", "format": "date", "description": "When."}
    assert schema["required"] == required
