//! A bounded record of a child's output.

use std::collections::VecDeque;

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::ChildStderr;

/// The start and the end of what a child writes.
pub struct Ends {
    head_bytes: usize,
    tail_bytes: usize,
    head: Vec<u8>,
    tail: VecDeque<u8>,
    dropped: usize,
}

impl Ends {
    pub fn new(bytes: usize) -> Self {
        Self {
            head_bytes: bytes,
            tail_bytes: bytes,
            head: Vec::new(),
            tail: VecDeque::new(),
            dropped: 0,
        }
    }

    /// Safe to cancel.
    pub async fn read(&mut self, mut pipe: impl AsyncRead + Unpin) {
        let mut buffer = vec![0; 8192];
        while let Ok(count @ 1..) = pipe.read(&mut buffer).await {
            let (head, tail) =
                buffer[..count].split_at(count.min(self.head_bytes - self.head.len()));
            self.head.extend(head);
            self.tail.extend(tail);
            self.dropped +=
                self.tail.drain(..self.tail.len().saturating_sub(self.tail_bytes)).len();
        }
    }

    pub fn into_text(mut self) -> String {
        if self.dropped > 0 && self.head_bytes > 0 {
            self.head.extend(format!("\n[… {} bytes were not kept …]\n", self.dropped).bytes());
        }
        self.head.extend(self.tail);
        String::from_utf8_lossy(&self.head).into_owned()
    }
}

/// The last that a child has written, once it has ended.
pub async fn tail(stderr: ChildStderr) -> String {
    let mut ends = Ends { head_bytes: 0, ..Ends::new(1500) };
    ends.read(stderr).await;
    ends.into_text()
}
