//! Figures on a source, in panels.

use serde_json::Value;

use super::{Result, text};

#[derive(Default)]
pub struct Stats {
    /// What needs attention now.
    pub banner: Option<String>,
    pub panels: Vec<Panel>,
}

pub struct Panel {
    pub title: &'static str,
    pub figures: Vec<Figure>,
    /// Why it has none.
    pub unavailable: Option<String>,
}

pub struct Figure {
    pub name: String,
    pub value: String,
    pub level: Level,
    /// The share of a capacity that is in use.
    pub percent: Option<usize>,
}

pub enum Level {
    Normal,
    High,
    Critical,
}

impl Panel {
    pub fn new(title: &'static str, figures: Vec<Figure>) -> Self {
        Self { title, figures, unavailable: None }
    }

    fn of(
        title: &'static str,
        part: Result<&Value>,
        figures: impl Fn(&Value) -> Vec<Figure>,
    ) -> Self {
        let why = match part {
            Ok(part) if part.is_object() => return Self::new(title, figures(part)),
            Ok(_) => "The server reports none.".into(),
            Err(failure) => failure.message,
        };
        Self { title, figures: Vec::new(), unavailable: Some(why) }
    }
}

impl Figure {
    pub fn new(name: &str, value: impl ToString) -> Self {
        Self { name: name.into(), value: value.to_string(), level: Level::Normal, percent: None }
    }

    fn reported(name: &str, value: &Value) -> Self {
        Self::new(name, if value.is_null() { "–".into() } else { text::of(value) })
    }

    fn usage(used: f64, most: &Value) -> Self {
        let capacity = most.as_f64().filter(|most| *most > 0.0);
        let percent = capacity.map(|most| (100.0 * used / most).clamp(0.0, 999.0) as usize);
        let level = match percent {
            Some(90..) => Level::Critical,
            Some(70..) => Level::High,
            _ => Level::Normal,
        };
        Self { level, percent, ..Self::new("In use", format!("{used} of {most}")) }
    }

    fn wait(name: &str, seconds: &Value) -> Self {
        let Some(seconds) = seconds.as_f64() else { return Self::reported(name, seconds) };
        let level = match seconds {
            ..=30.0 => Level::Normal,
            ..=120.0 => Level::High,
            _ => Level::Critical,
        };
        Self { level, ..Self::new(name, text::duration((seconds * 1000.0) as u64)) }
    }
}

/// From a LangGraph Server's `/info` and `/metrics`.
pub fn of_server(info: Result<Value>, metrics: Result<Value>) -> Stats {
    let number = |value: &Value| value.as_f64().unwrap_or_default();
    let part = |key: &str| metrics.as_ref().map(|metrics| &metrics[key]).map_err(Clone::clone);
    let panels = vec![
        Panel::of("Server", info.as_ref().map_err(Clone::clone), server_figures),
        Panel::of("Queue", part("queue"), |queue| {
            vec![
                Figure::reported("Pending", &queue["n_pending"]),
                Figure::reported("Running", &queue["n_running"]),
                Figure::wait("Median wait", &queue["pending_runs_wait_time_med_secs"]),
                Figure::wait("Longest wait", &queue["pending_runs_wait_time_max_secs"]),
            ]
        }),
        Panel::of("Workers", part("workers"), |workers| {
            vec![
                Figure::usage(number(&workers["active"]), &workers["max"]),
                Figure::reported("Free", &workers["available"]),
            ]
        }),
        Panel::of("Postgres pool", part("postgres"), |pool| {
            let used = number(&pool["pool_size"]) - number(&pool["pool_available"]);
            vec![
                Figure::usage(used, &pool["pool_max"]),
                Figure::reported("Open", &pool["pool_size"]),
                Figure::reported("Free", &pool["pool_available"]),
                Figure::reported("Requests queued", &pool["requests_queued"]),
            ]
        }),
        Panel::of("Redis pool", part("redis"), |pool| {
            vec![
                Figure::usage(number(&pool["in_use_connections"]), &pool["max_connections"]),
                Figure::reported("Idle", &pool["idle_connections"]),
            ]
        }),
    ];
    let metrics = metrics.unwrap_or_default();
    let pending = metrics["queue"]["n_pending"].as_u64().unwrap_or_default();
    let is_saturated = pending > 0 && metrics["workers"]["available"].as_f64() == Some(0.0);
    let banner =
        format!("Saturated: {} pending, and no free worker.", crate::tools::count(pending, "run"));
    Stats { banner: is_saturated.then_some(banner), panels }
}

fn server_figures(info: &Value) -> Vec<Figure> {
    let members = |key: &str| info[key].as_object().into_iter().flatten();
    let flags =
        members("flags").filter(|(_, is_on)| **is_on == true).map(|(name, _)| name.as_str());
    let mut figures = vec![
        Figure::reported("Version", &info["version"]),
        Figure::reported("LangGraph", &info["langgraph_py_version"]),
        Figure::new("Flags", Vec::from_iter(flags).join(", ")),
    ];
    let about = members("metadata").chain(members("host")).filter(|(_, value)| !value.is_null());
    figures.extend(about.map(|(name, value)| Figure::reported(name, value)));
    figures
}
