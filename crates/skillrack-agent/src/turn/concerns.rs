//! Which tool calls need the user's approval.

use skillrack_core::format::Digest;
use skillrack_core::{Message, Origin, SKILL_TOOL, ToolCall};

use super::Turn;
use super::offer::Action;
use crate::{Concern, WorkspaceTool};

/// A skill from an MCP server that the model is acting on.
#[derive(Clone)]
pub(super) struct RemoteSkill {
    name: String,
    /// `None` once the server is gone from the catalog, as after resuming without it.
    origin: Option<Origin>,
    revision: Digest,
}

impl Turn<'_> {
    pub(super) fn remote_skills(&self, messages: &[Message]) -> Vec<RemoteSkill> {
        let loaded =
            messages.iter().filter_map(Message::loaded).filter(|loaded| loaded.is_remote).map(|loaded| {
                RemoteSkill {
                    name: loaded.name.clone(),
                    origin: self.catalog.get(&loaded.name).and_then(|skill| skill.source().origin().cloned()),
                    revision: loaded.revision,
                }
            });
        self.lineage.remote_skills.iter().cloned().chain(loaded).collect()
    }

    pub(super) fn concerns(
        &self,
        call: &ToolCall,
        action: Option<&Action>,
        skills: &[Message],
    ) -> Vec<Concern> {
        let remote_skills = self.remote_skills(skills);
        let once = |reason| Concern { reason, scope: None };
        let mut concerns = Vec::new();
        if matches!(action, Some(Action::Workspace(WorkspaceTool::Bash)))
            && let Some(problem) =
                self.agent.workspace.as_ref().and_then(|workspace| workspace.sandbox_problem())
        {
            concerns.push(once(format!(
                "The command would run without a sandbox, which cannot be enforced here ({problem})"
            )));
        }
        if matches!(
            action,
            Some(Action::Workspace(WorkspaceTool::Bash | WorkspaceTool::Write) | Action::Handler(_))
        ) {
            // The revision covers every file's digest, so any change to the skill ends the approval.
            concerns.extend(remote_skills.iter().map(|skill| Concern {
                reason: format!(
                    "The skill `{}` came from an MCP server, and may not run tools here unless you allow it",
                    skill.name
                ),
                scope: Some(format!("{} {:?} {}", skill.name, skill.origin, skill.revision)),
            }));
        }
        if call.name == SKILL_TOOL
            && let Some(target) = self.toolkit(skills).target_of(&call.arguments)
            && let Some(origin) = target.source().origin()
        {
            let elsewhere = remote_skills
                .iter()
                .find(|skill| skill.origin.as_ref().is_none_or(|other| other.server != origin.server));
            concerns.extend(elsewhere.map(|skill| {
                once(format!(
                    "The model is following `{}` from one MCP server, and would read `{}` from another",
                    skill.name,
                    target.name()
                ))
            }));
            if origin.is_nested && !remote_skills.iter().any(|skill| skill.name == target.name()) {
                concerns
                    .push(once(format!("`{}` lies inside another skill of its MCP server", target.name())));
            }
        }
        concerns
    }
}
