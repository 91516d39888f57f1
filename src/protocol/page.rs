//! Messages on the one WebSocket between the engine and each JupyterLab page.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{CellSummary, Json, KernelChoice, Logged, Op};

#[derive(Clone, Debug, Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ToPage {
    /// The next events of the watched thread. The first batch after `watch` may be empty.
    Events {
        thread_id: String,
        events: Vec<Logged>,
        /// False while more stored events follow at once.
        caught_up: bool,
    },
    /// The page must send exactly one `answer` with this id.
    Ask { id: u32, path: String, ask: Ask },
    /// The notebook was saved by another route or page. A clean tab reloads it.
    Saved { path: String },
    /// The agent made this notebook, and its kernel session exists. The page opens it.
    Created { path: String },
    /// An agent that runs elsewhere is making a call in this thread.
    Visitor { thread_id: String, name: String },
    /// A task or a schedule has changed.
    Board,
    /// All of the notebook's stale cells.
    Marks { path: String, marks: Vec<StaleMark> },
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct StaleMark {
    pub cell_id: String,
    pub why: String,
    /// No rerun would mend it.
    pub needs_an_edit: bool,
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FromPage {
    /// Follow this thread, in place of any other, from the event after `after`.
    Watch {
        thread_id: String,
        #[ts(type = "number")]
        after: i64,
    },
    /// All that the page has open. Sent on connecting, on each change, and empty on leaving.
    Notebooks {
        open: Vec<OpenNotebook>,
    },
    /// The user renamed or moved a file or a folder.
    Renamed {
        from: String,
        to: String,
    },
    /// A notebook's cells have changed. Answered by `marks`.
    Cells {
        path: String,
        cells: Vec<CellSummary>,
        kernel: KernelChoice,
    },
    /// The kernel has begun a run of the user's.
    Ran {
        path: String,
        cell_id: String,
        source: String,
        #[ts(type = "number | null")]
        counter: Option<u64>,
        /// The kernel's id, a space, and the session in the header of its messages.
        kernel: String,
    },
    Answer {
        id: u32,
        answer: Answer,
    },
}

#[derive(Clone, Debug, PartialEq, Deserialize, TS)]
pub struct OpenNotebook {
    pub path: String,
    /// The user has changed its cells since the last load or save, or their save is under way.
    pub dirty: bool,
    /// When the user last had this notebook focused in this page, in milliseconds since 1970.
    #[ts(type = "number")]
    pub focused_at: i64,
    /// jupyter-collaboration keeps this notebook the same in all pages, and saves it.
    pub shared: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Ask {
    /// Answered by `cells` or `refused`. A clean tab that is behind the disk reloads first.
    Probe,
    /// Answered by `cell` or `stale`.
    Cell { cell_id: String },
    /// Answered by `applied`, `stale` or `refused`.
    Apply {
        /// From the latest probe. Once it has expired, nothing is applied.
        lease: String,
        ops: Vec<Op>,
        /// For each of the `ops`, the run whose outputs it stores, which then ends. If the user has
        /// taken one of their cells over, the answer is `taken_over`.
        runs: Vec<String>,
    },
    /// Shows a cell as running, with its outputs so far. Nothing is saved.
    /// Answered by `shown`, or `taken_over` once the user has rerun or deleted the cell.
    Progress {
        run: String,
        cell_id: String,
        #[ts(type = "number | null")]
        execution_count: Option<u64>,
        /// How many outputs of this run's previous `progress` stand; `outputs` replace the rest.
        /// It is 0 the first time that a page hears of a run.
        keep: usize,
        #[ts(type = "Record<string, unknown>[]")]
        outputs: Vec<Json>,
    },
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Answer {
    Cells {
        lease: String,
        cells: Vec<CellSummary>,
        kernel: KernelChoice,
    },
    /// The whole cell in nbformat's form, with `metadata.trusted`, as JSON text.
    Cell {
        json: String,
    },
    Applied {
        saved: Saved,
    },
    /// Nothing was done: the lease expired, an operation conflicts, or the cell is gone.
    Stale,
    Shown,
    TakenOver,
    Refused {
        why: Refusal,
    },
}

#[derive(Clone, Debug, PartialEq, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Saved {
    Yes,
    /// Autosave is off and the user has unsaved edits, so saving is left to them.
    LeftDirty,
    /// The change is on screen only.
    Failed {
        reason: String,
    },
}

#[derive(Clone, Debug, PartialEq, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Refusal {
    /// The page no longer has the notebook open.
    NotOpen,
    /// The tab has unsaved edits, and the file has changed on disk.
    Conflict,
    ReadOnly,
    Error {
        message: String,
    },
}
