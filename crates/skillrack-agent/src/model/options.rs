//! Which of a Chat Completions request's options each provider can be given.

use serde_json::Value;

use crate::{ProviderKind, Sampling};

/// The name of the first option, or `image_url`, that the provider would have to go without.
pub(super) fn first_unsupported<'a>(
    provider: ProviderKind,
    sampling: &'a Sampling,
    images: &[&str],
) -> Option<&'a str> {
    let supported: &[&str] = match provider {
        ProviderKind::OpenAi => return None,
        ProviderKind::Anthropic => &["top_p", "stop", "tool_choice", "max_completion_tokens", "strict"],
        ProviderKind::Gemini => &["top_p", "stop", "tool_choice", "max_completion_tokens"],
        ProviderKind::Ollama => {
            &["top_p", "stop", "seed", "presence_penalty", "frequency_penalty", "max_completion_tokens"]
        }
    };
    let strict = (!sampling.strict_tools.is_empty()).then_some("strict");
    let option =
        sampling.options.keys().map(String::as_str).chain(strict).find(|option| !supported.contains(option));
    // We never fetch a URL on a caller's behalf.
    option.or_else(|| images.iter().any(|url| inline_image(url).is_none()).then_some("image_url"))
}

/// The media type and the Base64 of a `data:` URL.
pub(super) fn inline_image(url: &str) -> Option<(&str, &str)> {
    url.strip_prefix("data:")?.split_once(";base64,")
}

impl Sampling {
    pub(super) fn option(&self, name: &str) -> &Value {
        self.options.get(name).unwrap_or(&Value::Null)
    }

    pub(super) fn token_limit(&self) -> Option<u32> {
        self.option("max_completion_tokens")
            .as_u64()
            .and_then(|limit| limit.try_into().ok())
            .or(self.max_tokens)
    }

    pub(super) fn stop_sequences(&self) -> Vec<String> {
        let stop = self.option("stop");
        let sequences = stop.as_array().map_or(std::slice::from_ref(stop), Vec::as_slice);
        sequences.iter().filter_map(Value::as_str).map(str::to_owned).collect()
    }
}
