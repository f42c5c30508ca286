"""The official conformance suite's scenarios for a skills server and a skills client."""

import json
import shlex
from pathlib import Path

import pytest


@pytest.fixture
def passed_checks(run, tmp_path):
    """Runs a scenario and returns its checks. The suite exits 0 when it skips one, so none may be skipped."""

    def passed_checks(*arguments):
        run("conformance", *arguments, "--output-dir", tmp_path / "results")
        [report] = tmp_path.glob("results/*/checks.json")
        checks = json.loads(report.read_text())
        assert [check for check in checks if check["status"] != "SUCCESS"] == []
        return [check["id"] for check in checks]

    return passed_checks


@pytest.fixture
def read_skills(binary):
    return str((Path(binary).parent / "examples/read_skills").resolve(strict=True))


@pytest.mark.parametrize(("scenario", "count"), [("enumeration", 32), ("manifest", 6), ("directory", 7)])
def test_the_server_passes_every_check(passed_checks, mcp_url, scenario, count):
    checks = passed_checks("server", "--url", mcp_url, "--scenario", f"sep-2640-skills-{scenario}")
    assert len(checks) == count


@pytest.mark.parametrize(
    ("scenario", "flags", "check"),
    [
        ("no-prefetch", [], "no-prefetch"),
        ("verify-digest", ["--load"], "verify-digest"),
        ("verify-size", ["--load"], "size-mismatch-failure"),
        ("verify-frontmatter", ["--load"], "frontmatter-comparison"),
    ],
)
def test_the_client_passes_every_check(passed_checks, read_skills, scenario, flags, check):
    command = shlex.join([read_skills, *flags])
    checks = passed_checks("client", "--command", command, "--scenario", f"sep-2640-client-{scenario}")
    assert f"sep-2640-host-{check}" in checks


def test_the_client_reads_on_when_nothing_is_wrong(run, read_skills, mcp_url):
    """The suite takes an unread supporting file for a rejection, so a client that read none would pass."""
    assert "Crème brûlée" in run(read_skills, "--load", mcp_url)
