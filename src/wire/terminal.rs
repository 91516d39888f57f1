use std::collections::VecDeque;

/// Past this size a stream keeps only its two ends.
pub const MAX_BYTES: usize = 16 << 20;
const KEPT_AT_EACH_END: usize = 1 << 20;
const END_BYTES: usize = 32 << 10;

/// A control character other than newline and tab, or a mark that reorders text.
pub fn drives_terminal(character: char) -> bool {
    match character {
        '\n' | '\t' => false,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}' => true,
        _ => character.is_control(),
    }
}

/// Drops ANSI codes.
pub fn without_escapes(text: String) -> String {
    if !text.contains('\x1b') {
        return text;
    }
    // The stripper would take tabs too.
    Vec::from_iter(text.split('\t').map(strip_ansi_escapes::strip_str)).join("\t")
}

/// The text of a stream as JupyterLab shows it: a carriage return rewinds to the start of the
/// line, and a backspace erases.
#[derive(Clone, Debug, Default)]
pub struct Terminal {
    /// The start of an overlong stream.
    head: String,
    dropped_bytes: usize,
    before_cursor: String,
    /// The rest of the current line, which new text overwrites.
    after_cursor: VecDeque<char>,
}

impl Terminal {
    pub fn write(&mut self, text: &str) {
        let is_plain = self.after_cursor.is_empty()
            && memchr::memchr2(b'\r', b'\x08', text.as_bytes()).is_none();
        let (plain, text) = if is_plain { (text, "") } else { ("", text) };
        self.before_cursor.push_str(plain);
        for character in text.chars() {
            match character {
                '\r' => {
                    let line = self.before_cursor.rfind('\n').map_or(0, |newline| newline + 1);
                    self.before_cursor
                        .drain(line..)
                        .rev()
                        .for_each(|c| self.after_cursor.push_front(c));
                }
                '\n' => self.before_cursor.extend(self.after_cursor.drain(..).chain(['\n'])),
                '\x08' if self.before_cursor.ends_with('\n') => {}
                '\x08' => drop(self.before_cursor.pop()),
                _ => {
                    self.after_cursor.pop_front();
                    self.before_cursor.push(character);
                }
            }
        }
        if self.bytes() > if self.head.is_empty() { MAX_BYTES } else { 3 * KEPT_AT_EACH_END } {
            self.drop_the_middle();
        }
    }

    pub fn bytes(&self) -> usize {
        self.head.len() + self.before_cursor.len() + self.after_cursor.len()
    }

    pub fn text(&self) -> String {
        let mut text = match self.dropped_bytes {
            0 => String::new(),
            bytes => format!("{}\n[{bytes} bytes of output were dropped here]\n", self.head),
        };
        text.push_str(&self.before_cursor);
        text.extend(&self.after_cursor);
        text
    }

    pub fn end(&self) -> String {
        let text = &self.before_cursor;
        if text.len() <= END_BYTES {
            return self.text();
        }
        let end = &text[text.ceil_char_boundary(text.len() - END_BYTES)..];
        let lines = end.split_once('\n').map(|(_, lines)| lines).filter(|lines| !lines.is_empty());
        let rest = String::from_iter(self.after_cursor.iter().take(END_BYTES));
        format!("[Earlier lines appear when the cell ends.]\n{}{rest}", lines.unwrap_or(end))
    }

    fn drop_the_middle(&mut self) {
        let text = &mut self.before_cursor;
        text.extend(self.after_cursor.drain(..));
        if self.head.is_empty() {
            self.head = text.drain(..text.floor_char_boundary(KEPT_AT_EACH_END)).collect();
        }
        let excess = text.floor_char_boundary(text.len().saturating_sub(KEPT_AT_EACH_END));
        text.drain(..excess);
        self.dropped_bytes += excess;
    }
}
