"""What the web app must never do: run text, obey another site, exceed a key, or lose work."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect
from scripted_model import Call, Held

# Every audit looks for `data-injected`, so this is caught even where the policy would stop its script.
MARKUP = """"'></textarea></title><img data-injected src=x onerror=alert(1)>"""
FILE_NAME = "'><img data-injected src=x onerror=alert(1)>.md"
MARKDOWN = f"""{MARKUP}

<script data-injected>alert(1)</script>

[one](javascript:alert(1)) [two](JaVaScRiPt:alert(1)) <javascript:alert(1)> [three](data:text/html,x)

![remote](http://images.invalid/pixel.png)
"""


def expect_only_the_image_as_a_link(tab):
    expect(tab.page.locator(".prose a")).to_have_text(["remote"])


@pytest.fixture
def other_site(tmp_path):
    """Serves the test's folder from another port: a foreign origin that `SameSite` lets cookies go from."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_markup_in_every_field_stays_text(tab, model):
    def see(*names):
        for name in names:
            tab.follow(name)
            tab.shows(MARKUP)

    tab.create_project(MARKUP)
    expect(tab.page.locator(".project .name")).to_have_text(MARKUP)
    tab.create_key(MARKUP, "read")
    tab.shows(MARKUP)
    tab.create_agent(MARKUP, MARKUP)
    expect(tab.field("Instructions")).to_have_value(MARKUP)
    see("Versions", "Agents")

    tab.follow("Skills")
    tab.create_skill("marked", MARKUP, MARKDOWN)
    tab.shows(MARKUP, "<script data-injected>")
    expect_only_the_image_as_a_link(tab)
    tab.follow("Edit")
    expect(tab.field("Description")).to_have_value(MARKUP)
    expect(tab.field("Instructions")).to_have_value(MARKDOWN)
    tab.follow("Cancel")
    tab.add_file(FILE_NAME, MARKDOWN)
    tab.shows(FILE_NAME, MARKUP)
    expect_only_the_image_as_a_link(tab)
    tab.follow("Edit file", "Cancel", "Revisions")
    see("Revision 2", "Skills")

    answer = Held(MARKDOWN * 2)
    calls = [{"name": "marked"}, {"name": "marked", "path": FILE_NAME}, {"name": MARKUP}]
    model.will_reply(*(Call("skill", call) for call in calls), Call(MARKUP, {MARKUP: MARKUP}), answer)
    tab.follow("Run")
    try:
        tab.start(MARKUP)
        tab.shows("![remote]")
        tab.audit()
    finally:
        answer.release.set()
    tab.shows("Completed", MARKUP)
    expect(tab.page.locator(".prose a")).to_have_text(["remote", "remote"])
    tab.audit()
    see("View the trace", "Runs")
    tab.follow("Usage")
    for address in ["skills?q=", "runs?skill=", "runs?q=", "/sign-in?next="]:
        tab.open(address + MARKUP)


def test_raw_files_download_and_inline_scripts_do_not_run(tab):
    source = "<script data-injected>alert(1)</script>"
    tab.create_skill("pages")
    for name in ["page.html", "picture.svg"]:
        tab.add_file(f"assets/{name}", source)
        tab.shows(source)
        # The server must force it, since a pasted address has no such attribute.
        tab.control("Download file").evaluate("link => link.removeAttribute('download')")
        download = tab.download("Download file")
        assert (download.suggested_filename, download.path().read_text()) == (name, source)

    with tab.expecting("Content Security Policy"):
        script = "Object.assign(document.createElement('script'), { text: 'window.ran = true' })"
        assert tab.page.evaluate(f"document.body.append({script}), window.ran") is None
        tab.audit()


def test_the_link_works_once_and_its_cookie_is_guarded(tab, visit, service):
    context = tab.page.context
    [cookie] = context.cookies()
    assert cookie["httpOnly"] and cookie["sameSite"] in ["Lax", "Strict"]
    assert "token" not in tab.page.url

    late = visit(service.url)
    with late.expecting(401):
        late.open(service.sign_in_link())
        expect(late.alert).to_contain_text("has been used")
        late.sign_in("sr_wrong")
        expect(late.alert).to_contain_text("not a valid key")
    assert late.page.context.cookies() == []

    tab.follow("Sign out")
    context.add_cookies([cookie])
    tab.open("/p/default/skills")
    expect(tab.page.locator("h1")).to_have_text("Sign in")


def test_another_site_cannot_write(tab, service, other_site, tmp_path):
    target = f"{service.url}/p/default/skills/examples"
    (tmp_path / "form.html").write_text(f'<form method="post" action="{target}"><button>Go</button></form>')
    page = tab.page.context.new_page()
    page.goto(f"{other_site}/form.html")
    with page.expect_response(target) as sent:
        page.get_by_role("button").click()
    assert "skillrack_session" in sent.value.request.header_value("cookie")
    assert sent.value.status == 403

    # An older browser sends `Origin` alone.
    for origin in [other_site, "null"]:
        assert page.request.post(target, headers={"Origin": origin}).status == 403
    assert service.skills() == {}
    assert page.request.post(target, headers={"Origin": service.url}).ok
    assert service.skills() != {}


def test_a_read_key_only_reads_its_project_until_it_is_revoked(tab, visit, service):
    tab.create_skill("kept")
    address = tab.page.url
    reader = visit(address)
    reader.sign_in(tab.create_key("reader", "read"))
    assert reader.page.url == address
    expect(reader.control("Edit")).to_be_hidden()
    expect(reader.control("Keys")).to_be_hidden()

    form = {"name": "new", "description": "New.", "expected": 1, "archived": "true", "role": "admin"}
    writes = [f"{address}/{action}" for action in ["edit", "file", "clone", "archive", "delete"]]
    for path in ["skills/new", "skills/examples", "agents/new", "run/agent", "keys", "projects"]:
        writes.append(f"{service.url}/p/default/{path}")
    assert [url for url in writes if reader.page.request.post(url, form=form).status != 403] == []
    with reader.expecting(403):
        assert reader.open("keys").status == 403

    tab.create_project("other")
    tab.create_skill("hidden")
    with reader.expecting(404):
        for url in [tab.page.url, tab.page.url.replace("/other/", "/default/")]:
            assert reader.open(url).status == 404
            expect(reader.main).not_to_contain_text("hidden")

    reader.open(address)
    reader.shows("kept")
    tab.open("/p/default/keys")
    tab.ask("Revoke reader")
    tab.follow("Revoke")
    reader.open(address)
    expect(reader.page.locator("h1")).to_have_text("Sign in")


def test_a_failed_save_keeps_what_was_typed(tab):
    tab.create_skill("taken")
    tab.follow("Skills", "New Skill")
    typed = {"Description": "Use when testing.", "Instructions": "An hour of work."}
    tab.fill(Name="taken", **typed)
    tab.refuses("Create", "taken")

    tab.fill(Name="free")
    tab.page.route("**/skills/new", lambda route: route.abort(), times=1)
    with tab.expecting("ailed"):
        tab.refuses("Create", "could not be reached")
    for label, text in typed.items():
        expect(tab.field(label)).to_have_value(text)
    tab.follow("Create")
    tab.shows("free", *typed.values())


@pytest.mark.parametrize("noun", ["revision", "version"])
def test_a_stale_edit_shows_the_conflict_and_overwrites_nothing(tab, visit, key, noun):
    if noun == "revision":
        tab.create_skill("contested")
        tab.follow("Edit")
    else:
        tab.create_agent("contested")
    address = tab.page.url
    rival = visit(address)
    rival.sign_in(key)
    rival.fill(Instructions="Theirs.")
    rival.follow("Save")

    tab.fill(Instructions="Mine.")
    tab.refuses("Save", "Theirs.")
    expect(tab.field("Instructions")).to_have_value("Mine.")
    rival.open(address)
    assert rival.field("Instructions").input_value().strip() == "Theirs."

    tab.follow(f"Save over {noun} 2")
    rival.open(address)
    assert rival.field("Instructions").input_value().strip() == "Mine."


def test_deleting_asks_first(tab, model):
    def delete(*controls):
        address = tab.page.url
        tab.ask(*controls)
        tab.press("Cancel")
        expect(tab.page.get_by_role("dialog")).to_be_hidden()
        assert tab.page.request.get(address).ok
        tab.ask(*controls)
        tab.follow("Delete")
        assert tab.page.request.get(address).status == 404

    tab.create_skill("doomed")
    tab.add_file("references/old.md", "Old.")
    delete("Delete file")
    delete("More", "Delete…")
    tab.create_agent("doomed")
    delete("More", "Delete…")
    model.will_reply("Done.")
    tab.follow("Run")
    tab.run("Hello")
    tab.follow("View the trace")
    delete("Delete…")
