CREATE TABLE threads (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    -- When a turn last began, went on or ended.
    updated_at INTEGER NOT NULL,
    -- The seq of the latest turn_started.
    last_turn INTEGER NOT NULL,
    -- The name of the agent of the latest turn, and where it kept the conversation.
    agent TEXT,
    memory TEXT
) WITHOUT ROWID;
CREATE INDEX threads_by_time ON threads (updated_at DESC, id);

CREATE TABLE events (
    thread TEXT NOT NULL REFERENCES threads ON DELETE CASCADE,
    seq INTEGER NOT NULL,
    at INTEGER NOT NULL,
    event TEXT NOT NULL,
    PRIMARY KEY (thread, seq)
);

-- The read ledger: each notebook as the thread last saw it.
CREATE TABLE seen (
    thread TEXT NOT NULL REFERENCES threads ON DELETE CASCADE,
    path TEXT NOT NULL,
    outline TEXT NOT NULL,
    PRIMARY KEY (thread, path)
);

-- What undo needs to take a change back.
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    thread TEXT NOT NULL REFERENCES threads ON DELETE CASCADE,
    turn INTEGER NOT NULL,
    path TEXT NOT NULL,
    change TEXT NOT NULL,
    -- The first change of the same tool call, if this is a later one.
    first INTEGER
);
CREATE INDEX changes_of_turn ON changes (thread, turn);

CREATE TABLE images (
    id TEXT PRIMARY KEY,
    thread TEXT NOT NULL REFERENCES threads ON DELETE CASCADE,
    mime TEXT NOT NULL,
    bytes BLOB NOT NULL
);
CREATE INDEX images_of_thread ON images (thread);

-- Content that the web stage shows in the chat, as JSON.
CREATE TABLE displays (
    id TEXT PRIMARY KEY,
    thread TEXT NOT NULL REFERENCES threads ON DELETE CASCADE,
    display TEXT NOT NULL
);
CREATE INDEX displays_of_thread ON displays (thread);

-- The whole of a thread's latest results that were too long to send.
CREATE TABLE long_texts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    thread TEXT NOT NULL REFERENCES threads ON DELETE CASCADE,
    text TEXT NOT NULL
);
CREATE INDEX long_texts_of_thread ON long_texts (thread);

-- The calls that Python stubs have made in a thread's latest turn, so that none runs twice.
CREATE TABLE calls (
    thread TEXT NOT NULL REFERENCES threads ON DELETE CASCADE,
    key TEXT NOT NULL,
    call_id TEXT,
    result TEXT,
    PRIMARY KEY (thread, key)
) WITHOUT ROWID;

-- Which code each notebook's cells have run, and in what order. The revision is new on each write.
CREATE TABLE runs (
    revision INTEGER PRIMARY KEY AUTOINCREMENT,
    path TEXT NOT NULL UNIQUE,
    runs TEXT NOT NULL
);

CREATE TABLE tasks (
    place INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    parent_id TEXT,
    title TEXT NOT NULL,
    prompt TEXT NOT NULL,
    state TEXT NOT NULL,
    created_at TEXT NOT NULL,
    started_at TEXT,
    finished_at TEXT,
    result TEXT,
    error TEXT,
    interrupt TEXT,
    -- Who may run it. No agent means any but a demo.
    agent TEXT,
    is_local INTEGER NOT NULL,
    -- What it was last asked: a message, or decisions if there are any.
    request TEXT NOT NULL,
    decisions TEXT,
    -- Its thread's last seq at that time, which tells whether the thread has got it since.
    asked_at INTEGER NOT NULL DEFAULT 0,
    -- Rises with each change that a user makes, which voids the run that is under way.
    version INTEGER NOT NULL DEFAULT 0,
    -- How often a crash has cut it short since it was last asked.
    crashes INTEGER NOT NULL DEFAULT 0,
    worker TEXT
);
CREATE INDEX tasks_by_state ON tasks (state, place);
CREATE INDEX tasks_by_end ON tasks (finished_at, place) WHERE finished_at NOT NULL;
CREATE INDEX tasks_of_parent ON tasks (parent_id) WHERE parent_id NOT NULL;
CREATE INDEX tasks_of_worker ON tasks (worker) WHERE worker NOT NULL;

CREATE TABLE schedules (
    id TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    cron TEXT NOT NULL,
    prompt TEXT NOT NULL,
    created_at TEXT NOT NULL,
    created_by TEXT NOT NULL,
    last_run TEXT,
    last_status TEXT,
    run_count INTEGER NOT NULL DEFAULT 0,
    last_task_id TEXT,
    agent TEXT,
    is_local INTEGER NOT NULL,
    mode TEXT,
    -- The latest fire time that any process has dealt with.
    last_due TEXT NOT NULL
);

-- One row, which tells every process that a task or a schedule has changed.
CREATE TABLE board (revision INTEGER NOT NULL);
INSERT INTO board VALUES (0);

-- What has been taken over from the Python tool's files, so that it stays deleted once it is.
CREATE TABLE imported (key TEXT PRIMARY KEY) WITHOUT ROWID;
