use serde_json::json;
use skillrack_core::Message;
use skillrack_core::format::Digest;
use skillrack_store::History;

/// A running digest of what a client has seen. It starts from the key, so that no one can reach
/// another's hidden messages by sending the same words.
pub(super) struct Chain(History);

impl Chain {
    pub(super) fn new(key_id: &str, agent_id: &str) -> Self {
        Self(History { digest: Digest::of(json!([key_id, agent_id]).to_string().as_bytes()), length: 0 })
    }

    /// Clients trim text and write arguments again in their own way, so only what survives that counts.
    pub(super) fn add(&mut self, message: &Message) -> History {
        let identity = match message {
            Message::Assistant { calls, .. } => {
                let mut identity = json!(["assistant", calls]);
                identity.sort_all_objects();
                identity
            }
            Message::Tool { id, .. } => json!(["tool", id]),
            _ => json!(["user", message.images()]),
        };
        let link = json!([self.0.digest, identity, message.text().trim()]).to_string();
        self.0 = History { digest: Digest::of(link.as_bytes()), length: self.0.length + 1 };
        self.0
    }
}
