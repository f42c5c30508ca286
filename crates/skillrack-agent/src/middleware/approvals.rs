use std::collections::HashSet;

use async_trait::async_trait;
use skillrack_core::{ToolCall, ToolOutput};
use tokio::sync::Mutex;

use crate::{Concern, Error, Middleware, Next, ToolRequest};

/// Asks the user whether a tool call may go ahead.
#[async_trait]
pub trait Approver: Send + Sync {
    /// Shows the call and the reason for asking, and gives the answer.
    async fn approve(&self, call: &ToolCall, reason: &str) -> bool;
}

/// Puts each call's concerns to an [`Approver`]. Without this, such calls are refused.
pub struct Approvals {
    approver: Box<dyn Approver>,
    always: HashSet<String>,
    /// The scopes approved so far. Held while asking, so that questions come one at a time.
    granted: Mutex<HashSet<String>>,
}

impl Approvals {
    /// Asks only where the agent has a concern, such as a command that cannot be sandboxed.
    pub fn new(approver: impl Approver + 'static) -> Self {
        Self { approver: Box::new(approver), always: HashSet::new(), granted: Mutex::default() }
    }

    /// Also asks before every call of these tools.
    #[must_use]
    pub fn always_for(self, tools: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { always: tools.into_iter().map(Into::into).collect(), ..self }
    }
}

#[async_trait]
impl Middleware for Approvals {
    async fn wrap_tool_call(
        &self,
        mut request: ToolRequest,
        next: Next<'_, ToolRequest, ToolOutput>,
    ) -> Result<ToolOutput, Error> {
        let mut concerns = std::mem::take(&mut request.concerns);
        if self.always.contains(&request.call.name) && concerns.iter().all(|concern| concern.scope.is_some())
        {
            concerns.push(Concern {
                reason: format!("Each call of `{}` needs approval", request.call.name),
                scope: None,
            });
        }
        for Concern { reason, scope } in concerns {
            let mut granted = self.granted.lock().await;
            if !scope.as_ref().is_some_and(|scope| granted.contains(scope))
                && !self.approver.approve(&request.call, &reason).await
            {
                return Ok(ToolOutput::error(format_args!("The call was not approved. {reason}.")));
            }
            granted.extend(scope);
        }
        next.run(request).await
    }
}
