//! Ids and times.

use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Duration, SystemTime};

use rand::distr::{Alphanumeric, SampleString};

/// A prefix, an underscore and 16 random letters and digits.
pub fn new_id(prefix: &str) -> String {
    random(prefix, 16)
}

pub(crate) fn random(prefix: &str, length: usize) -> String {
    format!("{prefix}_{}", Alphanumeric.sample_string(&mut rand::rng(), length))
}

/// Microseconds since 1970. Each call gives more than the last, so that "newest first" has one order.
pub fn now() -> i64 {
    static LAST: AtomicI64 = AtomicI64::new(0);
    let clock = microseconds(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default());
    LAST.fetch_max(clock, Ordering::Relaxed);
    LAST.fetch_add(1, Ordering::Relaxed)
}

pub(crate) fn microseconds(time: Duration) -> i64 {
    time.as_micros().try_into().unwrap_or(i64::MAX)
}

/// A count or a version, as the database gives it.
pub(crate) fn small(number: i64) -> u32 {
    number.try_into().unwrap_or(u32::MAX)
}
