//! Being asked to stop.

use tokio::sync::Notify;

/// A line editor reads Ctrl-C as a key, so no signal comes of it.
static TYPED_INTERRUPT: Notify = Notify::const_new();

/// Ctrl-C.
pub(crate) async fn interrupted() {
    tokio::select! {
        _ = tokio::signal::ctrl_c() => {}
        () = TYPED_INTERRUPT.notified() => {}
    }
}

/// Reports a Ctrl-C that a line editor read.
pub(crate) fn interrupt() {
    TYPED_INTERRUPT.notify_waiters();
}

/// `kill`, or a terminal that closes. It listens from this call on, not from the first poll.
#[cfg(unix)]
pub(crate) fn terminated() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut hang_up) = (signal(SignalKind::terminate())?, signal(SignalKind::hangup())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = hang_up.recv() => {}
        }
    })
}

#[cfg(not(unix))]
pub(crate) fn terminated() -> std::io::Result<impl Future<Output = ()>> {
    Ok(std::future::pending())
}
