"""The official conformance suite's scenarios for a skills server."""

import json

import pytest


# The suite exits 0 when it skips a check, so count the ones that passed.
@pytest.mark.parametrize(("scenario", "count"), [("enumeration", 32), ("manifest", 6), ("directory", 7)])
def test_every_check_runs_and_passes(run, mcp_url, tmp_path, scenario, count):
    name = f"sep-2640-skills-{scenario}"
    run("conformance", "server", "--url", mcp_url, "--scenario", name, "--output-dir", tmp_path / "results")

    [report] = tmp_path.glob("results/*/checks.json")
    checks = json.loads(report.read_text())
    assert [check for check in checks if check["status"] != "SUCCESS"] == []
    assert len(checks) == count
