"""The official inspector, which reads every file and checks it against the listing."""

import json

import pytest
from rack import STANDARD


@pytest.mark.parametrize("era", ["modern", "legacy"])
def test_every_listed_skill_verifies(run, mcp_url, era):
    verify = ["--method", "skills/list", "--verify", "--require-digests"]
    output = run("mcp-inspector", "--cli", mcp_url, *verify, "--protocol-era", era)

    reports = [json.loads(line) for line in output.splitlines()]
    assert {report["name"]: report["outcome"] for report in reports} == dict.fromkeys(STANDARD, "verified")
