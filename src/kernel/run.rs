//! The exchange of messages that runs one cell.

use std::time::Duration;

use futures::FutureExt;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::{Ending, Link, Purpose, Run};
use crate::protocol::Json;
use crate::wire::{Message, OutputWidgets, Request, Status, Trace};

/// How long an interrupted cell has to finish. Stop must end the turn within a second.
const GRACE_AFTER_STOP: Duration = Duration::from_millis(700);
const GRACE_AFTER_TIMEOUT: Duration = Duration::from_secs(5);
/// How much longer a stopped cell has while a backlog of its output is still coming in.
const GRACE_FOR_BACKLOG: Duration = Duration::from_secs(3);
/// How long IOPub may lag behind a reply before we ask the kernel to speak again.
const IOPUB_LAG: Duration = Duration::from_millis(100);
const SILENCE_BEFORE_CHECK: Duration = Duration::from_secs(2);

const DROPPED: &str =
    "The connection to the kernel dropped during the run, so some output may be missing.";
const FLOODED: &str = "Not all of the kernel's messages arrived, so some output may be missing.";
const RATE_LIMITED: &str = "The Jupyter server's IOPub rate limit dropped some of the output.";

/// A link, and what its messages have told us of the kernel.
pub struct Connection {
    pub link: Box<dyn Link>,
    pub is_starting: bool,
    pub kernel_session: String,
    pub is_ipython: bool,
    /// A request of ours that we gave up on, until it ends.
    abandoned: Option<String>,
    widgets: OutputWidgets,
    /// Why the last run's outputs may not be whole.
    pub gap: Option<&'static str>,
    /// A probe that has had its turn, and whose reply is yet to come.
    unanswered: Option<String>,
    /// Those of the last run's gauge.
    pub readings: [Option<String>; 2],
}

impl Connection {
    pub fn new(link: Box<dyn Link>, is_starting: bool) -> Self {
        let (kernel_session, widgets) = Default::default();
        Self {
            link,
            is_starting,
            kernel_session,
            is_ipython: false,
            abandoned: None,
            widgets,
            gap: None,
            unanswered: None,
            readings: Default::default(),
        }
    }

    pub fn is_stuck(&self) -> bool {
        self.abandoned.is_some()
    }

    /// Takes note of any message. Returns true if a widget captured it.
    pub async fn observe(&mut self, message: &Message, run: Option<&str>) -> Result<bool, String> {
        match message.status() {
            Some(Status::Restarting | Status::Dead) => return Err("the kernel died".into()),
            Some(Status::Starting) if !self.is_starting => {
                return Err("the kernel was restarted".into());
            }
            None if message.kind == "shutdown_reply" => {
                return Err("the kernel was shut down or restarted".into());
            }
            _ => {}
        }
        if self.abandoned.as_ref() == Some(&message.parent) {
            match message.kind.as_str() {
                "execute_input" => self.link.interrupt().await?,
                "execute_reply" => self.abandoned = None,
                _ => {}
            }
        }
        Ok(self.widgets.take(message, run))
    }

    /// `None` after `patience` of silence.
    async fn receive(&mut self, patience: Duration) -> Result<Option<Message>, String> {
        timeout(patience, self.link.receive()).await.ok().transpose()
    }

    /// Queues a harmless request behind whatever the kernel has to do, and gives its id.
    pub async fn probe(&mut self, gauge: Option<&str>) -> Result<String, String> {
        // To read the gauge is as harmless, and saves a request.
        let probe = match gauge.filter(|_| self.is_ipython) {
            Some(gauge) => Request::execute("", Trace::None, Some(gauge)),
            None => Request::kernel_info(),
        };
        self.link.send(&probe).await.map(|()| probe.id)
    }

    /// Waits for the turn of a probe, which may have been `sent` already. That also shows a kernel
    /// that has died unnoticed, before any code is sent to it.
    pub async fn wait_for_idle(
        &mut self,
        gauge: Option<&str>,
        mut sent: Option<String>,
    ) -> Result<(), String> {
        let (mut silences, mut is_quiet) = (0_u32, self.is_ipython);
        loop {
            self.readings = Default::default();
            let probe = match sent.take() {
                Some(id) => id,
                None => self.probe(gauge).await?,
            };
            let (mut has_begun, mut has_reply, mut has_idle) = (false, false, false);
            loop {
                // Behind a cell that has failed, IPython would abort what came before the probe's end.
                let has_had_turn = (has_reply && has_idle) || (has_begun && is_quiet);
                let message = match has_had_turn {
                    true => self.link.receive().now_or_never().transpose()?,
                    false if has_reply => self.receive(IOPUB_LAG).await?,
                    false => self.receive(SILENCE_BEFORE_CHECK).await?,
                };
                match message {
                    Some(message) if message.parent != probe => {
                        self.observe(&message, None).await?;
                        is_quiet = false;
                        // Another cell has got in since.
                        if has_begun && message.kind == "execute_input" {
                            break;
                        }
                    }
                    Some(message) => {
                        self.observe(&message, None).await?;
                        has_begun |= message.status().is_some();
                        has_idle |= message.status() == Some(Status::Idle);
                        if message.kind == "kernel_info_reply" {
                            let name = message.get::<String>(&["implementation"]);
                            self.is_ipython = name.as_deref() == Some("ipython");
                        }
                        if message.kind.ends_with("_reply") {
                            self.readings[0] = message.reading();
                            (has_reply, self.kernel_session) = (true, message.session);
                        }
                    }
                    None if has_had_turn => {
                        self.unanswered = (!has_reply).then_some(probe);
                        (self.is_starting, self.abandoned) = (false, None);
                        return Ok(());
                    }
                    // The subscription to IOPub was not up yet.
                    None if has_reply => break,
                    None => {
                        self.link.check().await?;
                        silences += 1;
                        // A kernel can overlook a request until the next one wakes it.
                        if silences.is_power_of_two() {
                            break;
                        }
                    }
                }
            }
        }
    }

    pub async fn execute(&mut self, run: &Run) -> Result<Ending, String> {
        if run.purpose == Purpose::Scratch && self.is_ipython {
            let code = format!("exec({}, {{}})", Json::of(&include_str!("scratch.py")).get());
            self.link.send(&Request::execute(&code, Trace::None, None)).await?;
        }
        let gauge = run.gauge.as_deref().filter(|_| self.is_ipython);
        let mut before = self.unanswered.take();
        if gauge.is_some() && before.is_none() && self.readings[0].is_none() {
            before = Some(self.probe(gauge).await?);
        }
        let trace = match run.purpose {
            Purpose::Cell | Purpose::Batch => Trace::History,
            Purpose::Scratch | Purpose::Inspection => Trace::Outputs,
        };
        let request = Request::execute(&run.code, trace, gauge);
        self.link.send(&request).await?;
        run.outputs.send_modify(|_| {});
        let ending = self.follow(&request.id, before, run).await?;
        if matches!(ending, Ending::Unstoppable | Ending::Queued) {
            self.abandoned = Some(request.id);
        }
        for update in self.widgets.finish() {
            self.link.send(&update).await?;
        }
        Ok(ending)
    }

    /// Returns the id of a request that the kernel answers once it has done with ours.
    async fn send_fence(&mut self) -> Result<String, String> {
        let fence = Request::kernel_info();
        self.link.send(&fence).await.map(|()| fence.id)
    }

    /// Collects outputs until the reply and the idle status have both come.
    async fn follow(
        &mut self,
        id: &str,
        before: Option<String>,
        run: &Run,
    ) -> Result<Ending, String> {
        let mut deadline = Instant::now() + run.timeout;
        let (mut cut_short, mut reply, mut fence) = (None, None::<String>, None::<String>);
        let (mut has_started, mut has_idle, mut is_interrupted) = (false, false, false);
        let (mut has_dropped, mut heard_at) = (false, Instant::now());
        let mut extensions = 0..GRACE_FOR_BACKLOG.as_millis() / IOPUB_LAG.as_millis();
        while reply.is_none() || !has_idle {
            // Only once our code has started is the interrupt sure to hit it and not the user's.
            if cut_short.is_some() && has_started && reply.is_none() && !has_idle && !is_interrupted
            {
                is_interrupted = true;
                self.link.interrupt().await?;
            }
            let message = tokio::select! {
                biased;
                () = run.stop.cancelled(), if cut_short != Some(Ending::Stopped) => {
                    (cut_short, deadline) = (Some(Ending::Stopped), Instant::now() + GRACE_AFTER_STOP);
                    continue;
                }
                () = sleep_until(deadline) => match (&cut_short, &reply) {
                    (None, _) => {
                        (cut_short, deadline) = (Some(Ending::TimedOut), Instant::now() + GRACE_AFTER_TIMEOUT);
                        continue;
                    }
                    _ if heard_at.elapsed() < IOPUB_LAG && extensions.next().is_some() => {
                        deadline = Instant::now() + IOPUB_LAG;
                        continue;
                    }
                    (Some(_), Some(_)) => {
                        self.gap = Some(FLOODED);
                        break;
                    }
                    (Some(_), None) => return Ok(if has_started { Ending::Unstoppable } else { Ending::Queued }),
                },
                message = self.link.receive() => match message {
                    Ok(message) => message,
                    Err(cause) => {
                        let mending = run.stop.run_until_cancelled(self.link.reconnect()).await;
                        mending.filter(|is_back| *is_back).ok_or(cause)?;
                        (has_dropped, self.gap) = (true, Some(DROPPED));
                        fence = Some(self.send_fence().await?);
                        continue;
                    }
                },
                // A flood can lose the idle status. That of a later request shows that all has come.
                () = sleep(IOPUB_LAG), if reply.is_some() && fence.is_none() => {
                    fence = Some(self.send_fence().await?);
                    continue;
                }
                () = sleep(SILENCE_BEFORE_CHECK) => {
                    self.link.check().await?;
                    fence = fence.filter(|_| reply.is_none());
                    if !has_started && fence.is_none() {
                        fence = Some(self.send_fence().await?);
                    }
                    continue;
                }
            };
            let is_captured = self.observe(&message, Some(id)).await?;
            if message.parent != id {
                if before.as_ref() == Some(&message.parent) && message.kind == "execute_reply" {
                    self.readings[0] = message.reading();
                }
                let is_fence = fence.as_ref() == Some(&message.parent);
                let is_later_run = has_started && message.kind == "execute_input";
                if !has_idle && (is_later_run || (is_fence && message.status().is_some())) {
                    (has_idle, self.gap) = (true, self.gap.or(Some(FLOODED)));
                }
                // The kernel has moved on, so our reply went while the connection was down.
                if has_dropped && is_fence && message.kind == "kernel_info_reply" && reply.is_none()
                {
                    return Ok(Ending::Unseen);
                }
                continue;
            }
            heard_at = Instant::now();
            if is_rate_limit_notice(&message) {
                self.gap = Some(RATE_LIMITED);
            }
            match message.status() {
                Some(status) => has_idle |= status == Status::Idle,
                None if is_captured => {}
                None => {
                    has_started = true;
                    run.outputs.send_modify(|outputs| outputs.reduce(&message));
                }
            }
            if message.kind == "execute_reply" {
                reply = Some(message.get(&["status"]).unwrap_or_default());
                (self.readings[1], self.kernel_session) = (message.reading(), message.session);
            }
        }
        Ok(match (cut_short.filter(|_| is_interrupted), reply.as_deref()) {
            (Some(ending), _) => ending,
            (None, Some("aborted" | "abort")) => Ending::Aborted,
            (None, Some("error")) => Ending::Raised,
            (None, _) => Ending::Ok,
        })
    }
}

/// Jupyter Server puts it in the cell's stderr, in words that name its setting.
fn is_rate_limit_notice(message: &Message) -> bool {
    message.kind == "stream" && message.content.get().contains("`--ServerApp.iopub_")
}
