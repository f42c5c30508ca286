"""The comparisons. To add one, write a function that returns a `Row` and name it in `ROWS`."""

from collections.abc import Callable
from functools import partial

from bench import installs, servers
from bench.commands import checking, naming
from bench.launcher import Command
from bench.measure import Row, Trial
from bench.programs import AGNIX, FASTMCP, SKILLRACK
from bench.racks import Rack, Racks

QUERY = "review a pull request for security problems"


def skillrack(rack: Rack, *arguments: str) -> Command:
    return [SKILLRACK, *arguments, "--skills", rack.folder]


def fastmcp(rack: Rack) -> Command:
    return [*FASTMCP, "serve", rack.folder]


def our_list(rack: Rack) -> Trial:
    return naming(skillrack(rack, "list"), rack)


def grep_descriptions(rack: Rack) -> Trial:
    return naming(["rg", "-m1", "^description:", rack.folder], rack)


def list_twenty(racks: Racks) -> Row:
    rack = racks.twenty
    peer = naming(["gh", "skill", "list", "--dir", rack.folder], rack)
    return Row(f"List {rack}", our_list(rack), "`gh skill list`", peer, grep_descriptions(rack), faster=8)


def list_all(racks: Racks) -> Row:
    rack = racks.whole
    peer, floor = naming(["openskills", "list"], rack, cwd=racks.project(rack)), grep_descriptions(rack)
    return Row(f"List {rack}", our_list(rack), "`openskills list`", peer, floor, faster=3, megabytes=100)


def check_twenty(racks: Racks) -> Row:
    rack = racks.twenty
    ours, peer = checking([SKILLRACK, "check", rack.folder], rack), checking([AGNIX, rack.folder], rack)
    return Row(f"Check {rack}", ours, "`agnix`", peer, faster=2)


def check_all(racks: Racks, spec: bool) -> Row:
    # A copy lies in no repository, whose remote `gh` would ask about its settings.
    rack = racks.detached
    ours = checking([SKILLRACK, "check", *(["--spec"] if spec else []), rack.folder], rack)
    peer = checking(["gh", "skill", "publish", "--dry-run", rack.folder], rack)
    work = f"Check {rack}, {'`--spec`' if spec else 'all rules'}"
    return Row(work, ours, "`gh skill publish --dry-run`", peer, faster=6 if spec else 2)


def search(racks: Racks) -> Row:
    rack = racks.whole
    ours = naming(skillrack(rack, "search", QUERY), rack, at_least=1)
    return Row(f"Search {rack}, index warm", ours, "`skillrack list`", our_list(rack), at_most=1.5)


def mcp_start(racks: Racks, list_tools: bool) -> Row:
    rack = racks.thousand
    ours, peer = (
        servers.start(server, rack, list_tools) for server in (skillrack(rack, "mcp"), fastmcp(rack))
    )
    if list_tools:
        return Row(f"MCP start to `tools/list`, {rack}", ours, "FastMCP", peer)
    return Row(f"MCP start to `initialize`, {rack}", ours, "FastMCP", peer, faster=50)


def mcp_load(racks: Racks, load: servers.Load, way: str) -> Row:
    rack = racks.thousand
    ours = servers.loads(skillrack(rack, "mcp"), rack, load)
    # FastMCP's provider has no tool.
    peer = servers.loads(fastmcp(rack), rack, servers.by_resource)
    return Row(f"MCP load by {way}, {rack}", ours, "FastMCP, `resources/read`", peer, faster=10)


def mcp_load_all(racks: Racks) -> Row:
    # Both servers are asked for the same skills, so that only the size of the rack differs.
    whole, sample = racks.whole, racks.thousand
    large, small = (
        servers.loads(skillrack(rack, "mcp"), sample, servers.by_tool) for rack in (whole, sample)
    )
    return Row(f"MCP load by the `skill` tool, {whole}", large, f"skillrack, {sample}", small, at_most=1.5)


def install(racks: Racks) -> Row:
    rack = racks.thousand
    url = installs.repository(rack, racks.launcher)
    # `skills` is what `npx skills` runs, without the time that `npx` takes to find it.
    ours, peer = (
        installs.cold([program, "add", url, *installs.EVERYTHING], rack, installs.FOLDERS)
        for program in (str(SKILLRACK), "skills")
    )
    floor = installs.cold(["git", "clone", "--depth", "1", url, "."], rack, ["skills"])
    return Row(f"Install {rack} from git, two agents", ours, "`npx skills`", peer, floor, faster=4)


def sync(racks: Racks) -> Row:
    ours, rack = installs.idle_sync(racks.thousand, racks.launcher)
    return Row(f"Sync {rack}, nothing to do", ours, "`skillrack list`", our_list(rack), at_most=3)


ROWS: dict[str, Callable[[Racks], Row]] = {
    "list-20": list_twenty,
    "list-all": list_all,
    "check-20": check_twenty,
    "check-spec": partial(check_all, spec=True),
    "check-all": partial(check_all, spec=False),
    "search": search,
    "mcp-start": partial(mcp_start, list_tools=False),
    "mcp-tools": partial(mcp_start, list_tools=True),
    "mcp-load": partial(mcp_load, load=servers.by_tool, way="the `skill` tool"),
    "mcp-read": partial(mcp_load, load=servers.by_resource, way="`resources/read`"),
    "mcp-load-all": mcp_load_all,
    "install": install,
    "sync": sync,
}
