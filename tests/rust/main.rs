//! Tests of the parts that need no other process, and checks on the source tree.

#![cfg_attr(clippy, deny(warnings))]

mod conversations;
mod dotenv;
mod fuzzing;
mod generated;
mod inspector;
mod json;
mod layers;
mod notebooks;
mod operations;
mod outlines;
mod outputs;
mod paths;
mod schedules;
mod secrets;
mod staleness;
mod store;
mod web_files;

use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run.
fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
