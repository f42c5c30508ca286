"""Skills and catalogs in Python. The first tests follow Kneo's skills guide, section by section."""

import json
import sys

import pytest
from rack import BINARY, LOADED, skill
from scripted_model import Call
from skillrack import (
    AgentBuilder,
    Catalog,
    ConfigurationError,
    NotFoundError,
    Skill,
    SkillError,
    ToolDefinition,
    discover_default_skills,
    discover_skills,
    load_skill,
)

SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
FIELDS = f"""\
license: MIT
compatibility: Needs a handler.
metadata:
  author: someone
allowed-tools: Bash(python:*) Read
tools:
  - name: get_weather
    description: Gives a city's weather.
    parameters: {json.dumps(SCHEMA)}
defaults:
  max_iterations: 5
  temperature: 0.25
extra:
  units: {{heat: C}}
tags:
  - domain:weather
"""


@pytest.fixture(autouse=True)
def private_home(monkeypatch, home):
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)


def write(folder, description="Tells the weather.", extra=""):
    folder.mkdir(parents=True)
    (folder / "SKILL.md").write_bytes(skill(folder.name, description, "# Weather\n\nAsk the city.", extra))
    return folder


@pytest.fixture
def weather(tmp_path):
    folder = write(tmp_path / "weather", extra=FIELDS)
    for path in ("references/REFERENCE.md", "scripts/normalize.py", "assets/icon.txt"):
        (folder / path).parent.mkdir()
        (folder / path).write_text(f"Inside {path}")
    return folder


@pytest.mark.parametrize("load", [load_skill, Skill.from_path])
@pytest.mark.parametrize("file", ["", "SKILL.md"])
def test_every_field_is_kept(weather, load, file):
    loaded = load(str(weather / file))
    expected = {
        "name": "weather",
        "description": "Tells the weather.",
        "system_prompt": "# Weather\n\nAsk the city.",
        "license": "MIT",
        "compatibility": "Needs a handler.",
        "metadata": {"author": "someone"},
        "allowed_tools": "Bash(python:*) Read",
        "tools": [ToolDefinition("get_weather", "Gives a city's weather.", SCHEMA)],
        "defaults": {"max_iterations": 5, "temperature": 0.25},
        "extra": {"units": {"heat": "C"}},
        "tags": ["domain:weather"],
    }
    for made in (loaded, Skill(**expected)):
        assert {name: getattr(made, name) for name in expected} == expected
    assert loaded.path == loaded.source_path == weather / "SKILL.md"


def test_a_loaded_skill_brings_its_handlers_defaults_and_extra(weather, model):
    def get_weather(args):
        return {"city": args["city"], "sky": "clear"}

    extras = []

    class Watch:
        def wrap_model_call(self, context, next):
            extras.append(context.extra)
            return next(context)

    unbound = load_skill(weather)
    bound = unbound.with_tool_handlers({"get_weather": get_weather}).with_extra({"units": {"wind": "kn"}})
    builder = AgentBuilder().with_model("openai/test", base_url=model.base_url, api_key="none")
    model.will_reply(Call("skill", {"name": "weather"}), Call("get_weather", {"city": "Oslo"}), "Clear.")

    result = builder.with_skills([bound]).with_middlewares([Watch()]).build().run_sync("Oslo?")

    assert result.tool_calls_performed[-1].result == '{"city": "Oslo", "sky": "clear"}'
    assert [request.get("temperature") for request in model.requests] == [None, 0.25, 0.25]
    assert extras[-1] == {"units": {"heat": "C", "wind": "kn"}, "skill_tags": ["domain:weather"]}
    assert bound.extra["tool_handlers"] == {"get_weather": get_weather}
    assert unbound.extra == {"units": {"heat": "C"}}


def test_discovery_lists_names_and_paths(weather):
    catalog = discover_skills([str(weather.parent)])
    assert [(entry.name, entry.path) for entry in catalog] == [("weather", weather / "SKILL.md")]


def test_a_named_project_is_trusted_and_beats_the_user(tmp_path, home, monkeypatch):
    write(tmp_path / "project/.agents/skills/both", "The project's.")
    write(tmp_path / "project/.claude/skills/local", "The project's.")
    write(home / ".agents/skills/both", "The user's.")
    write(home / ".claude/skills/personal", "The user's.")
    monkeypatch.chdir(tmp_path / "project")

    trusted, untrusted = discover_default_skills(project_root=".", user_home="~"), discover_default_skills()

    assert {entry.name: entry.description for entry in trusted} == {
        "both": "The project's.",
        "local": "The project's.",
        "personal": "The user's.",
    }
    assert {entry.name: entry.description for entry in untrusted} == {
        "both": "The user's.",
        "personal": "The user's.",
    }
    assert any("not trusted" in skipped.cause for skipped in untrusted.skipped)


def test_resources_are_listed_but_not_injected(weather):
    loaded = load_skill(weather)
    paths, prompt = loaded.resource_paths(), loaded.activation_prompt()
    assert sorted(paths) == ["assets/icon.txt", "references/REFERENCE.md", "scripts/normalize.py"]
    assert loaded.read_resource("references/REFERENCE.md") == "Inside references/REFERENCE.md"
    assert [part for part in ("Ask the city.", str(weather), *paths) if part not in prompt] == []
    assert "Inside" not in prompt


def test_a_resource_is_text_inside_the_skill(skills):
    forms = load_skill(skills / "pdf-forms")
    assert forms.read_bytes("assets/stamp.png") == BINARY
    with pytest.raises(SkillError, match="not text"):
        forms.read_resource("assets/stamp.png")
    with pytest.raises(SkillError):
        forms.read_resource("../broken/SKILL.md")
    with pytest.raises(NotFoundError, match="references/field.md"):
        forms.read_resource("references/field.md")


def test_a_catalog_is_a_collection(skills):
    catalog = discover_skills(skills)
    assert {entry.name for entry in catalog} == LOADED
    assert (len(catalog), "pdf-forms" in catalog, catalog[0] in catalog, 3 in catalog) == (
        4,
        True,
        True,
        False,
    )
    assert catalog[-1].name == catalog[3:][0].name
    assert catalog.search("fill a PDF form", 1)[0].path == catalog["pdf-forms"].path
    assert [skipped.path for skipped in catalog.skipped] == [skills / "broken/SKILL.md"]
    assert repr(catalog) == "<Catalog of 4 skills, 1 skipped>"
    with pytest.raises(NotFoundError, match="pdf-forms"):
        catalog["pdf-form"]


def test_the_first_source_with_a_name_wins(skills):
    mine = Skill("pdf-forms", "Mine.", "Body", files={"notes.md": "Notes"})
    assert Catalog([mine, skills])["pdf-forms"] is mine
    assert Catalog([skills, mine])["pdf-forms"].description == "Fill in PDF forms."
    assert mine.read_resource("notes.md") == "Notes"


def test_errors_carry_path_line_and_cause(skills):
    with pytest.raises(ConfigurationError) as caught:
        load_skill(skills / "broken")
    assert (caught.value.path, caught.value.line) == (skills / "broken/SKILL.md", 1)
    assert caught.value.cause and caught.value.cause in str(caught.value)


@pytest.mark.parametrize(
    "read", [load_skill, discover_skills, lambda path: discover_default_skills(project_root=path)]
)
def test_a_mistyped_folder_is_an_error(read, home):
    with pytest.raises(SkillError, match="does not exist") as caught:
        read("~/skils")
    assert caught.value.path == home / "skils"


def test_importing_leaves_slow_modules_for_later(run):
    script = "import sys; from skillrack import Toolkit; print(*{'asyncio', 'inspect', 'json', 'logging'} & set(sys.modules))"
    assert run(sys.executable, "-c", script) == "\n"
