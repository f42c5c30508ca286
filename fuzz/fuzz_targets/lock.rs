//! A lock that is accepted names only plain folders, and is written back to the same.
#![no_main]

use skillrack_install::Lock;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(lock) = Lock::parse(bytes) else { return };
    for name in lock.skills.keys() {
        assert!(
            !name.is_empty() && !name.starts_with(['.', '-']) && !name.contains(['/', '\\', ':']),
            "{name}"
        );
    }
    let again = Lock::parse(lock.to_text().unwrap().as_bytes()).unwrap();
    assert_eq!((again.agents, again.skills), (lock.agents, lock.skills));
});
