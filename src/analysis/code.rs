//! A cell's source as a syntax tree.

use std::sync::LazyLock;

use regex::Regex;
use ruff_python_ast::{Mod, Stmt};
use ruff_python_parser::{Mode, ParseOptions};

use super::libraries::Words;

/// A longer cell is taken to use and change everything.
const MAX_BYTES: usize = 1 << 20;
/// A tree can be as deep as its text is long, and is built and freed by recursion.
const STACK_PER_BYTE: usize = 600;

/// Cell magics whose body is Python.
static WRAPPERS: Words = Words::new("time timeit prun capture debug memit snakeviz pyinstrument");
/// What IPython takes for a magic without its `%`, in a cell of one line.
static AUTOMAGICS: Words =
    Words::new("cat cd conda env load_ext ls matplotlib mkdir pip pwd run time timeit who whos");

pub struct Code {
    /// What the tree's ranges refer to.
    pub text: String,
    /// The first line, without its `%%`.
    pub cell_magic: Option<String>,
    /// `None` if it is not Python.
    pub body: Option<Vec<Stmt>>,
}

impl Code {
    pub fn parse(source: &str) -> Self {
        let source = source.trim_start_matches('\u{feff}');
        let (cell_magic, text) = match source.trim_start().strip_prefix("%%") {
            Some(rest) => {
                let (line, text) = rest.split_once('\n').unwrap_or((rest, ""));
                (Some(line.trim().to_owned()), text)
            }
            None => (None, source),
        };
        if !is_python(cell_magic.as_deref()) || text.len() > MAX_BYTES {
            return Self { text: text.into(), cell_magic, body: None };
        }
        let text = as_python(text);
        let parse = || ruff_python_parser::parse(&text, ParseOptions::from(Mode::Ipython)).ok();
        let body = with_stack_for(&text, parse).and_then(|parsed| match parsed.into_syntax() {
            Mod::Module(module) => Some(module.body.into_iter().collect()),
            Mod::Expression(_) => None,
        });
        Self { text, cell_magic, body }
    }

    /// Whether we cannot tell what it does.
    pub fn is_unreadable(&self) -> bool {
        self.body.is_none() && is_python(self.cell_magic.as_deref())
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        with_stack_for(&self.text, || drop(self.body.take()));
    }
}

fn is_python(cell_magic: Option<&str>) -> bool {
    cell_magic.is_none_or(|line| WRAPPERS.has(first_word(line)))
}

fn with_stack_for<T>(text: &str, work: impl FnOnce() -> T) -> T {
    let bytes = text.len() * STACK_PER_BYTE;
    stacker::maybe_grow(bytes, bytes, work)
}

pub fn first_word(line: &str) -> &str {
    line.split_whitespace().next().unwrap_or_default()
}

/// Does what IPython does before it parses, and lays bare the statements that magics time.
fn as_python(text: &str) -> String {
    static TIMER: LazyLock<Regex> = LazyLock::new(|| {
        let options = r"(?:-[nrpls] *\w+ +|-\w+ +)*";
        Regex::new(&format!(r"(?m)^([ \t]*(?:[\w, ]+= *)?)%(?:time|timeit|prun|memit) +{options}"))
            .expect("the pattern is valid")
    });
    let first = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let indent = &first[..first.len() - first.trim_start().len()];
    let lines = text.split_inclusive('\n').map(|line| line.strip_prefix(indent).unwrap_or(line));
    let mut text = String::from_iter(lines);
    let mut words = text.split_whitespace();
    if words.next().is_some_and(|word| AUTOMAGICS.has(word))
        && words.next().is_none_or(|word| !word.contains('=') && !word.starts_with(['(', '*', '+']))
        && !text.trim().contains('\n')
        && (text.trim().contains(' ') || matches!(text.trim(), "ls" | "pwd" | "whos"))
    {
        text = format!("%{}", text.trim());
    }
    if text.contains('%') { TIMER.replace_all(&text, "$1").into_owned() } else { text }
}
