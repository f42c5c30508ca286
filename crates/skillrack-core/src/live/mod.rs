//! A catalog that follows the disk.

mod watch;

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};
use std::time::{Duration, Instant};

use watch::{Changes, Watch};

use crate::discovery::Visited;
use crate::{Catalog, Discovery};

/// Long enough for an editor to finish saving.
const SETTLE: Duration = Duration::from_millis(50);
/// Network file systems send no events, so everything is scanned this often anyway.
const RESCAN: Duration = Duration::from_mins(1);

type Listener = Box<dyn Fn() -> bool + Send>;

/// Gives the current [`Catalog`] of some folders, scanning them again only after a change.
/// Cloning is cheap, and a plain catalog converts into one that never changes.
#[derive(Clone)]
pub struct LiveCatalog(Arc<Shared>);

struct Shared {
    discovery: Option<Box<dyn Fn() -> Discovery + Send + Sync>>,
    last: Mutex<Catalog>,
    /// Held through a scan, so that callers queue up behind one instead of starting their own.
    scanning: Mutex<()>,
    /// Unset until the watches are in place, and for good if the system has none to give.
    watch: OnceLock<Mutex<Watch>>,
    listeners: Mutex<Vec<Listener>>,
}

impl LiveCatalog {
    /// Scans now and starts watching. `discovery` is asked before each scan, so it can follow a
    /// configuration file that it names in [`Discovery::settings_files`].
    pub fn watch(discovery: impl Fn() -> Discovery + Send + Sync + 'static) -> Self {
        let (catalog, visited) = discovery().gather_after(None);
        let shared = Arc::new(Shared::new(catalog, Some(Box::new(discovery))));
        let weak = Arc::downgrade(&shared);
        std::thread::spawn(move || follow(&weak, visited));
        Self(shared)
    }

    /// The catalog with every change made before this call. It blocks if that takes a scan.
    pub fn current(&self) -> Catalog {
        self.0.refresh(false);
        self.last()
    }

    /// The catalog as it was last scanned, at once.
    pub fn last(&self) -> Catalog {
        lock(&self.0.last).clone()
    }

    /// Whether it was made from a plain catalog, so that [`Self::current`] never blocks.
    pub fn is_fixed(&self) -> bool {
        self.0.discovery.is_none()
    }

    /// Calls `listener` after each change, until it returns false.
    pub fn on_change(&self, listener: impl Fn() -> bool + Send + 'static) {
        lock(&self.0.listeners).push(Box::new(listener));
    }
}

impl From<Catalog> for LiveCatalog {
    fn from(catalog: Catalog) -> Self {
        Self(Arc::new(Shared::new(catalog, None)))
    }
}

impl Shared {
    fn new(catalog: Catalog, discovery: Option<Box<dyn Fn() -> Discovery + Send + Sync>>) -> Self {
        Self {
            discovery,
            last: Mutex::new(catalog),
            scanning: Mutex::default(),
            watch: OnceLock::new(),
            listeners: Mutex::default(),
        }
    }

    fn refresh(&self, is_due: bool) {
        let Some(discovery) = &self.discovery else { return };
        let _scanning = lock(&self.scanning);
        let mut watch = self.watch.get().map(lock);
        if watch.as_mut().is_some_and(|watch| watch.is_unchanged()) && !is_due {
            return;
        }
        let previous = lock(&self.last).clone();
        let (mut catalog, mut visited) = discovery().gather_after(Some(&previous));
        // A skill that seems gone or broken may be in the middle of being saved.
        if previous.skills().iter().any(|skill| catalog.get(skill.name()).is_none()) {
            std::thread::sleep(SETTLE);
            (catalog, visited) = discovery().gather_after(Some(&previous));
        }
        if let Some(watch) = &mut watch {
            watch.cover(visited);
        }
        if !catalog.is_same(&previous) {
            *lock(&self.last) = catalog;
            lock(&self.listeners).retain(|listener| listener());
        }
    }
}

/// Sets up the watches, then scans after each change so that listeners hear of it unasked.
fn follow(shared: &Weak<Shared>, visited: Visited) {
    let changes = Arc::new(Changes::default());
    if let (Some(mut watch), Some(shared)) = (Watch::start(Arc::clone(&changes)), shared.upgrade()) {
        watch.cover(visited);
        let _ = shared.watch.set(Mutex::new(watch));
    }
    let mut scanned = Instant::now();
    loop {
        let has_changed = changes.wait(Duration::from_secs(5));
        let is_due = scanned.elapsed() > RESCAN;
        if has_changed {
            std::thread::sleep(SETTLE);
        }
        let Some(shared) = shared.upgrade() else { return };
        if has_changed || is_due {
            shared.refresh(is_due);
            scanned = Instant::now();
        }
    }
}

/// A panic elsewhere leaves nothing here half done.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
