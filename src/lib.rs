//! The engine of langstage-jupyter. `docs/architecture.md` gives the layers.

#![cfg_attr(clippy, deny(warnings))]

pub mod agent;
pub mod analysis;
pub mod board;
pub mod canvas;
pub mod checkpoints;
pub mod cli;
pub mod config;
pub mod document;
pub mod http;
pub mod inspector;
pub mod ipynb;
pub mod jupyter;
pub mod kernel;
pub mod launcher;
pub mod llm;
pub mod mcp;
pub mod process;
pub mod protocol;
pub mod runtime;
pub mod server;
pub mod store;
pub mod tasks;
pub mod tools;
pub mod toolservers;
pub mod web;
pub mod wire;
pub mod workspace;
