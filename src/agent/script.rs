//! A Python script that calls the tool stubs, as an agent with one turn that lasts until it exits.

use async_trait::async_trait;
use futures::stream::{FuturesUnordered, StreamExt};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use super::stubs::{Calls, StubCall};
use super::{Agent, Turn};
use crate::protocol::{Failure, Health, Pause, decode};

/// Takes calls from stdin and answers on stdout.
pub struct Script;

#[async_trait]
impl Agent for Script {
    async fn health(&self) -> Health {
        Health::ready("script", "serves a Python script")
    }

    async fn run(&self, turn: &Turn<'_>) -> Result<Option<Pause>, Failure> {
        let calls = Calls::new(turn)?;
        let (mut lines, mut answers) =
            (BufReader::new(tokio::io::stdin()).lines(), tokio::io::stdout());
        let (mut running, mut has_left) = (FuturesUnordered::new(), false);
        loop {
            tokio::select! {
                line = lines.next_line(), if !has_left => match line {
                    Ok(Some(line)) => running.extend(decode::<StubCall>(&line).map(|stub| calls.run(stub))),
                    _ => has_left = true,
                },
                Some(answer) = running.next() => {
                    has_left |= answers.write_all(format!("{}\n", answer?).as_bytes()).await.and(answers.flush().await).is_err();
                }
                () = turn.stop.cancelled(), if !has_left => has_left = true,
                else => return Ok(None),
            }
            if has_left && !running.is_empty() {
                turn.stop.cancel();
            }
        }
    }
}
