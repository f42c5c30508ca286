use async_trait::async_trait;

use crate::{Error, Middleware, Next, Reply, Request};

/// Stops a turn at its next model call once it has used this many tokens, subtasks included.
#[derive(Debug, Clone, Copy)]
pub struct TokenBudget(pub u64);

#[async_trait]
impl Middleware for TokenBudget {
    async fn wrap_model_call(
        &self,
        request: Request,
        next: Next<'_, Request, Reply>,
    ) -> Result<Reply, Error> {
        if request.spent >= self.0 {
            return Err(Error::TokenBudget { spent: request.spent, budget: self.0 });
        }
        next.run(request).await
    }
}
