"""What people do in the web app, from writing a skill to reading how it was used."""

import re
from zipfile import ZipFile

from playwright.sync_api import expect
from rack import BINARY, PDF_BODY, PDF_FILES, skill
from scripted_model import Call, Held, Refusal

DESCRIPTION = "Writes SQL queries for PostgreSQL. Use when the user asks for data from a database."
INSTRUCTIONS = "Prefer joins. See the [style guide](references/STYLE_GUIDE.md)."


def test_a_skill_is_written_run_traced_edited_cloned_and_archived(tab, model):
    page = tab.page
    tab.shows("No skills yet")
    tab.create_skill("bystander")
    tab.follow("Skills", "New Skill")
    findings = page.get_by_label("Findings")
    tab.field("Name").press_sequentially("SQL help")
    expect(findings).to_contain_text("invalid-name")
    tab.audit()
    tab.fill(Name="sql", Description=DESCRIPTION, Instructions=INSTRUCTIONS)
    expect(findings).to_contain_text("The skill has no file references/STYLE_GUIDE.md")
    tab.follow("Create")
    address = page.url

    tab.add_file("references/STYLE_GUIDE.md", "# Style\n\nKeywords are upper case.")
    tab.open(address)
    tab.follow("style guide")
    tab.shows("Keywords are upper case.")

    answer = Held("First half, later half.")
    reference = Call("skill", {"name": "sql", "path": "references/STYLE_GUIDE.md"})
    model.will_reply(Call("skill", {"name": "sql"}), reference, answer)
    tab.follow("Run")
    tab.press("Advanced")
    tab.box("sql").check()
    try:
        tab.start("Count the orders")
        tab.shows("Loaded sql", "First half,")
        expect(tab.main).not_to_contain_text("later half")
        tab.audit()
    finally:
        answer.release.set()
    tab.shows(answer.text, "Completed")
    assert model.last_saw(DESCRIPTION) and model.last_saw("Keywords are upper case.")
    assert not model.last_saw("bystander")

    tab.follow("View the trace")
    trace = page.url
    tab.shows("All Messages", "Count the orders", answer.text, "Loading every skill")
    speakers = ["System", "User", "Tool call", "Tool call", "Assistant"]
    expect(page.locator(".messages > li > h3")).to_have_text(speakers)

    tab.follow("sql, revision 2", "Edit")
    tab.fill(Instructions=INSTRUCTIONS.replace("joins", "subqueries"))
    tab.follow("Save")
    tab.shows("Prefer subqueries.")
    tab.open(trace)
    tab.press("Result")
    tab.shows("Prefer joins.")
    tab.follow("sql, revision 2")
    tab.shows("This is revision 2", "Prefer joins.")

    tab.follow("Revisions", "Revision 3")
    expect(page.locator("del")).to_contain_text("Prefer joins.")
    expect(page.locator("ins")).to_contain_text("Prefer subqueries.")
    tab.follow("Revisions", "Roll back to revision 2")
    tab.shows("Prefer joins.")
    tab.open(f"{address}/runs")
    expect(tab.rows).to_have_text(["Count the orders"])

    tab.ask("More", "Clone…")
    tab.follow("Clone")
    expect(page.locator("h1")).to_have_text("sql-copy")
    tab.shows("Prefer joins.", "STYLE_GUIDE.md")

    def expect_offered(*names):
        tab.follow("Run")
        assert set(page.locator("#choices strong").all_text_contents()) == set(names)

    tab.press("More")
    tab.follow("Archive")
    expect_offered("bystander", "sql")
    tab.follow("Skills")
    tab.choose("Status", "Archived")
    expect(tab.rows).to_have_text(["sql-copy"])
    tab.follow("sql-copy")
    tab.press("More")
    tab.follow("Unarchive")
    expect_offered("bystander", "sql", "sql-copy")


def test_with_no_model_the_examples_are_searched_and_a_run_is_previewed(replicate, visit, model):
    tab = visit(replicate(options=[]).sign_in_link())
    tab.follow("Add the example skills")
    tab.page.keyboard.press("/")
    tab.page.keyboard.type("postmortem")
    expect(tab.rows).to_have_text(["incident-postmortem"])

    tab.follow("incident-postmortem", "Run")
    tab.start("Write release notes")
    tab.shows("No model is configured", "--model", "What a model would be sent", "sql-migration")
    expect(tab.page.locator(".matches a").first).to_have_text("release-notes")
    tab.audit()
    assert model.requests == []


def test_an_archive_makes_a_skill_or_replaces_its_files(tab, service):
    tab.upload("zip", {"notes.txt": b"Not a skill"})
    expect(tab.alert).to_contain_text("SKILL.md")
    with tab.leaving():
        tab.upload("zip", PDF_FILES)
    tab.shows(PDF_BODY)
    skill_id = service.skills()["pdf-forms"]
    assert service.files(skill_id) == PDF_FILES

    files = {"SKILL.md": skill("pdf-forms", "Fill in PDF forms.", "Start again.")}
    with tab.leaving():
        tab.upload("tar.gz", files)
    tab.shows("Start again.")
    assert service.files(skill_id) == files

    tab.follow("Add a file")
    stamp = {"name": "stamp.png", "mimeType": "image/png", "buffer": BINARY}
    tab.page.get_by_label("File to upload").set_input_files(stamp)
    tab.follow("Upload")
    tab.press("More")
    with ZipFile(tab.download("Download").path()) as packed:
        assert sorted(map(packed.read, packed.namelist())) == sorted([files["SKILL.md"], BINARY])


def test_an_agent_has_versions_snippets_and_skills_of_its_own(tab, service, model):
    page = tab.page
    tab.create_skill("shared")
    tab.follow("Skills")
    tab.create_skill("copied")
    tab.follow("Agents", "New Agent")
    tab.fill(Name="clerk", Instructions="Be formal.")
    page.get_by_role("searchbox").fill("shared")
    expect(tab.box("copied")).to_have_count(0)
    tab.box("shared").check()
    tab.follow("Create")
    agent_id = re.search(r"/agents/(\w+)", page.url)[1]

    tab.follow("Settings")
    tab.fill(Instructions="Be casual.")
    tab.follow("Save", "Versions", "Restore version 1", "Settings")
    expect(tab.field("Instructions")).to_have_value("Be formal.")
    expect(tab.box("shared")).to_be_checked()

    tab.follow("Connect")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    tab.shows(f'model="{agent_id}"')
    tab.press("Copy the MCP configuration")
    tab.shows("Copied")
    assert f"{service.url}/v1/agents/{agent_id}/mcp" in page.evaluate("navigator.clipboard.readText()")

    tab.follow("Own skills")
    tab.create_skill("private")
    tab.follow("Skills")
    expect(tab.rows).to_have_text(["copied", "shared"])
    tab.follow("copied")
    tab.ask("More", "Copy to agents…")
    tab.box("clerk").check()
    tab.follow("Copy", "Agents", "clerk", "Own skills")
    expect(tab.rows).to_have_text(["copied", "private"])

    tab.follow("Try it")
    tab.press("Advanced")
    tab.box("shared").uncheck()
    tab.ask("Save as an agent…")
    tab.fill(Name="loner")
    tab.follow("Save")
    expect(page.locator("#agent :checked")).to_have_text("loner")
    model.will_reply("Done.")
    tab.run("Hello")
    assert [model.last_saw(text) for text in ["Be formal.", "private", "shared"]] == [True, True, False]


def test_runs_are_filtered_and_usage_is_counted(tab, model):
    tab.follow("Runs")
    tab.shows("No runs yet")
    tab.follow("Usage")
    tab.shows("No skill was loaded")
    tab.follow("Skills", "Add the example skills")
    tab.create_agent("clerk")
    model.will_reply(Call("skill", {"name": "release-notes"}), "Written.", Refusal("No"))
    tab.follow("Run")
    tab.run("Write the notes")
    with tab.page.expect_response("**/run/skills*"):
        tab.choose("Agent", "clerk")
    tab.run("Fail at this")
    tab.follow("View the trace")
    tab.shows("Failed")

    for narrow, tasks in [
        (lambda: tab.choose("Status", "Failed"), ["Fail at this"]),
        (lambda: tab.choose("Agent", "clerk"), ["Fail at this"]),
        (lambda: tab.field("Name of a loaded skill").fill("release-notes"), ["Write the notes"]),
        (lambda: tab.page.get_by_role("searchbox").fill("notes"), ["Write the notes"]),
    ]:
        tab.follow("Runs")
        expect(tab.rows).to_have_count(2)
        narrow()
        expect(tab.rows).to_have_text(tasks)
    tab.page.reload()
    expect(tab.rows).to_have_text(["Write the notes"])

    tab.follow("Usage", "7 days")
    expect(tab.rows).to_have_text(["release-notes"])
    passed_over = tab.page.locator("section", has_text="Offered but never loaded")
    expect(passed_over).to_contain_text("sql-migration")
    expect(passed_over).not_to_contain_text("release-notes")


def test_the_registry_is_made_public_only_after_asking(tab):
    tab.follow("Keys")
    warning = tab.page.get_by_text("Anyone who can reach this server")
    expect(warning).to_be_hidden()
    tab.ask("Make it public…")
    expect(warning).to_be_visible()
    tab.follow("Make public")
    tab.shows("Public")
    tab.follow("Make it private")
    tab.shows("Needs a key")


def test_projects_keep_their_skills_and_keys_apart(tab, visit, service):
    tab.create_skill("first")
    tab.create_project("other")
    tab.shows("No skills yet")
    tab.create_skill("second")
    tab.follow("Keys")
    tab.shows("No keys yet")
    secret = tab.create_key("laptop", "write")
    tab.follow("Keys")
    assert secret not in tab.page.content()

    guest = visit(service.url)
    guest.sign_in(secret)
    expect(guest.rows).to_have_text(["second"])
    tab.press("Project")
    tab.follow("default")
    expect(tab.rows).to_have_text(["first"])
