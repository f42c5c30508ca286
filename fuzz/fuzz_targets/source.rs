//! No source looks like an option to git, and none shows the password that it was given.
#![no_main]

use std::path::Path;

use skillrack_format::Digest;
use skillrack_install::Source;

fn shown(text: &str) -> String {
    Source::parse(text, Path::new("/nowhere")).map_or_else(|error| error.message, |source| source.to_string())
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    assert!(!shown(text).starts_with('-'));
    // The fuzzer would learn a fixed password, and spell it in the address.
    let password = Digest::of(text.as_bytes()).short();
    assert!(!shown(&format!("https://user:{password}@{text}")).contains(&password));
});
