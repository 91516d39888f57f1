//! `Output` widgets capture in the client that sent the run, so for our runs we do it.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;
use serde_json::value::RawValue;

use super::{Message, Outputs, Request};
use crate::ipynb::Output;

/// The `Output` widgets of one kernel.
#[derive(Default)]
pub struct OutputWidgets {
    contents: HashMap<String, Outputs>,
    /// Widgets that capture the current run, the innermost last.
    capturing: Vec<String>,
    changed: BTreeSet<String>,
}

impl OutputWidgets {
    /// Follows the widgets' state. Returns true if one of them took the message, which then is no
    /// output of the cell. `run` is the id of our running request.
    pub fn take(&mut self, message: &Message, run: Option<&str>) -> bool {
        if message.kind.starts_with("comm_") {
            self.follow(message, run);
        } else if let Some(widget) = self.capturing.last()
            && run == Some(&message.parent)
            && Outputs::is_capturable(message)
        {
            self.contents.entry(widget.clone()).or_default().reduce(message);
            self.changed.insert(widget.clone());
            return true;
        }
        false
    }

    fn follow(&mut self, message: &Message, run: Option<&str>) -> Option<()> {
        let id: String = message.get(&["comm_id"])?;
        if message.kind == "comm_close" {
            self.contents.remove(&id);
        }
        if let Some(target) = message.get::<String>(&["data", "state", "msg_id"]) {
            self.capturing.retain(|widget| *widget != id);
            self.capturing.extend((run == Some(&target)).then(|| id.clone()));
        }
        // An echo of what we sent must not replace what a later run has captured since.
        let is_echo = message
            .get::<String>(&["data", "method"])
            .is_some_and(|method| method == "echo_update");
        if is_echo && self.changed.contains(&id) {
            return None;
        }
        let stored: Vec<&RawValue> =
            serde_json::from_str(message.raw(&["data", "state", "outputs"])?.get()).ok()?;
        let mut outputs = Outputs::default();
        for json in stored.into_iter().map(RawValue::get) {
            outputs.add(Output::stored(json)?, None, json.len());
        }
        self.contents.insert(id, outputs);
        Some(())
    }

    /// Ends a run. The requests give the kernel what was captured, and it tells every page.
    pub fn finish(&mut self) -> Vec<Request> {
        #[derive(Serialize)]
        struct Update<'a> {
            comm_id: &'a str,
            data: Data,
        }
        #[derive(Serialize)]
        struct Data {
            method: &'static str,
            state: HashMap<&'static str, Vec<Output>>,
            buffer_paths: [(); 0],
        }
        self.capturing.clear();
        let changed = std::mem::take(&mut self.changed);
        let updates = changed.iter().filter_map(|comm_id| {
            let state = [("outputs", self.contents.get(comm_id)?.list(0))].into();
            Some(Request::comm_msg(&Update {
                comm_id,
                data: Data { method: "update", state, buffer_paths: [] },
            }))
        });
        updates.collect()
    }
}
