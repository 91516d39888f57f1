//! The tools that read and write text files.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};

use async_trait::async_trait;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;

use super::registry::Tool;
use super::undo::Change;
use super::{Access, Call, RESULT_BYTES, Result, ToolError, refuse};
use super::{images, render};
use crate::config::Secrets;
use crate::protocol::Diff;
use crate::workspace::{Entry, write_atomically};

/// Undo keeps both versions of a file, so one that is larger is left to code.
const EDITABLE_BYTES: u64 = 20 << 20;
const DEFAULT_LINES: usize = 200;
const LINE_BYTES: usize = 2000;

/// Read lines of a text file, or look at an image file.
#[derive(Deserialize, JsonSchema)]
pub struct ReadFile {
    path: String,
    /// The first line, from 1.
    offset: Option<usize>,
    /// Lines, by default 200.
    limit: Option<usize>,
}

#[async_trait]
impl Tool for ReadFile {
    fn access(&self) -> Access {
        Access::Read
    }

    fn title(&self) -> String {
        format!("Reading {}", self.path)
    }

    async fn run(&self, call: &mut Call<'_>) -> Result<String> {
        let entry = text_entry(call, &self.path)?;
        if image::ImageFormat::from_path(&entry.path).is_ok_and(|format| format.reading_enabled()) {
            let mut bytes = Vec::new();
            let file = File::open(&entry.real).map(|file| file.take(images::MAX_BYTES as u64 + 1));
            file.and_then(|mut file| file.read_to_end(&mut bytes)).map_err(failed(&entry))?;
            call.attach(&bytes).or_else(|why| refuse(format!("{} {why}.", entry.path)))?;
            call.step.title = format!("Looked at {}", entry.path);
            return Ok(format!("(the image {})", entry.path));
        }
        let (first, limit) =
            (self.offset.unwrap_or(1).max(1), self.limit.unwrap_or(DEFAULT_LINES).max(1));
        let text =
            tokio::task::block_in_place(|| page(&entry, first, limit, &call.services.secrets))
                .map_err(failed(&entry))?;
        call.step.title = format!("Read {}", entry.path);
        Ok(text)
    }
}

/// Holds one line at a time, however large the file is.
fn page(entry: &Entry, first: usize, limit: usize, secrets: &Secrets) -> io::Result<String> {
    let decoder = encoding_rs_io::DecodeReaderBytesBuilder::new()
        .strip_bom(true)
        .build(File::open(&entry.real)?);
    let mut reader = BufReader::new(decoder);
    if reader.fill_buf()?.contains(&0) {
        return Err(io::Error::other("it is not a text file, so load it with code in a cell"));
    }
    let mut number = 1;
    while number < first && reader.skip_until(b'\n')? > 0 {
        number += 1;
    }
    let mut text = String::new();
    while !reader.fill_buf()?.is_empty() {
        if number - first == limit || text.len() + LINE_BYTES + 200 > RESULT_BYTES {
            let size = entry.real.metadata()?.len();
            return Ok(format!(
                "{text}[The file has {size} bytes and goes on; continue with offset={number}.]"
            ));
        }
        let mut line = Vec::new();
        // Reading past the cut lets a secret that crosses it be masked.
        (&mut reader).take(4 * LINE_BYTES as u64).read_until(b'\n', &mut line)?;
        if !line.ends_with(b"\n") {
            reader.skip_until(b'\n')?;
        }
        let line = String::from_utf8_lossy(&line);
        let line = secrets.mask(line.trim_end_matches(['\r', '\n']));
        let is_cut = line.len() > LINE_BYTES;
        text += &line[..line.floor_char_boundary(LINE_BYTES)];
        text += if is_cut { " [… the line goes on]\n" } else { "\n" };
        number += 1;
    }
    Ok(if text.is_empty() { format!("({} has {} lines.)", entry.path, number - 1) } else { text })
}

/// Create or replace a text file.
#[derive(Deserialize, JsonSchema)]
pub struct WriteFile {
    path: String,
    content: String,
}

#[async_trait]
impl Tool for WriteFile {
    fn access(&self) -> Access {
        Access::Edit
    }

    fn preview_file(&self, call: &mut Call<'_>) -> Option<(String, Diff)> {
        let secrets = &call.services.secrets;
        preview(call, &self.path, |before| {
            Ok(secrets.restore(&self.content, before.unwrap_or_default()))
        })
    }

    fn title(&self) -> String {
        format!("Writing {}", self.path)
    }

    async fn run(&self, call: &mut Call<'_>) -> Result<String> {
        let entry = text_entry(call, &self.path)?;
        let secrets = &call.services.secrets;
        change(call, &entry, |before| {
            Ok(secrets.restore(&self.content, before.unwrap_or_default()))
        })?;
        call.step.title = format!("Wrote {}", entry.path);
        Ok(format!("Wrote {} lines to {}.", self.content.lines().count(), entry.path))
    }
}

/// Replace exact text in a text file.
#[derive(Deserialize, JsonSchema)]
pub struct EditFile {
    path: String,
    old_text: String,
    new_text: String,
    replace_all: Option<bool>,
}

#[async_trait]
impl Tool for EditFile {
    fn access(&self) -> Access {
        Access::Edit
    }

    fn preview_file(&self, call: &mut Call<'_>) -> Option<(String, Diff)> {
        let secrets = &call.services.secrets;
        preview(call, &self.path, |before| Ok(self.apply(before, secrets)?.0))
    }

    fn title(&self) -> String {
        format!("Editing {}", self.path)
    }

    async fn run(&self, call: &mut Call<'_>) -> Result<String> {
        let (entry, mut count) = (text_entry(call, &self.path)?, 0);
        let (path, secrets) = (&entry.path, &call.services.secrets);
        change(call, &entry, |before| {
            let after;
            (after, count) = self.apply(before, secrets)?;
            Ok(after)
        })?;
        call.step.title = format!("Edited {path}");
        Ok(format!("Made {} in {path}.", super::count(count as u64, "replacement")))
    }
}

impl EditFile {
    /// The new text, and the number of replacements.
    fn apply(&self, before: Option<&str>, secrets: &Secrets) -> Result<(String, usize)> {
        let path = &self.path;
        let Some(before) = before else { return refuse(missing(path)) };
        // The model reads and writes "\n", whatever the file has.
        let newline = if before.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) {
            "\r\n"
        } else {
            "\n"
        };
        let [old, new] = [&self.old_text, &self.new_text]
            .map(|text| secrets.restore(text, before).replace("\r\n", "\n").replace('\n', newline));
        match if old.is_empty() { 0 } else { before.matches(&old).count() } {
            0 => refuse(format!(
                "old_text is not in {path}. Read the file, and copy the text exactly."
            )),
            count @ 2.. if self.replace_all != Some(true) => refuse(format!(
                "old_text occurs {count} times in {path}. Include more of the text around it, or set replace_all."
            )),
            count => Ok((before.replace(&old, &new), count)),
        }
    }
}

fn preview(
    call: &mut Call,
    path: &str,
    new: impl FnOnce(Option<&str>) -> Result<String>,
) -> Option<(String, Diff)> {
    let entry = text_entry(call, path).ok()?;
    let (before, _) = rewrite(&entry, |same| Ok(same.map(str::to_owned))).ok()?;
    let diff = render::diff(before.as_deref().unwrap_or_default(), &new(before.as_deref()).ok()?);
    Some((format!("Write {}", entry.path), diff))
}

fn missing(path: &str) -> String {
    format!("{path} does not exist. Look for it with list_files.")
}

fn text_entry(call: &mut Call, given: &str) -> Result<Entry> {
    let entry = call.services.files.resolve(given)?;
    if entry.is_notebook() {
        return refuse(format!(
            "{} is a notebook, which the file tools leave alone. Use the notebook tools, such as get_notebook_state and modify_cell.",
            entry.path
        ));
    }
    if entry.real.metadata().is_ok_and(|found| !found.is_file()) {
        return refuse(format!("{given:?} is not a file. For a folder, use list_files."));
    }
    call.step.path = Some(entry.path.clone());
    Ok(entry)
}

fn change(
    call: &mut Call,
    entry: &Entry,
    new: impl FnOnce(Option<&str>) -> Result<String>,
) -> Result<()> {
    let (before, after) = rewrite(entry, |before| new(before).map(Some))?;
    let after = after.unwrap_or_default();
    call.step.diff = Some(render::diff(before.as_deref().unwrap_or_default(), &after));
    call.keep_for_undo(&entry.path, &Change::File { before, after });
    Ok(())
}

/// Turns a file's text into another, where `None` is no file, and returns both.
pub(super) fn rewrite(
    entry: &Entry,
    new: impl FnOnce(Option<&str>) -> Result<Option<String>>,
) -> Result<(Option<String>, Option<String>)> {
    static WRITING: Mutex<()> = Mutex::new(());
    tokio::task::block_in_place(|| {
        let _one_at_a_time = WRITING.lock();
        if entry.real.metadata().is_ok_and(|found| found.len() > EDITABLE_BYTES) {
            return refuse(format!(
                "{} is over {} MB. Change it with code in a cell.",
                entry.path,
                EDITABLE_BYTES >> 20
            ));
        }
        let before = match std::fs::read_to_string(&entry.real) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            text => Some(text.map_err(failed(entry))?),
        };
        let after = new(before.as_deref())?;
        match &after {
            _ if after == before => Ok(()),
            Some(text) => {
                write_atomically(&entry.real, |out| out.write_all(text.as_bytes()), || true)
                    .map(drop)
            }
            None => std::fs::remove_file(&entry.real),
        }
        .map_err(failed(entry))?;
        Ok((before, after))
    })
}

pub(super) fn failed(entry: &Entry) -> impl Fn(io::Error) -> ToolError {
    |error| {
        let path = &entry.path;
        ToolError::Refused(match error.kind() {
            ErrorKind::NotFound => missing(path),
            ErrorKind::InvalidData => format!(
                "{path} is not UTF-8 text, so it was left as it is. Change it with code in a cell."
            ),
            ErrorKind::Other | ErrorKind::FileTooLarge => format!("{path}: {error}."),
            _ => format!(
                "{path}: {error}. Check the path, its permissions and the free space on its disk."
            ),
        })
    }
}
