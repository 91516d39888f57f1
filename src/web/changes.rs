//! Watches the workspace for changed files.

use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use futures::Stream;
use indexmap::IndexMap;
use notify::event::{ModifyKind, RenameMode};
use notify::{Config, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use serde::Serialize;
use tokio::sync::{broadcast, watch};

use super::listing::{is_hidden, relative};
use crate::canvas;
use crate::process::platform;

/// One save is many events, which are told as one.
const GATHERING: Duration = Duration::from_millis(50);
const LISTED: usize = 1000;
/// How long a client waits for the first look at a large workspace.
const START_LIMIT: Duration = Duration::from_secs(1);

#[derive(Serialize)]
pub struct Change {
    pub event: &'static str,
    pub path: String,
}

/// Empty if there were too many to list.
pub type Batch = Arc<[Change]>;

pub struct Changes {
    sender: broadcast::Sender<Batch>,
    has_begun: watch::Receiver<bool>,
}

impl Changes {
    pub fn watch(root: &Path) -> Self {
        let (root, sender, (begun, has_begun)) =
            (root.to_owned(), broadcast::Sender::new(64), watch::channel(false));
        let changes = Self { sender: sender.clone(), has_begun };
        std::thread::spawn(move || {
            if let Err(error) = observe(root, &sender, &begun) {
                tracing::warn!("changed files will not show by themselves: {error}");
            }
        });
        changes
    }

    pub async fn follow(&self) -> impl Stream<Item = Batch> + use<> {
        let _ = tokio::time::timeout(START_LIMIT, self.has_begun.clone().wait_for(|begun| *begun))
            .await;
        futures::stream::unfold(self.sender.subscribe(), async |mut receiver| {
            match receiver.recv().await {
                Err(broadcast::error::RecvError::Closed) => None,
                batch => Some((batch.unwrap_or_default(), receiver)),
            }
        })
    }
}

struct Observer {
    root: PathBuf,
    watcher: RecommendedWatcher,
    /// Each changed place, and whether it was new.
    gathered: IndexMap<PathBuf, bool>,
    has_warned: bool,
}

fn observe(
    root: PathBuf,
    sender: &broadcast::Sender<Batch>,
    begun: &watch::Sender<bool>,
) -> notify::Result<()> {
    let (handler, events) = mpsc::channel();
    let config =
        Config::default().with_follow_symlinks(false).with_event_kinds(EventKindMask::CORE);
    let mut watcher = RecommendedWatcher::new(handler, config)?;
    if !platform::WATCHES_SINGLE_FOLDERS {
        watcher.watch(&root, RecursiveMode::Recursive)?;
    }
    let mut observer =
        Observer { root: root.clone(), watcher, gathered: IndexMap::new(), has_warned: false };
    observer.enter(&root, false);
    observer.enter(&root.join(canvas::FOLDER), false);
    begun.send_replace(true);
    while let Ok(first) = events.recv() {
        std::thread::sleep(GATHERING);
        let mut has_lost_some = false;
        for event in
            Vec::from_iter([first].into_iter().chain(events.try_iter())).into_iter().flatten()
        {
            has_lost_some |= event.need_rescan();
            observer.take(event);
        }
        let changes = observer.changes();
        if has_lost_some {
            observer.enter(&root, false);
        }
        if has_lost_some || changes.len() > LISTED {
            let _ = sender.send(Batch::default());
        } else if !changes.is_empty() {
            let _ = sender.send(changes.into());
        }
    }
    Ok(())
}

impl Observer {
    fn is_shown(&self, place: &Path) -> bool {
        let inside = place.strip_prefix(&self.root).unwrap_or(place);
        !inside.as_os_str().is_empty()
            && !inside.strip_prefix(canvas::FOLDER).unwrap_or(inside).iter().any(is_hidden)
    }

    /// Watches a folder and those in it. A new one may have been filled before we came.
    fn enter(&mut self, folder: &Path, is_new: bool) {
        if !platform::WATCHES_SINGLE_FOLDERS
            || !folder.symlink_metadata().is_ok_and(|found| found.is_dir())
        {
            return;
        }
        // It comes first, so that nothing is made between the look and the watch.
        self.add_watch(folder);
        let inner = folder.read_dir().into_iter().flatten().flatten();
        for found in inner.filter(|found| !is_hidden(&found.file_name())) {
            self.gathered.extend(is_new.then(|| (found.path(), true)));
            if found.file_type().is_ok_and(|kind| kind.is_dir()) {
                self.enter(&found.path(), is_new);
            }
        }
    }

    fn add_watch(&mut self, folder: &Path) {
        if let Err(error) = self.watcher.watch(folder, RecursiveMode::NonRecursive)
            && matches!(error.kind, notify::ErrorKind::MaxFilesWatch)
            && !std::mem::replace(&mut self.has_warned, true)
        {
            tracing::warn!(
                "some folders are not watched for changes. Raise fs.inotify.max_user_watches"
            );
        }
    }

    fn take(&mut self, event: notify::Event) {
        let is_new = match event.kind {
            EventKind::Create(_)
            | EventKind::Modify(ModifyKind::Name(RenameMode::To | RenameMode::Any)) => true,
            EventKind::Modify(ModifyKind::Name(RenameMode::Both)) | EventKind::Access(_) => return,
            _ => false,
        };
        for place in event.paths {
            if self.is_shown(&place) {
                self.gathered.entry(place.clone()).or_insert(is_new);
                if is_new {
                    self.enter(&place, true);
                }
            }
        }
    }

    fn changes(&mut self) -> Vec<Change> {
        let change = |(place, is_new): (PathBuf, bool)| {
            let event = match place.symlink_metadata() {
                Ok(_) if is_new => "created",
                Ok(_) => "modified",
                Err(_) => "deleted",
            };
            Some(Change { event, path: format!("/{}", relative(&self.root, &place)?) })
        };
        std::mem::take(&mut self.gathered).into_iter().filter_map(change).collect()
    }
}
