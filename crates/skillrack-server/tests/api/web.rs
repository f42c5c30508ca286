//! The web app's pages and forms, without a browser. `tests/clients` drives a real one.

use reqwest::{RequestBuilder, Response, header};
use serde_json::{Value, json};
use skillrack_server::Options;
use skillrack_testing::{ModelServer, Step};

use crate::support::{Api, each, id, load};

pub(crate) struct Browser {
    http: reqwest::Client,
    url: String,
    cookie: String,
}

impl Browser {
    pub(crate) async fn signed_in(api: &Api) -> Self {
        let http = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).build().unwrap();
        let link = skillrack_server::sign_in_url(&api.store, &api.url).await.unwrap();
        let response = http.get(&link).send().await.unwrap();
        assert_eq!(http.get(&link).send().await.unwrap().status(), 401, "A link works once");
        let cookie = response.headers()[header::SET_COOKIE].to_str().unwrap().split(';').next().unwrap();
        Self { http, url: format!("{}/p/default", api.url), cookie: cookie.to_owned() }
    }

    async fn send(&self, request: RequestBuilder) -> Response {
        let response = request.header(header::COOKIE, &self.cookie).send().await.unwrap();
        assert_eq!(response.status(), 200, "{}", response.url());
        response
    }

    pub(crate) async fn get(&self, path: &str) -> String {
        self.send(self.http.get(format!("{}/{}", self.url, path.trim_start_matches('/'))))
            .await
            .text()
            .await
            .unwrap()
    }

    /// What the page then shows in the form, which is nothing if it moves on.
    async fn post(&self, path: &str, fields: &[(&str, &str)]) -> String {
        let body = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        let request = self.http.post(format!("{}/{}", self.url, path.trim_start_matches('/')));
        self.send(request.header("hx-request", "true").body(body)).await.text().await.unwrap()
    }
}

fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap()
}

#[tokio::test]
async fn the_editor_changes_only_what_was_changed() {
    let api = Api::new().await;
    let original = "---\r\nname: rota # ours\r\ndescription: >\r\n  Plans\r\n  shifts\r\n# Keep this\r\nlicense: MIT\r\n---\r\nOne\r\n";
    let skill = api.ok("POST /skills", json!({"path": "SKILL.md", "content": original})).await;
    let (skill, browser) = (format!("/skills/{}", id(&skill)), Browser::signed_in(&api).await);
    let save = async |description, instructions| {
        let fields = [
            ("expected", "1"),
            ("name", "rota"),
            ("description", description),
            ("instructions", instructions),
        ];
        assert_eq!(browser.post(&format!("{skill}/edit"), &fields).await, "");
        api.get(&format!("{skill}/files?path=SKILL.md")).await
    };

    assert_eq!(save("Plans shifts", "One\n").await, original);
    assert_eq!(
        save("Use when: planning", "One\nTwo\n").await,
        "---\r\nname: rota # ours\r\ndescription: \"Use when: planning\"\r\n# Keep this\r\nlicense: MIT\r\n---\r\nOne\r\nTwo\r\n"
    );
}

#[tokio::test]
async fn a_stale_save_conflicts_only_with_a_change_to_the_same_file() {
    let api = Api::new().await;
    let (skill, browser) = (api.skill("", "rota", "Plans shifts").await, Browser::signed_in(&api).await);
    api.put(&skill, "theirs.md", "THEIRS").await;
    let save = async |path| {
        browser.post(&format!("{skill}/file"), &[("expected", "1"), ("path", path), ("text", "MINE")]).await
    };

    assert_eq!(save("mine.md").await, "");
    assert!(save("theirs.md").await.contains("THEIRS</ins>"));
    assert_eq!(api.get(&format!("{skill}/files?path=theirs.md")).await, "THEIRS");
    assert_eq!(api.get(&format!("{skill}/files?path=mine.md")).await, "MINE");
}

#[tokio::test]
async fn saving_an_agent_keeps_its_archived_and_pinned_skills() {
    let api = Api::new().await;
    let skill = api.skill("", "rota", "Plans shifts").await;
    let named = json!([{"skill": last_part(&skill), "revision": 1}]);
    let agent = api.agent(json!({"name": "host", "skills": {"named": named}})).await;
    api.ok(&format!("POST {skill}/archive"), Value::Null).await;

    let page = Browser::signed_in(&api).await.get(&agent).await;
    assert!(!page.contains("rota"));
    assert!(page.contains(&format!(r#"type="hidden" name="skill" value="{}""#, last_part(&skill))));
    assert!(page.contains(&format!(r#"name="pin-{}" value="1""#, last_part(&skill))));
}

#[tokio::test]
async fn runs_are_filtered_paged_and_counted() {
    let search = Step::call("search_skills", json!({"query": "Payroll"}));
    let steps = [search, load("rota"), Step::say("Planned"), Step::Fail(401, None, "No".to_owned())];
    let api = Api::with_model(ModelServer::playing(steps)).await;
    let api = api.replica(Options { budget: Some(60), ..Options::default() }).await;
    let (rota, _) =
        (api.skill("", "rota", "Plans shifts").await, api.skill("", "menu", "Lists dishes").await);
    let agent = api.agent(json!({"name": "host", "skills": {"all": true}})).await;
    api.ok(&format!("POST {agent}/generation"), json!({"prompt": "100% of the shifts"})).await;
    api.fails(&format!("POST {agent}/generation"), json!({"prompt": "Other words"})).await;
    let browser = Browser::signed_in(&api).await;

    let shown = async |query: &str| {
        let page = browser.get(&format!("runs?{query}")).await;
        ["100% of the shifts</a>", "Other words</a>"].map(|task| page.contains(task))
    };
    assert_eq!(shown("").await, [true, true]);
    assert_eq!(shown("q=%25").await, [true, false]);
    assert_eq!(shown("skill=rota&q=SHIFTS").await, [true, false]);
    assert_eq!(shown("skill=menu").await, [false, false]);
    assert_eq!(shown(&format!("status=failed&agent={}", last_part(&agent))).await, [false, true]);
    assert_eq!(each(&api.get(&format!("/runs?skillId={}", last_part(&rota))).await, "status"), ["completed"]);

    let usage = browser.get("usage").await;
    assert!(usage.contains("<q>payroll</q>") && usage.contains("/runs\">rota</a>"), "{usage}");
    assert!(browser.get("skills?q=rot").await.contains(r#"data-label="Loads:">1<"#));
}

#[tokio::test]
async fn a_skill_that_is_offered_and_passed_over_is_reported() {
    let api =
        Api::with_model(ModelServer::playing([load("rota"), Step::say("Planned"), Step::say("No")])).await;
    let (_, menu) =
        (api.skill("", "rota", "Plans shifts").await, api.skill("", "menu", "Lists dishes").await);
    let browser = Browser::signed_in(&api).await;

    assert!(browser.post("run", &[("task", "Plan"), ("scope", "all")]).await.contains("Loaded rota"));
    browser.post("run", &[("task", "Cook"), ("scope", "chosen"), ("skill", last_part(&menu))]).await;
    assert!(!api.model.requests().pop().unwrap().to_string().contains("rota"));
    let usage = browser.get("usage").await;
    assert!(usage.contains("menu</a> <span>2 offers") && !usage.contains("rota</a> <span>"), "{usage}");
}

#[tokio::test]
async fn markdown_runs_nothing_and_links_only_to_its_own_files_and_the_web() {
    let api = Api::new().await;
    let skill = api.skill("", "rota", "Plans shifts").await;
    let text = "<b onclick=x>B</b> [a](javascript:x) [b](../SKILL.md#Top) [c](../../x) ![d](https://example.com/d.png) [e](//example.com)";
    api.put(&skill, "references/a.md", text).await;

    let page = Browser::signed_in(&api).await.get(&format!("{skill}?path=references/a.md")).await;
    let expected = format!(
        r#"<p>&lt;b onclick=x&gt;B&lt;/b&gt; a <a href="{}#md-top">b</a> c <a href="https://example.com/d.png">d</a> e</p>"#,
        &skill[1..]
    );
    assert!(page.contains(&expected), "{page}");
}

#[tokio::test]
async fn a_skill_counts_as_loaded_once_in_a_conversation() {
    let api = Api::with_model(ModelServer::playing([load("rota"), Step::say("One"), Step::say("Two")])).await;
    api.skill("", "rota", "Plans shifts").await;
    api.agent(json!({"name": "host", "skills": {"all": true}})).await;
    let messages = [("user", "Plan"), ("assistant", "One"), ("user", "More")]
        .map(|(role, content)| json!({"role": role, "content": content}));
    for length in [1, 3] {
        api.ok("POST /chat/completions", json!({"model": "host", "messages": messages[..length]})).await;
    }

    assert!(api.model.requests().pop().unwrap().to_string().contains("BODY of rota"));
    assert_eq!(api.count("loads").await, 1);
    assert_eq!(api.fails("GET /runs?status=typo", Value::Null).await, "400 validation_failed");
    assert_eq!(api.get("/runs?agentId=").await["data"], json!([]));
}

#[tokio::test]
async fn a_new_file_never_replaces_one() {
    let api = Api::new().await;
    let (skill, browser) = (api.skill("", "rota", "Plans shifts").await, Browser::signed_in(&api).await);
    api.put(&skill, "theirs.md", "THEIRS").await;

    let fields =
        [("expected", "1"), ("overwrite", "2"), ("new", "true"), ("path", "theirs.md"), ("text", "MINE")];
    assert!(browser.post(&format!("{skill}/file"), &fields).await.contains("already a file"));
    assert_eq!(api.get(&format!("{skill}/files?path=theirs.md")).await, "THEIRS");
}

#[tokio::test]
async fn a_deleted_skill_leaves_the_picker() {
    let api = Api::new().await;
    let skill = api.skill("", "rota", "Plans shifts").await;
    let agent = api.agent(json!({"name": "host", "skills": {"named": [{"skill": "rota"}]}})).await;
    api.ok(&format!("DELETE {skill}"), Value::Null).await;

    assert!(!Browser::signed_in(&api).await.get(&agent).await.contains(last_part(&skill)));
}

#[tokio::test]
async fn a_projects_own_address_leads_to_its_skills() {
    let Browser { http, url, .. } = Browser::signed_in(&Api::new().await).await;

    assert_eq!(http.get(format!("{url}/")).send().await.unwrap().headers()[header::LOCATION], "skills");
}
