//! The coding agents, and where each looks for skills.

use std::sync::LazyLock;

use crate::Error;

/// Stands for `skillrack mcp`, whose skills no agent lists, so that they cost nothing until searched for.
pub const MCP_AGENT: &str = "mcp";

/// A coding agent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Agent {
    /// What `--agent` takes.
    pub id: &'static str,
    /// Its folder of skills in a project.
    pub project: &'static str,
    /// The same below the home folder.
    pub global: &'static str,
}

/// Every known agent, by id.
pub fn agents() -> &'static [Agent] {
    static AGENTS: LazyLock<Vec<Agent>> = LazyLock::new(|| {
        let agent = |line: &'static str| {
            let mut columns = line.split_whitespace();
            Some(Agent { id: columns.next()?, project: columns.next()?, global: columns.next()? })
        };
        include_str!("agents.txt").lines().filter(|line| !line.starts_with('#')).filter_map(agent).collect()
    });
    &AGENTS
}

pub(crate) fn find(id: &str) -> Option<&'static Agent> {
    agents().iter().find(|agent| agent.id == id)
}

/// Checks what the user named. `*` is all of them.
pub(crate) fn resolve(ids: &[String]) -> Result<Vec<String>, Error> {
    if ids.iter().any(|id| id == "*") {
        return Ok(agents().iter().map(|agent| agent.id.to_owned()).collect());
    }
    if let Some(unknown) = ids.iter().find(|id| *id != MCP_AGENT && find(id).is_none()) {
        let known: Vec<_> = agents().iter().map(|agent| agent.id).collect();
        return Err(Error::new(format!("There is no agent `{unknown}`"))
            .with_hint(format!("The agents are {}, and {MCP_AGENT}", known.join(", "))));
    }
    Ok(ids.to_vec())
}
