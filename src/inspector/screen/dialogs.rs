//! The boxes that open over a screen.

use clap::ValueEnum;
use ratatui::Frame;
use ratatui::layout::Constraint;
use ratatui::style::Stylize;
use ratatui::text::Line;
use ratatui::widgets::{Block, Clear, Padding, Paragraph};

use super::widgets;
use crate::inspector::phoenix::Link;
use crate::inspector::{Status, Thread, text};

const KEYS: [(&str, &str); 18] = [
    ("↑ ↓ j k", "Move"),
    ("Ctrl-D Ctrl-U", "Move 20 rows"),
    ("g G", "Go to the first or the last row"),
    ("Enter", "Open the detail pane"),
    ("Tab", "Go to its tree and back. There ← → and Enter fold"),
    ("Esc", "Close the pane, end the search, go back"),
    ("h", "Show the thread's history"),
    ("v", "In a history here: the log, or the checkpoints"),
    ("/", "Filter threads by status"),
    ("!", "Show only flagged threads: ⚑ repeats, or over 100 steps"),
    ("f", "Search. In a history, n and N go on and back"),
    ("c", "Copy as JSON"),
    ("p P", "Show or copy the link to Phoenix"),
    ("d", "Delete the thread"),
    ("s", "Show stats. There, a stops and starts the refreshing"),
    ("r", "Reload"),
    ("?", "Show this"),
    ("q", "Quit"),
];

pub enum Dialog {
    Help,
    /// The highlighted choice, of which the first is all statuses.
    Filter(usize),
    Delete(Thread),
    Link(Link),
    NoPhoenix,
}

pub fn statuses() -> Vec<Option<Status>> {
    [None].into_iter().chain(Status::value_variants().iter().copied().map(Some)).collect()
}

impl Dialog {
    pub fn draw(&self, frame: &mut Frame) {
        let room = usize::from(frame.area().width.saturating_sub(4)).max(1);
        let wrapped = |words: &str, room: usize| {
            Vec::from_iter(
                textwrap::wrap(words, room).into_iter().map(|part| Line::from(part.into_owned())),
            )
        };
        let prose = |words: &str| wrapped(words, room.min(64));
        let (title, keys, lines) = match self {
            Self::Help => {
                let line = |(keys, what): (&str, &'static str)| {
                    Line::from_iter([format!("{keys:15}").bold(), what.into()])
                };
                ("Keys", "Esc closes", KEYS.map(line).into())
            }
            Self::Filter(highlighted) => {
                let choices = statuses().into_iter().enumerate().map(|(at, status)| {
                    let name = status.map_or("  all".into(), widgets::status);
                    if at == *highlighted {
                        Line::from(format!("› {:20}", name.content)).reversed()
                    } else {
                        Line::from_iter(["  ".into(), name])
                    }
                });
                ("Status", "Enter chooses, Esc cancels", choices.collect())
            }
            Self::Delete(thread) => {
                let title = text::line(thread.title.as_deref().unwrap_or_default());
                let mut lines = vec![text::line(&thread.thread_id).bold().into()];
                lines.extend(prose(&title).into_iter().take(2).chain([Line::default()]));
                lines.extend(
                    (thread.status == Status::Busy).then(|| "It is running now.".yellow().into()),
                );
                lines.extend(prose("Its messages, steps and checkpoints are deleted for good."));
                ("Delete this thread?", "Enter deletes, Esc cancels", lines)
            }
            Self::Link(Link { url, fallback }) => {
                let why = fallback.iter().flat_map(|why| {
                    prose(&text::line(&format!("Fallback: {why}, so this is the project.")))
                });
                (
                    "Phoenix",
                    "c copies, Esc closes",
                    why.map(Line::yellow).chain(wrapped(url, room)).collect(),
                )
            }
            Self::NoPhoenix => {
                let hint = "For links to traces, give the address of Arize Phoenix: langshark --phoenix http://127.0.0.1:6006";
                ("Phoenix is not set up", "Esc closes", prose(hint))
            }
        };
        let lines: Vec<Line> = lines;
        let width =
            lines.iter().map(Line::width).chain([title.len(), keys.len()]).max().unwrap_or(0) + 4;
        let area = frame
            .area()
            .centered(Constraint::Length(width as u16), Constraint::Length(lines.len() as u16 + 2));
        let block = Block::bordered()
            .title(format!(" {title} ").bold())
            .title_bottom(format!(" {keys} ").dim())
            .padding(Padding::horizontal(1));
        frame.render_widget(Clear, area);
        frame.render_widget(Paragraph::new(lines).block(block), area);
    }
}
