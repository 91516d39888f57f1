//! Figures on what a workspace holds.

use std::path::Path;

use indicatif::{DecimalBytes, HumanCount};

use super::Stored;
use crate::checkpoints;
use crate::inspector::stats::{Figure, Panel, Stats};
use crate::store::{self, Store};

const THREADS: &str =
    "SELECT coalesce(agent, 'Other'), count(*) FROM threads GROUP BY 1 ORDER BY 2 DESC LIMIT 8";
const TASKS: &str = "SELECT state, count(*) FROM tasks GROUP BY 1
                     UNION ALL SELECT 'schedules', count(*) FROM schedules";

pub fn of_workspace(folder: &Path, store: &Store) -> Stored<Stats> {
    let figure = |row: &rusqlite::Row| {
        let (name, count): (String, i64) = row.try_into()?;
        Ok(Figure::new(&name, HumanCount(count as u64)))
    };
    let counts = |query| -> rusqlite::Result<_> {
        store.read(|db| db.prepare(query)?.query_map([], figure)?.collect())
    };
    let size = |file: &str| {
        let parts = ["", "-wal"].map(|end| folder.join(format!("{file}{end}")).metadata());
        Figure::new(file, DecimalBytes(parts.into_iter().flatten().map(|part| part.len()).sum()))
    };
    // The path is last, since a long one wraps and would push the sizes out of the panel.
    let stored =
        vec![size(store::FILE), size(checkpoints::FILE), Figure::new("Folder", folder.display())];
    let panels = vec![
        Panel::new("Storage", stored),
        Panel::new("Threads by agent", counts(THREADS)?),
        Panel::new("Tasks", counts(TASKS)?),
    ];
    Ok(Stats { banner: None, panels })
}
