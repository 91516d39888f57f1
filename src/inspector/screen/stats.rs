//! The screen of figures.

use std::time::Duration;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Padding, Paragraph, Wrap};

use super::jobs::{Jobs, Slot};
use super::widgets;
use crate::inspector::stats::{Figure, Level, Panel, Stats};
use crate::inspector::{Result, text};

const EVERY: Duration = Duration::from_secs(5);
const BAR: usize = 10;

#[derive(Default)]
pub struct Figures {
    pub is_paused: bool,
    is_wanted: bool,
    slot: Slot<Result<Stats>>,
    held: Option<Result<Stats>>,
    running: usize,
}

impl Figures {
    pub fn reload(&mut self) {
        self.is_wanted = true;
    }

    pub fn advance(&mut self, jobs: &Jobs) {
        if let Some(stats) = self.slot.take() {
            self.held = Some(stats);
            self.slot.rest_for(EVERY);
        }
        if std::mem::take(&mut self.is_wanted) || (self.slot.is_due() && !self.is_paused) {
            self.slot.start(jobs, |inspector| async move { inspector.source.stats().await });
        }
        self.running = jobs.running();
    }

    pub fn draw(&self, frame: &mut Frame, area: Rect) {
        let stats = match &self.held {
            Some(Ok(stats)) => stats,
            Some(Err(failure)) => {
                return widgets::notice(
                    frame,
                    area,
                    vec![text::plain(failure.message.clone()).red().into()],
                );
            }
            None => return widgets::notice(frame, area, vec!["Loading…".dim().into()]),
        };
        let own =
            Panel::new("This inspector", vec![Figure::new("Requests under way", self.running)]);
        let panels = Vec::from_iter(stats.panels.iter().chain([&own]));
        let across = usize::from(area.width / 38).clamp(1, 3);
        let height = |row: &[&Panel]| {
            row.iter().map(|panel| panel.figures.len().max(3) + 3).max().unwrap_or(0)
        };
        let banner = Constraint::Length(stats.banner.is_some().into());
        let heights = panels.chunks(across).map(|row| Constraint::Max(height(row) as u16));
        let rows = Layout::vertical([banner].into_iter().chain(heights)).split(area);
        if let Some(banner) = &stats.banner {
            frame
                .render_widget(Line::from(format!(" ⚠ {banner}")).white().bold().on_red(), rows[0]);
        }
        for (row, panels) in rows[1..].iter().zip(panels.chunks(across)) {
            let cells = Layout::horizontal(vec![Constraint::Fill(1); across]).split(*row);
            cells
                .iter()
                .zip(panels)
                .for_each(|(cell, panel)| frame.render_widget(paragraph(panel), *cell));
        }
    }
}

fn paragraph(panel: &Panel) -> Paragraph<'static> {
    let names = Vec::from_iter(panel.figures.iter().map(|figure| text::line(&figure.name)));
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
    let figures = panel.figures.iter().zip(names).flat_map(|(figure, name)| {
        let style = match figure.level {
            Level::Normal => Style::new(),
            Level::High => Style::new().yellow(),
            Level::Critical => Style::new().red().bold(),
        };
        let line = |name: &str, value: String| {
            Line::from_iter([format!("{name:width$}  ").dim(), Span::styled(value, style)])
        };
        let bar = figure.percent.map(|percent| {
            let filled = (percent * BAR / 100).min(BAR);
            line("", format!("{}{} {percent}%", "█".repeat(filled), "░".repeat(BAR - filled)))
        });
        [line(&name, text::line(&figure.value))].into_iter().chain(bar)
    });
    let unavailable = panel
        .unavailable
        .iter()
        .map(|why| format!("Unavailable. {}", text::line(why)).dim().into());
    let block = Block::bordered()
        .title(format!(" {} ", panel.title).bold())
        .padding(Padding::horizontal(1));
    Paragraph::new(Vec::from_iter(figures.chain(unavailable)))
        .wrap(Wrap { trim: false })
        .block(block)
}
