use std::sync::Arc;

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use skillrack_agent::{Endpoint, ProviderKind};
use skillrack_server::{Options, Service};
use skillrack_store::{DEFAULT_PROJECT, Role, Store};
use skillrack_testing::{ModelServer, Step, TestFolder};
use sqlx::{AnyPool, AssertSqlSafe};

#[derive(Clone)]
pub(crate) struct Api {
    pub(crate) url: String,
    pub(crate) key: String,
    pub(crate) model: Arc<ModelServer>,
    pub(crate) store: Store,
    pub(crate) folder: Arc<TestFolder>,
    pub(crate) database: String,
    http: reqwest::Client,
}

impl Api {
    /// With a model that always says the same.
    pub(crate) async fn new() -> Self {
        Self::with_model(ModelServer::answering(|_| Step::say("Fine"))).await
    }

    pub(crate) async fn with_model(model: ModelServer) -> Self {
        Self::restored(model, "").await
    }

    /// On a database that first gets an SQLite dump.
    pub(crate) async fn restored(model: ModelServer, dump: &str) -> Self {
        sqlx::any::install_default_drivers();
        let folder = TestFolder::default();
        let database = if let Ok(server) = std::env::var("SKILLRACK_TEST_POSTGRES") {
            let name = skillrack_store::new_id("test").to_lowercase();
            sqlx::raw_sql(AssertSqlSafe(format!("CREATE DATABASE {name}")))
                .execute(&AnyPool::connect(&server).await.unwrap())
                .await
                .unwrap();
            format!("{}/{name}", server.rsplit_once('/').unwrap().0)
        } else {
            format!("sqlite://{}", folder.path("test.db").display())
        };
        if !dump.is_empty() {
            let (url, dump) = if database.starts_with("sqlite") {
                (format!("{database}?mode=rwc"), dump.to_owned())
            } else {
                (database.clone(), dump.replace("BLOB", "BYTEA").replace(",X'", ",'\\x"))
            };
            let pool = AnyPool::connect(&url).await.unwrap();
            sqlx::raw_sql(AssertSqlSafe(dump)).execute(&pool).await.unwrap();
            pool.close().await;
        }
        let store = Store::open(&database).await.unwrap();
        let (_, key) = store
            .project_named(DEFAULT_PROJECT)
            .await
            .unwrap()
            .create_key("test", Role::Admin)
            .await
            .unwrap();
        let api = Self {
            url: String::new(),
            key,
            model: Arc::new(model),
            store,
            folder: Arc::new(folder),
            database,
            http: reqwest::Client::new(),
        };
        api.replica(Options::default()).await
    }

    /// Another service on the same database, with connections and caches of its own.
    pub(crate) async fn replica(&self, options: Options) -> Self {
        let endpoint = Endpoint {
            base_url: Some(self.model.url.clone()),
            api_key: Some("sk-provider-secret".to_owned()),
        };
        let providers =
            [ProviderKind::OpenAi, ProviderKind::Anthropic].map(|kind| (kind, endpoint.clone())).into();
        let options = Options { model: "openai/test".parse().ok(), providers, ..options };
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let store = Store::open(&self.database).await.unwrap().with_most_skills(5);
        tokio::spawn(Service::new(store, options).unwrap().serve(listener, std::future::pending()));
        Self { url, ..self.clone() }
    }

    pub(crate) fn with_key(&self, key: &Value) -> Self {
        Self { key: key.as_str().unwrap().to_owned(), ..self.clone() }
    }

    /// `line` is a method and a path below `/v1`.
    pub(crate) fn request(&self, line: &str) -> RequestBuilder {
        let (method, path) = line.split_once(' ').unwrap();
        self.http
            .request(method.parse::<Method>().unwrap(), format!("{}/v1{path}", self.url))
            .bearer_auth(&self.key)
    }

    /// The body of a request that must succeed. A string is sent raw.
    pub(crate) async fn ok(&self, line: &str, body: Value) -> Value {
        let (status, body) = send(with_body(self.request(line), body)).await;
        assert!(status < 300, "{line}: {status} {body}");
        body
    }

    pub(crate) async fn get(&self, path: &str) -> Value {
        self.ok(&format!("GET {path}"), Value::Null).await
    }

    /// The status and the code of a request that must fail.
    pub(crate) async fn fails(&self, line: &str, body: Value) -> String {
        refusal(with_body(self.request(line), body)).await
    }

    /// Makes an agent, and gives its path.
    pub(crate) async fn agent(&self, config: Value) -> String {
        format!("/agents/{}", id(&self.ok("POST /agents", config).await))
    }

    /// Makes a skill for the agent at the path `owner`, or for the project, and gives its path.
    pub(crate) async fn skill(&self, owner: &str, name: &str, description: &str) -> String {
        format!(
            "{owner}/skills/{}",
            id(&self.ok(&format!("POST {owner}/skills"), new_skill(name, description)).await)
        )
    }

    pub(crate) async fn put(&self, skill: &str, path: &str, content: &str) -> Value {
        self.ok(&format!("PUT {skill}/files?path={path}"), content.into()).await
    }

    /// The catalog entries that the agent's model gets on a new turn.
    pub(crate) async fn seen_by(&self, agent: &str) -> Vec<String> {
        self.ok(&format!("POST {agent}/generation"), json!({"prompt": "Hello"})).await;
        let prompt = self.model.requests().pop().unwrap()["messages"][0]["content"].clone();
        prompt
            .as_str()
            .unwrap()
            .lines()
            .filter_map(|line| line.strip_prefix("- "))
            .map(str::to_owned)
            .collect()
    }

    pub(crate) async fn count(&self, table: &str) -> i64 {
        let pool = AnyPool::connect(&self.database).await.unwrap();
        sqlx::query_scalar(AssertSqlSafe(format!("SELECT COUNT(*) FROM {table}")))
            .fetch_one(&pool)
            .await
            .unwrap()
    }
}

fn with_body(request: RequestBuilder, body: Value) -> RequestBuilder {
    match body {
        Value::Null => request,
        Value::String(text) => request.body(text),
        body => request.json(&body),
    }
}

pub(crate) async fn send(request: RequestBuilder) -> (u16, Value) {
    let response = request.send().await.unwrap();
    let (status, text) = (response.status().as_u16(), response.text().await.unwrap());
    (status, serde_json::from_str(&text).unwrap_or(text.into()))
}

pub(crate) async fn refusal(request: RequestBuilder) -> String {
    let (status, body) = send(request).await;
    format!("{status} {}", body["error"]["code"].as_str().unwrap_or("no error"))
}

pub(crate) fn id(body: &Value) -> &str {
    body["id"].as_str().unwrap()
}

pub(crate) fn markdown(name: &str, description: &str) -> String {
    format!("---\nname: {name} # the name\ndescription: {description}\n---\nBODY of {name}\n")
}

pub(crate) fn new_skill(name: &str, description: &str) -> Value {
    json!({"path": "SKILL.md", "content": markdown(name, description)})
}

pub(crate) fn each(page: &Value, key: &str) -> Vec<Value> {
    page["data"].as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

pub(crate) fn load(name: &str) -> Step {
    Step::call("skill", json!({"name": name}))
}
