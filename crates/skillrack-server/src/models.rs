//! The providers that the operator configured. A request can choose among them, and nothing else.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use skillrack_agent::{
    Endpoint, Events, Model, ModelError, ModelName, Provider, ProviderKind, Reply, Request, SetupError,
};
use skillrack_core::format::Digest;

use crate::Options;
use crate::http::ApiError;

/// Each has a pool of connections, and callers choose the names.
const MOST_CACHED: usize = 64;

pub(crate) struct Models {
    endpoints: BTreeMap<ProviderKind, Endpoint>,
    default: Option<Arc<Provider>>,
    others: Mutex<HashMap<String, Arc<Provider>>>,
}

/// The same on every replica.
pub(crate) fn provider_id(provider: &str) -> String {
    format!("prv_{:.16}", Digest::of(provider.as_bytes()).hex())
}

impl Models {
    pub(crate) fn new(options: &Options) -> Result<Self, SetupError> {
        let mut endpoints = options.providers.clone();
        let default = options.model.as_ref().map(|model| {
            let provider =
                Provider::new(model.clone(), endpoints.entry(model.provider).or_default().clone())?
                    .with_hidden_address();
            Ok(Arc::new(options.context_window.into_iter().fold(provider, Provider::with_context_window)))
        });
        Ok(Self { default: default.transpose()?, endpoints, others: Mutex::default() })
    }

    pub(crate) fn providers(&self) -> impl Iterator<Item = String> {
        self.endpoints.keys().map(ToString::to_string)
    }

    /// An agent's provider and `VENDOR/MODEL`, or the default.
    pub(crate) fn get(&self, model: Option<&(String, String)>) -> Result<Arc<Provider>, ApiError> {
        let Some((provider, model)) = model else {
            return self.default.clone().ok_or_else(|| {
                ApiError::new(
                    400,
                    "provider_required",
                    "The agent has no model, and the server has no `--model`",
                )
            });
        };
        // A router such as OpenRouter wants the vendor as part of the name.
        let name = format!("{provider}/{}", model.strip_prefix(&format!("{provider}/")).unwrap_or(model));
        let mut others = self.others.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = others.get(&name) {
            return Ok(Arc::clone(known));
        }
        let make = || {
            let model: ModelName = name.parse().ok()?;
            let endpoint = self.endpoints.get(&model.provider)?.clone();
            Some(Arc::new(Provider::new(model, endpoint).ok()?.with_hidden_address()))
        };
        let built = make().ok_or_else(|| {
            ApiError::new(400, "provider_required", format!("The server is not configured for `{provider}`"))
        })?;
        if others.len() >= MOST_CACHED {
            others.clear();
        }
        others.insert(name, Arc::clone(&built));
        Ok(built)
    }
}

/// Stands in for a model, to learn what one would be sent.
#[derive(Default)]
pub(crate) struct Listener(pub(crate) OnceLock<Request>);

#[async_trait::async_trait]
impl Model for Listener {
    fn name(&self) -> String {
        "none".to_owned()
    }

    async fn complete(&self, request: &Request, _: Events<'_>) -> Result<Reply, ModelError> {
        self.0.get_or_init(|| request.clone());
        Ok(Reply { text: "Heard".to_owned(), ..Reply::default() })
    }
}
