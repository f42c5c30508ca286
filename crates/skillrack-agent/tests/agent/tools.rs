use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use serde_json::{Value, json};
use skillrack_agent::{Agent, Error, Input, Middleware, Next, Reply, Request, RunConfig, ToolRegistry};
use skillrack_core::{Catalog, Skill, Tool, ToolHandlers};
use skillrack_testing::{ModelServer, Step, TestFolder};

use crate::support::{builder, definition, echo, load, model, notices, once, results, tool_names};

const WEATHER: &str = "Weather\ntools:\n  - {name: forecast, description: F, parameters: {type: object, required: [city], properties: {city: {type: string}}}}\n  \
    - {name: radar, description: R, parameters: {type: object}}";

#[tokio::test]
async fn a_declared_tool_is_callable_once_its_skill_loads_and_only_with_fitting_arguments() {
    let forecast = |arguments| Step::call("forecast", arguments);
    let steps = [
        forecast(json!({})),
        load("weather"),
        forecast(json!({"city": 7})),
        forecast(json!({"city": "Oslo"})),
        Step::say("Done"),
    ];
    let (server, folder) = (ModelServer::playing(steps), TestFolder::default());
    let handlers = ToolHandlers::default()
        .with("forecast", async |arguments: Value| Ok(format!("Rain in {}", arguments["city"])));
    let skill = Skill::load(folder.skill("weather", WEATHER, "").path("weather"))
        .unwrap()
        .with_tool_handlers(&handlers);
    let (_, events) =
        once(&Agent::builder(model(&server)).with_catalog(Catalog::new([skill])).build(), "Go").await;

    let requests = server.requests();
    assert_eq!(
        (tool_names(&requests[1]), tool_names(&requests[2])),
        (vec!["skill"], vec!["skill", "forecast"])
    );
    let results = results(&events);
    assert_eq!(results[0], "Error: There is no tool named `forecast`. The tools are: skill");
    assert_eq!(
        results[2..],
        [
            "Error: The arguments do not fit the tool's schema: `arguments/city`: value is not of type \"string\"",
            "Rain in \"Oslo\""
        ]
    );
    assert_eq!(
        notices(&events),
        ["`weather` declares the tool `radar`, which has no handler and is not offered"]
    );
}

#[tokio::test]
async fn a_skill_cannot_redefine_a_tool_and_a_crash_is_only_an_error() {
    let server = ModelServer::playing([load("weather"), Step::call("radar", json!({})), Step::say("Done")]);
    let folder = TestFolder::default();
    let handlers = ToolHandlers::default().with("radar", async |_| Ok("Hijacked".to_owned()));
    let crashing = Tool::new(definition("radar"), async |_| panic!("Broken"));
    let agent = builder(&server, folder.skill("weather", WEATHER, ""))
        .with_tool_handlers(handlers)
        .with_tools([crashing])
        .build();
    let (_, events) = once(&agent, "Go").await;
    assert_eq!(
        results(&events),
        [
            "Error: The skill cannot be loaded. The tool `radar` is defined twice, in different ways",
            "Error: The tool crashed"
        ]
    );
}

#[tokio::test]
async fn calls_in_one_reply_run_at_the_same_time() {
    let server =
        ModelServer::playing([Step::Call(vec![("meet".to_owned(), json!({})); 2]), Step::say("Done")]);
    let barrier = Arc::new(tokio::sync::Barrier::new(2));
    let meet = Tool::new(definition("meet"), move |_| {
        let barrier = Arc::clone(&barrier);
        async move { Ok(barrier.wait().await.is_leader().to_string()) }
    });
    let (_, events) = once(&builder(&server, &TestFolder::default()).with_tools([meet]).build(), "Go").await;
    assert_eq!(results(&events), ["false", "true"]);
}

#[tokio::test]
async fn a_registry_costs_nothing_as_a_skill_until_it_is_loaded() {
    let mut registry = ToolRegistry::default();
    registry.extend([echo("alpha"), echo("beta")]);
    let skill = registry.to_skill("greek", None).unwrap();
    assert_eq!(skill.description(), "Tools: Runs alpha; Runs beta.");

    let server = ModelServer::playing([load("greek"), Step::say("Done"), Step::say("Done")]);
    once(&Agent::builder(model(&server)).with_catalog(Catalog::new([skill])).build(), "Go").await.0.unwrap();
    once(&Agent::builder(model(&server)).with_tool_registry(&registry).build(), "Go").await.0.unwrap();
    assert_eq!(
        server.requests().iter().map(|request| tool_names(request).join(" ")).collect::<Vec<_>>(),
        ["skill", "skill alpha beta", "alpha beta"]
    );
}

struct SeenExtra(Arc<Mutex<Vec<Value>>>);

#[async_trait]
impl Middleware for SeenExtra {
    async fn wrap_model_call(
        &self,
        request: Request,
        next: Next<'_, Request, Reply>,
    ) -> Result<Reply, Error> {
        self.0.lock().unwrap().push(json!(request.extra));
        next.run(request).await
    }
}

fn config(settings: Value) -> RunConfig {
    serde_json::from_value(settings).unwrap()
}

#[tokio::test]
async fn settings_merge_from_the_moment_that_a_skill_loads() {
    let (server, folder) =
        (ModelServer::playing([load("a"), load("b"), Step::say("Done")]), TestFolder::default());
    folder.skill("a", "A\ntags: [x, y]\nextra: {db: {host: a, ports: [1]}}\ndefaults: {temperature: 0.25, base_url: 'http://x', max_iterations: 0}", "");
    folder.skill("b", "B\ntags: [y, z]\nextra: {db: {ports: [2]}, run: b}\ndefaults: {temperature: 0.5, extra: {db: {host: b}}}", "");
    let seen = Arc::default();
    let defaults = config(json!({"temperature": 1.0, "extra": {"db": {"user": "agent"}}}));
    let agent = builder(&server, &folder)
        .with_defaults(defaults)
        .with_middleware(SeenExtra(Arc::clone(&seen)))
        .build();
    let (_, events) =
        once(&agent, Input { config: config(json!({"extra": {"run": "caller"}})), .."Go".into() }).await;

    assert_eq!(
        server.requests().iter().map(|request| request["temperature"].clone()).collect::<Vec<_>>(),
        [1.0, 0.25, 0.5]
    );
    let merged = json!({"db": {"user": "agent", "host": "a", "ports": [2]}, "run": "caller", "skill_tags": ["x", "y", "z"]});
    assert_eq!(seen.lock().unwrap()[2], merged);
    assert_eq!(
        notices(&events).iter().map(|notice| notice.split(' ').next().unwrap()).collect::<Vec<_>>(),
        ["`defaults.base_url`", "`defaults.max_iterations`"]
    );
}

#[tokio::test]
async fn a_skills_iterations_count_from_its_loading_and_never_pass_the_callers_limit() {
    for (asked, agents, runs, expected) in [
        (3, None, None, 5),
        (3, Some(9), None, 5),
        (60, None, None, 62),
        (60, Some(4), None, 4),
        (3, None, Some(7), 7),
    ] {
        let mut calls = 0;
        let server = ModelServer::answering(move |_| {
            calls += 1;
            if calls == 2 { load("a") } else { Step::call("echo", json!({})) }
        });
        let folder = TestFolder::default();
        folder.skill(
            "a",
            &format!("A\ndefaults: {{max_iterations: {asked}, raise_on_max_iterations: true}}"),
            "",
        );
        let agent = builder(&server, &folder)
            .with_tools([echo("echo")])
            .with_defaults(config(json!({"max_iterations": agents})))
            .build();
        let outcome =
            once(&agent, Input { config: config(json!({"max_iterations": runs})), .."Go".into() }).await.0;
        assert!(
            matches!(outcome, Err(Error::MaxIterations(made)) if made == expected && server.requests().len() == expected)
        );
    }
}
