//! The inspector on a terminal.

mod app;
mod clipboard;
mod dialogs;
mod feed;
mod history;
mod jobs;
pub mod list;
mod page;
mod stats;
mod step_view;
mod threads;
mod tree;
mod widgets;

use std::io;
use std::time::Duration;

use crossterm::event::{Event, EventStream, KeyEventKind};
use futures::StreamExt;
use ratatui::DefaultTerminal;

use super::{Inspector, Query, Result};
use crate::process;
use crate::protocol::Failure;
use app::App;

/// How often the screens are asked whether a refresh is due.
const TICK: Duration = Duration::from_millis(200);
const KEYS_PER_FRAME: usize = 256;

/// Gives the terminal back as it was. ratatui does the same on a panic.
struct Taken(DefaultTerminal);

impl Drop for Taken {
    fn drop(&mut self) {
        let _ = self.0.show_cursor();
        let _ = ratatui::try_restore();
    }
}

/// Opens on the list of threads, or on the history of `thread`.
pub async fn run(inspector: Inspector, query: Query, thread: Option<String>) -> Result<()> {
    let mut app = App::new(inspector, query, thread);
    let ended = async {
        let stop = process::stop_requested()?;
        let mut terminal = Taken(ratatui::try_init()?);
        tokio::select! {
            ended = interact(&mut app, &mut terminal.0) => ended,
            () = stop => Ok(()),
        }
    };
    ended.await.map_err(|error| {
        Failure::new("NoTerminal", format!("The terminal cannot be used: {error}."))
    })
}

async fn interact(app: &mut App, terminal: &mut DefaultTerminal) -> io::Result<()> {
    let (mut events, jobs) = (EventStream::new().ready_chunks(KEYS_PER_FRAME), app.jobs.clone());
    while !app.is_over {
        app.advance();
        terminal.draw(|frame| page::draw(app, frame))?;
        let piled_up = tokio::select! {
            some = events.next() => some.ok_or(io::ErrorKind::UnexpectedEof)?,
            () = jobs.ended() => continue,
            () = tokio::time::sleep(TICK) => continue,
        };
        for event in piled_up {
            if let Event::Key(key) = event?
                && key.kind != KeyEventKind::Release
            {
                app.press(key);
            }
        }
    }
    Ok(())
}
