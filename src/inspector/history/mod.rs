//! Makes steps out of what a thread has stored.

pub mod changes;
pub mod checkpoint;
pub mod log;
