//! The agent's own cost for one turn, with a model that answers at once, as the conversation grows.

use std::io::Write;
use std::time::Instant;

use async_trait::async_trait;
use skillrack_agent::{Agent, Conversation, Events, Input, Model, ModelError, Reply, Request};
use skillrack_core::{Discovery, LiveCatalog, Root};
use skillrack_testing::TestFolder;

struct Instantly;

#[async_trait]
impl Model for Instantly {
    fn name(&self) -> String {
        "instant".to_owned()
    }

    fn context_window(&self) -> Option<usize> {
        Some(10_000_000)
    }

    async fn complete(&self, _: &Request, _: Events<'_>) -> Result<Reply, ModelError> {
        Ok(Reply { text: "An answer of ordinary length. ".repeat(15), ..Reply::default() })
    }
}

/// As in `chat`: 50 skills in a watched folder, one of them loaded, and every message saved.
#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = TestFolder::default();
    for number in 0..50 {
        folder.skill(
            &format!("skills/skill-{number}"),
            &"Does one kind of task. ".repeat(12),
            &"Do this step. ".repeat(500),
        );
    }
    let discovery = Discovery { roots: vec![Root::named(folder.path("skills"))], ..Discovery::default() };
    let agent = Agent::builder(Instantly).with_catalog(LiveCatalog::watch(move || discovery.clone())).build();
    let mut conversation = Conversation::saved_in(&folder.path("conversation.jsonl"))?;
    agent
        .turn(&mut conversation, Input { preload: vec!["skill-0".to_owned()], ..Input::default() }, &drop)
        .await?;

    let mut times = Vec::new();
    for turn in 1..=5_000 {
        let start = Instant::now();
        agent.turn(&mut conversation, "A question of ordinary length. ".repeat(5), &drop).await?;
        times.push(start.elapsed());
        if [50, 500, 5_000].contains(&turn) {
            let last = &mut times[turn - 41..];
            last.sort_unstable();
            writeln!(std::io::stdout(), "turn {turn:>5}: {:.0?}, the median of the last 41", last[20])?;
        }
    }
    Ok(())
}
