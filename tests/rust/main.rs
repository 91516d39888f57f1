//! Checks on the source tree and on files that Rust and TypeScript share.

mod typescript;
