//! Tells whether anything that a scan looked at has changed since.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use notify::event::ModifyKind;
use notify::{ErrorKind, Event, EventKind, EventKindMask, PathOp, RecommendedWatcher, Watcher};
use skillrack_format::SKILL_FILE;

use super::lock;
use crate::discovery::Visited;

const MARKER_PREFIX: &str = ".skillrack-sync-";
const MARKER_TIMEOUT: Duration = Duration::from_millis(500);

/// What the watcher's thread has seen.
#[derive(Default)]
pub(super) struct Changes {
    seen: Mutex<Seen>,
    changed: Condvar,
    marked: Condvar,
}

#[derive(Default)]
struct Seen {
    /// Folders that hold skills, where any new or removed entry matters.
    groups: HashSet<PathBuf>,
    /// Single paths that matter: the roots, link targets, and each folder on the way to them.
    waypoints: HashSet<PathBuf>,
    is_dirty: bool,
    /// Paths whose watches, and those below them, may have gone with a folder.
    replaced: HashSet<PathBuf>,
    awaited_marker: Option<PathBuf>,
}

impl Changes {
    /// Waits for a change, and says whether one came.
    pub(super) fn wait(&self, timeout: Duration) -> bool {
        let waited = self.changed.wait_timeout_while(lock(&self.seen), timeout, |seen| !seen.is_dirty);
        waited.unwrap_or_else(PoisonError::into_inner).0.is_dirty
    }

    fn record(&self, event: notify::Result<Event>) {
        let mut seen = lock(&self.seen);
        match event {
            Ok(event) if !event.need_rescan() => {
                let is_write = matches!(event.kind, EventKind::Modify(ModifyKind::Data(_)));
                for path in event.paths {
                    let name = path.file_name().unwrap_or_default();
                    if seen.awaited_marker.as_ref() == Some(&path) {
                        seen.awaited_marker = None;
                        self.marked.notify_all();
                    } else if seen.waypoints.contains(&path)
                        || name.eq_ignore_ascii_case(SKILL_FILE)
                        || name == "skill.kiln"
                        || (!is_write
                            && path.parent().is_some_and(|folder| seen.groups.contains(folder))
                            && !is_marker(&path))
                    {
                        seen.is_dirty = true;
                        seen.replaced.insert(path);
                    }
                }
            }
            // Events were lost, so nothing is known.
            _ => {
                seen.is_dirty = true;
                let everything = seen.waypoints.clone();
                seen.replaced.extend(everything);
            }
        }
        if seen.is_dirty {
            self.changed.notify_all();
        }
    }
}

fn is_marker(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(MARKER_PREFIX.as_bytes()))
}

pub(super) struct Watch {
    /// Dropped if the system runs out of watches. Every call then scans.
    watcher: Option<RecommendedWatcher>,
    changes: Arc<Changes>,
    watched: HashSet<PathBuf>,
    marker_folder: PathBuf,
    markers: u64,
}

impl Watch {
    pub(super) fn start(changes: Arc<Changes>) -> Option<Self> {
        let recorder = Arc::clone(&changes);
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
        let watcher = RecommendedWatcher::new(move |event| recorder.record(event), config)
            .inspect_err(warn_unwatched)
            .ok()?;
        let marker_folder = dunce::canonicalize(std::env::temp_dir()).unwrap_or_default();
        Some(Self { watcher: Some(watcher), changes, watched: HashSet::new(), marker_folder, markers: 0 })
    }

    /// Whether nothing has changed since this was last asked.
    pub(super) fn is_unchanged(&mut self) -> bool {
        let is_up_to_date = self.watcher.is_some() && self.catch_up();
        !std::mem::take(&mut lock(&self.changes.seen).is_dirty) && is_up_to_date
    }

    /// Events arrive late but in order, so once that of a file made now is here, all earlier ones are.
    fn catch_up(&mut self) -> bool {
        self.markers += 1;
        let name = format!(
            "{MARKER_PREFIX}{}-{:p}-{}",
            std::process::id(),
            Arc::as_ptr(&self.changes),
            self.markers
        );
        let marker = self.marker_folder.join(name);
        lock(&self.changes.seen).awaited_marker = Some(marker.clone());
        if std::fs::File::create_new(&marker).and_then(|_| std::fs::remove_file(&marker)).is_err() {
            return false;
        }
        let is_pending = |seen: &mut Seen| seen.awaited_marker.is_some();
        let waited =
            self.changes.marked.wait_timeout_while(lock(&self.changes.seen), MARKER_TIMEOUT, is_pending);
        waited.is_ok_and(|(_, timeout)| !timeout.timed_out())
    }

    /// Watches what a scan visited.
    pub(super) fn cover(&mut self, visited: Visited) {
        let Some(watcher) = &mut self.watcher else { return };
        let waypoints: HashSet<_> = visited.anchors.iter().flat_map(|anchor| waypoints(anchor)).collect();
        let above = waypoints.iter().filter_map(|path| path.parent()).chain([self.marker_folder.as_path()]);
        let wanted: HashSet<_> =
            above.map(Path::to_owned).chain(visited.groups.iter().cloned()).chain(visited.skills).collect();
        let replaced = {
            let mut seen = lock(&self.changes.seen);
            (seen.groups, seen.waypoints) = (visited.groups.into_iter().collect(), waypoints);
            std::mem::take(&mut seen.replaced)
        };

        let is_stale =
            |path: &PathBuf| !wanted.contains(path) || path.ancestors().any(|above| replaced.contains(above));
        let mut steps: Vec<_> = self.watched.extract_if(is_stale).map(PathOp::unwatch).collect();
        let removals = steps.len();
        steps.extend(wanted.difference(&self.watched).map(PathOp::watch_non_recursive));
        let has_new_watches = steps.len() > removals;
        self.watched = wanted;
        while let Err(error) = watcher.update_paths(steps) {
            // A folder that is gone or unreadable holds no skills, and its parent reports its return.
            if matches!(error.source.kind, ErrorKind::MaxFilesWatch) || error.origin.is_none() {
                warn_unwatched(&error.source);
                self.watcher = None;
                return;
            }
            steps = error.remaining;
        }
        // Something may have changed between the scan and its watch.
        if has_new_watches {
            lock(&self.changes.seen).is_dirty = true;
            self.changes.changed.notify_all();
        }
    }
}

/// Each step on the way to a path, as events will name it: a real folder and a name in it.
fn waypoints(anchor: &Path) -> Vec<PathBuf> {
    let real = dunce::canonicalize(anchor).unwrap_or_default();
    let step = |path: &Path| Some(dunce::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
    anchor.ancestors().chain(real.ancestors()).filter_map(step).collect()
}

fn warn_unwatched(error: &notify::Error) {
    tracing::warn!("Skills cannot be watched ({error}), so every call scans them again");
}
