use std::io::{BufRead, BufReader, Lines, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStdout};

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::machine::Machine;

/// A stdio client on the 2025-06-18 handshake.
struct Client {
    server: Child,
    replies: Lines<BufReader<ChildStdout>>,

    instructions: String,
}

impl Client {
    fn start(machine: &Machine, args: &[&str]) -> Self {
        let mut server = machine.command(&[&["mcp"], args].concat()).spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut client = Self { server, replies, instructions: String::new() };
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        client.instructions = client.request("initialize", &hello)["instructions"].to_string();
        client.send(r#"{"jsonrpc": "2.0", "method": "notifications/initialized"}"#);
        client
    }

    fn send(&mut self, line: &str) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    fn receive(&mut self) -> Value {
        serde_json::from_str(&self.replies.next().unwrap().unwrap()).unwrap()
    }

    /// The result, or else the error.
    fn request(&mut self, method: &str, params: &Value) -> Value {
        self.send(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string());
        loop {
            let message = self.receive();
            if message["id"] == 1 {
                return message.get("result").unwrap_or(&message["error"]).clone();
            }
        }
    }

    fn call(&mut self, tool: &str, arguments: &Value) -> Value {
        self.request("tools/call", &json!({"name": tool, "arguments": arguments}))
    }

    fn load(&mut self, name: &str) -> String {
        self.call("skill", &json!({"name": name}))["content"][0]["text"].as_str().unwrap().to_owned()
    }

    fn names(&mut self, query: &str) -> Vec<String> {
        each(&self.call("search_skills", &json!({"query": query}))["structuredContent"]["skills"], "name")
    }

    /// Hangs up, and gives what the server logged.
    fn finish(mut self) -> String {
        drop(self.server.stdin.take());
        let output = self.server.wait_with_output().unwrap();
        assert!(output.status.success());
        String::from_utf8(output.stderr).unwrap()
    }
}

fn each(items: &Value, key: &str) -> Vec<String> {
    items.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap().to_owned()).collect()
}

const SKILLS: &str = "home/.agents/skills";

#[test]
fn a_small_catalog_is_in_the_instructions_and_a_body_is_always_whole() {
    let machine = Machine::new();
    machine.skill(&format!("{SKILLS}/notes"), "Writes notes", "BODY").skill(
        "work/.agents/skills/local",
        "Local",
        "",
    );
    let mut client = Client::start(&machine, &[]);
    assert!(
        client.instructions.contains("- notes: Writes notes")
            && client.instructions.contains("skillrack trust")
    );
    let tools = client.request("tools/list", &json!({}))["tools"].clone();
    assert_eq!(each(&tools, "name"), ["skill", "search_skills"]);
    assert!(
        tools[0]["description"].as_str().unwrap().contains("- notes: Writes notes")
            && tools[1]["annotations"]["readOnlyHint"] == true
    );
    client.send("not json");
    assert_eq!(client.request("no/such", &json!({}))["code"], -32601);
    assert_eq!([client.load("notes"), client.load("notes")], ["<skill name=\"notes\">\nBODY\n</skill>"; 2]);

    machine.run(&["trust"]);
    assert_eq!(client.names(""), ["local", "notes"]);
    client.finish();
}

#[test]
fn a_large_catalog_is_summarised_and_an_empty_query_pages_through_it() {
    let machine = Machine::new();
    for number in 0..300 {
        machine.skill(&format!("{SKILLS}/kafka-{number:03}"), "Tunes a broker", "");
    }
    let mut client = Client::start(&machine, &[]);
    let description = client.request("tools/list", &json!({}))["tools"][0]["description"].to_string();
    for text in [&description, &client.instructions] {
        assert!(
            text.len() < 2_000 && ["300", "search_skills", "kafka"].iter().all(|part| text.contains(part)),
            "{text}"
        );
    }
    let (mut names, mut offset) = (Vec::new(), json!(0));
    while !offset.is_null() {
        let page = client.call("search_skills", &json!({"query": "", "offset": offset}))["structuredContent"]
            .clone();
        names.extend(each(&page["skills"], "name"));
        offset = page["next_offset"].clone();
    }
    assert_eq!(names, (0..300).map(|number| format!("kafka-{number:03}")).collect::<Vec<_>>());
    let cursor = client.request("skills/list", &json!({}))["nextCursor"].clone();
    assert_eq!(
        client.request("skills/list", &json!({"cursor": cursor}))["skills"][0]["uri"],
        "skill://kafka-200/SKILL.md"
    );
    assert_eq!(client.request("skills/list", &json!({"cursor": "x"}))["code"], -32602);
    client.finish();
}

#[test]
fn a_skill_that_the_extension_may_not_carry_stays_in_the_tools() {
    let machine = Machine::new();
    machine.skill(&format!("{SKILLS}/extra"), "Fine\nmodel: big", "").skill(
        &format!("{SKILLS}/repaired"),
        "Use when: asked",
        "BODY",
    );
    machine.write(&format!("{SKILLS}/extra/.env"), "SECRET").write(&format!("{SKILLS}/extra/a b/c.md"), "C");
    let mut client = Client::start(&machine, &[]);
    let skills = client.request("skills/list", &json!({}))["skills"].clone();
    assert_eq!(each(&skills, "uri"), ["skill://extra/SKILL.md"]);
    assert_eq!(each(&skills[0]["resources"], "uri"), ["skill://extra/SKILL.md", "skill://extra/a%20b/c.md"]);
    for uri in [
        "skill://extra/.env",
        "skill://extra/%2E%2E/repaired/SKILL.md",
        "skill://repaired/SKILL.md",
        "file:///",
    ] {
        assert_eq!(client.request("resources/read", &json!({"uri": uri}))["code"], -32602, "{uri}");
    }
    assert!(client.load("repaired").contains("BODY"));
    assert!(client.finish().starts_with(
        "warning: `repaired` is served through the tools only, not the Skills extension: line 3"
    ));
}

#[test]
fn prompts_take_arguments_and_honour_who_may_invoke() {
    let machine = Machine::new();
    machine.skill(&format!("{SKILLS}/background"), "B\nuser-invocable: false", "");
    machine.skill(
        &format!("{SKILLS}/fix"),
        "F\ndisable-model-invocation: true\nargument-hint: [bug]",
        "Fix $ARGUMENTS",
    );
    let mut client = Client::start(&machine, &[]);
    let prompts = client.request("prompts/list", &json!({}))["prompts"].clone();
    assert_eq!(
        (each(&prompts, "name"), &prompts[0]["arguments"][0]["description"]),
        (vec!["fix".to_owned()], &json!("[bug]"))
    );
    assert_eq!(client.request("prompts/get", &json!({"name": "background"}))["code"], -32602);
    assert!(client.load("fix").starts_with("Error"));
    let prompt = client.request("prompts/get", &json!({"name": "fix", "arguments": {"arguments": "12"}}));
    assert_eq!(prompt["messages"][0]["content"]["text"], "<skill name=\"fix\">\nFix 12\n</skill>");
    assert!(client.load("fix").starts_with("<skill"));
    client.finish();
}

fn follows_the_disk(machine: &Machine, client: &mut Client) {
    for round in 0..10 {
        let folder = format!("{SKILLS}/group/s{round}");
        machine.skill(&folder, "Walrus", "One").write(&format!("{folder}/.SKILL.md.swp"), "junk");
        assert_eq!(client.names("walrus"), [format!("s{round}")]);
        machine.write(&format!("{folder}/SKILL.md"), "---\nname: s");
        assert!(client.names("").is_empty());
        machine.skill(&folder, "Narwal", "Two");
        assert_eq!((client.names("walrus").len(), client.names("narwal").len()), (0, 1));
        std::fs::remove_dir_all(machine.path(if round % 2 == 0 { &folder } else { "home/.agents" })).unwrap();
        assert!(client.names("").is_empty());
    }
}

#[test]
fn every_change_shows_on_the_very_next_call_and_is_announced() {
    let machine = Machine::new();
    let mut client = Client::start(&machine, &[]);
    follows_the_disk(&machine, &mut client);
    client.finish();

    let mut client = Client::start(&machine, &[]);
    client.names("");
    machine.skill(&format!("{SKILLS}/new"), "New", "");
    let mut methods = [(); 3].map(|()| client.receive()["method"].as_str().unwrap().to_owned());
    methods.sort();
    assert_eq!(
        methods,
        ["prompts", "resources", "tools"].map(|list| format!("notifications/{list}/list_changed"))
    );
    client.finish();
}

#[cfg(unix)]
#[test]
fn links_are_followed_when_their_targets_change() {
    let machine = Machine::new();
    machine
        .skill("dotfiles/a", "One", "")
        .link(&format!("{SKILLS}/a/SKILL.md"), machine.path("dotfiles/a/SKILL.md"));
    machine.link(&format!("{SKILLS}/b"), machine.path("later/b"));
    let mut client = Client::start(&machine, &[]);
    for word in ["walrus", "narwal", "beluga"] {
        machine.skill("dotfiles/a", word, "");
        assert_eq!(client.names(word), ["a"]);
    }
    machine.skill("later/b", "B", "");
    assert_eq!(client.names(""), ["a", "b"]);
    client.finish();
}

#[test]
fn the_printed_set_up_leaves_out_what_the_client_lists_itself() {
    let machine = Machine::new();
    machine.skill("home/.claude/skills/own", "O", "").skill(&format!("{SKILLS}/own"), "Copy", "");
    machine.skill("home/.claude/skills/too/deep", "D", "").skill(&format!("{SKILLS}/shared"), "S", "");
    let config = machine.run(&["mcp", "--print-config", "claude-code"]).json();
    assert_eq!(config["mcpServers"]["skillrack"]["args"], json!(["mcp", "--client", "claude-code"]));
    let mut client = Client::start(&machine, &["--client", "claude-code"]);
    assert_eq!(client.names(""), ["deep", "shared"]);
    client.finish();
    assert!(machine.run(&["mcp", "--print-config", "codex"]).stdout.starts_with("[mcp_servers.skillrack]\n"));
}

#[test]
fn http_checks_host_origin_and_token() {
    let machine = Machine::new();
    assert_snapshot!(machine.run(&["mcp", "--listen", "0.0.0.0:0"]).all(), @r"
    exit 2
    -- stderr
    error: Listening on `0.0.0.0:0`, beyond loopback, needs a bearer token
    hint: Set `SKILLRACK_MCP_TOKEN`
    ");

    let mut server = machine
        .command(&["mcp", "--listen", "127.0.0.1:0"])
        .env("SKILLRACK_MCP_TOKEN", "right")
        .spawn()
        .unwrap();
    let line = BufReader::new(server.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    let address = line.split('/').nth(2).unwrap();
    let status = |host: &str, origin: &str, token: &str| {
        let body = r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}"#;
        let mut socket = TcpStream::connect(address).unwrap();
        let request = format!(
            "POST /mcp HTTP/1.1\r\nHost: {host}\r\nOrigin: {origin}\r\nAuthorization: Bearer {token}\r\nContent-Type: application/json\r\n\
             Accept: application/json, text/event-stream\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        socket.write_all(request.as_bytes()).unwrap();
        let mut start = [0; 12];
        socket.read_exact(&mut start).unwrap();
        String::from_utf8_lossy(&start[9..]).into_owned()
    };
    let local = "http://localhost:3000";
    let statuses = [
        status(address, local, "right"),
        status(address, local, "wrong"),
        status("evil.example", local, "right"),
        status(address, "https://evil.example", "right"),
    ];
    server.kill().unwrap();
    server.wait().unwrap();
    assert_eq!(statuses, ["200", "401", "403", "403"]);
}
