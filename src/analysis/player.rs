//! Plays one cell on the model of a kernel, and notes whose writes it reads.

use std::hash::BuildHasher;

use ruff_python_ast::{Expr, Stmt};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::code::Code;
use super::libraries::{self, ANYTHING, DISPLAY, STAR_IMPORTS};
use super::state::{Extent, Link, Relation, Scope, Stamp, State, Value, Write};

/// A write of another cell or run that this one has read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Read<'a> {
    pub name: &'a str,
    pub write: Write<'a>,
    /// `name` is no variable, but one of the kernel's surroundings.
    pub is_surrounding: bool,
}

#[derive(Default)]
pub struct Trace<'a> {
    pub reads: Vec<Read<'a>>,
    /// The variables that it defines or may change.
    pub written: Vec<&'a str>,
    /// The authors of the objects that it gives a second name.
    pub renames: Vec<usize>,
    /// It may give other values each time, from chance, the clock or the network.
    pub is_volatile: bool,
    /// It calls a function of the notebook that joins frames.
    pub calls_a_join: bool,
}

/// Whose play it is.
#[derive(Clone, Copy)]
pub struct Author {
    pub index: usize,
    pub stamp: u64,
    /// It raised, so any of its writes may not have happened.
    pub has_failed: bool,
}

/// A binding as it was before a branch replaced it.
pub(super) struct Replaced<'a> {
    pub name: &'a str,
    pub is_local: bool,
    pub old: Option<Value<'a>>,
}

/// The function that is being played, if any.
#[derive(Default)]
pub(super) struct Frame<'a> {
    pub locals: Scope<'a>,
    pub is_function: bool,
    pub globals: Vec<&'a str>,
    pub result: Value<'a>,
}

pub(super) struct Player<'a, 's> {
    pub state: &'s mut State<'a>,
    pub trace: Trace<'a>,
    pub author: Author,
    pub frame: Frame<'a>,
    pub replaced: Vec<Replaced<'a>>,
    /// What each function has returned for these objects as arguments.
    pub calls: FxHashMap<usize, Vec<(Vec<usize>, Value<'a>)>>,
    /// The addresses of the classes whose methods have been played for what they read.
    pub read_classes: FxHashSet<usize>,
    /// The cell's own statement that is being played, until it has read a variable.
    pub literal: Option<&'a str>,
    /// In code that may not run.
    pub is_conditional: bool,
    /// In code that is played only for what it could read.
    pub only_reads: bool,
    noted: FxHashSet<(&'a str, Stamp, Option<&'a str>, bool)>,
}

pub fn play<'a>(state: &mut State<'a>, code: &'a Code, author: Author) -> Trace<'a> {
    let mut player = Player::new(state, author);
    if let Some(line) = &code.cell_magic {
        player.cell_magic(line, &code.text);
    }
    // Code that neither we nor the kernel can parse has done nothing.
    if code.is_unreadable() && !author.has_failed {
        player.do_anything();
    }
    let body = code.body.as_deref().unwrap_or_default();
    for (index, statement) in body.iter().enumerate() {
        player.literal = Some(&code.text[ruff_text_size::Ranged::range(statement)]);
        match statement {
            Stmt::Expr(last) if index + 1 == body.len() => player.show(&last.value),
            _ => player.statement(statement),
        }
    }
    player.trace.written.sort_unstable();
    player.trace.written.dedup();
    player.trace
}

/// What a cell below all others would read of these variables.
pub fn read_at_end<'a>(state: &mut State<'a>, names: &[&'a str]) -> Vec<Read<'a>> {
    let mut player = Player::new(state, Author { index: usize::MAX, stamp: 0, has_failed: false });
    names.iter().for_each(|name| drop(player.read_global(name, Extent::Whole)));
    player.trace.reads
}

pub(super) fn text_stamp(text: impl std::hash::Hash) -> Stamp {
    Stamp::Text(FxBuildHasher.hash_one(text))
}

impl<'a, 's> Player<'a, 's> {
    fn new(state: &'s mut State<'a>, author: Author) -> Self {
        Self {
            state,
            author,
            trace: Trace::default(),
            frame: Frame::default(),
            replaced: Vec::new(),
            calls: FxHashMap::default(),
            read_classes: FxHashSet::default(),
            literal: None,
            is_conditional: false,
            only_reads: false,
            noted: FxHashSet::default(),
        }
    }

    fn show(&mut self, last: &'a Expr) {
        self.discard(last);
        self.read_surrounding(DISPLAY, Extent::Whole);
        self.define("_", Value::default(), self.stamp());
    }

    pub fn stamp(&self) -> Stamp {
        Stamp::Run(self.author.stamp)
    }

    pub fn read(&mut self, name: &'a str, extent: Extent<'a>) -> Value<'a> {
        let value = match self.frame.locals.get(name) {
            Some(local) => local.clone(),
            None => self.read_global(name, extent).unwrap_or_else(|| self.unbound(name)),
        };
        match value.path.first() {
            Some(library) => self.read_surrounding(libraries::settings_of(library), Extent::Whole),
            None => self.literal = None,
        }
        self.read_methods(&value);
        if value.is_consumed {
            self.change(&value, None, Change::Sure);
        }
        value
    }

    pub fn read_global(&mut self, name: &'a str, extent: Extent<'a>) -> Option<Value<'a>> {
        let value = self.state.names.get(name)?.clone();
        self.read_surrounding(ANYTHING, Extent::Whole);
        for link in &value.links {
            let extent = match link.relation {
                Relation::Is => extent,
                Relation::Inside | Relation::Holds => link.part.map_or(Extent::Whole, Extent::Part),
            };
            self.note(name, link.object, extent, Some(link.is_sure));
        }
        Some(value)
    }

    fn unbound(&mut self, name: &'a str) -> Value<'a> {
        let is_built_in = libraries::BUILT_INS.has(name);
        if libraries::is_output_history(name) {
            self.read_everything();
        } else if !is_built_in {
            self.read_surrounding(ANYTHING, Extent::Whole);
            self.read_surrounding(STAR_IMPORTS, Extent::Whole);
        }
        let library = if is_built_in { "builtins" } else { STAR_IMPORTS };
        Value { path: vec![library, name], ..Value::default() }
    }

    pub fn read_everything(&mut self) {
        let mut names =
            Vec::from_iter(self.state.names.keys().copied().filter(|name| *name != "_"));
        names.sort_unstable();
        names.iter().for_each(|name| drop(self.read_global(name, Extent::Whole)));
    }

    pub fn do_anything(&mut self) {
        self.read_everything();
        self.write_surrounding(ANYTHING, None);
    }

    pub fn read_surrounding(&mut self, name: &'a str, extent: Extent<'a>) {
        if let Some(object) = self.state.surroundings.get(name) {
            self.note(name, *object, extent, None);
        }
    }

    /// `is_sure` is that of a variable's link, or `None` for a surrounding.
    fn note(&mut self, name: &'a str, object: usize, extent: Extent<'a>, is_sure: Option<bool>) {
        for mut write in self.state.objects[object].visible(extent) {
            write.is_telling &= is_sure == Some(true);
            if write.author != self.author.index
                && self.noted.insert((name, write.stamp, write.part, write.is_telling))
            {
                self.trace.reads.push(Read { name, write, is_surrounding: is_sure.is_none() });
            }
        }
    }

    pub fn bind(&mut self, name: &'a str, value: Value<'a>) {
        self.bind_as(name, value, self.stamp());
    }

    pub fn bind_as(&mut self, name: &'a str, value: Value<'a>, stamp: Stamp) {
        if self.frame.is_function && !self.frame.globals.contains(&name) {
            self.bind_local(name, value);
        } else {
            self.define(name, value, stamp);
        }
    }

    pub fn bind_local(&mut self, name: &'a str, value: Value<'a>) {
        let old = self.frame.locals.insert(name, value);
        self.replaced.push(Replaced { name, is_local: true, old });
    }

    pub fn define(&mut self, name: &'a str, mut value: Value<'a>, stamp: Stamp) {
        if self.only_reads {
            return;
        }
        self.trace.written.extend(Some(name).filter(|name| *name != "_"));
        let own = self.make(name, value.is_immutable || !value.path.is_empty(), stamp);
        let same = value.links.iter().filter(|link| link.relation == Relation::Is);
        let same =
            same.map(|link| &self.state.objects[link.object]).filter(|same| !same.is_immutable);
        self.trace.renames.extend(same.filter_map(|same| Some(same.writes.first()?.author)));
        // Whether a slice or a member is a copy depends on its type.
        let shared = std::mem::replace(&mut value.links, vec![own]).into_iter();
        let shared = shared.filter(|link| !self.state.objects[link.object].is_immutable);
        let shared = shared
            .map(|link| Link { is_sure: link.is_sure && link.relation == Relation::Is, ..link });
        value.include(Value { links: shared.collect(), ..Value::default() });
        if self.author.has_failed {
            value = value.doubted();
            value.include(self.state.names.get(name).cloned().unwrap_or_default());
        }
        let old = self.state.names.insert(name, value);
        self.replaced.push(Replaced { name, is_local: false, old });
    }

    /// Changes in place a value that has just been read.
    pub fn change(&mut self, value: &Value<'a>, part: Option<&'a str>, how: Change) {
        for link in &value.links {
            let (is_sure, part) = match link.relation {
                Relation::Holds if matches!(how, Change::Sure | Change::Slight) => continue,
                Relation::Is => (link.is_sure, part),
                Relation::Inside => (link.is_sure, link.part),
                Relation::Holds => (false, link.part),
            };
            let is_sure =
                is_sure && matches!(how, Change::Sure | Change::Whole) && !self.is_conditional;
            let object = &self.state.objects[link.object];
            if !object.is_immutable && !self.only_reads {
                self.trace.written.push(object.name);
                let (is_telling, may_add_up) =
                    (how == Change::Sure, matches!(how, Change::Sure | Change::Unknown));
                self.write(
                    link.object,
                    Write { part, is_sure, is_telling, may_add_up, ..self.faint_write() },
                );
            }
        }
    }

    pub fn write_surrounding(&mut self, name: &'a str, part: Option<&'a str>) {
        let object = self.state.surrounding(name);
        self.write(object, Write { part, is_sure: part.is_some(), ..self.faint_write() });
    }

    /// A setting replaces an earlier one that is written the same way up to its value.
    pub fn set(&mut self, settings: &'a str) {
        let Some(text) = self.literal else { return self.write_surrounding(settings, None) };
        let key = text.split_once([',', '=']).or(text.split_once(['(', ' ']));
        let (object, part) =
            (self.state.surrounding(settings), Some(key.map_or(text, |(key, _)| key)));
        self.write(
            object,
            Write { stamp: text_stamp(text), part, is_sure: true, ..self.faint_write() },
        );
    }

    /// A new object, which this cell has written.
    pub fn make(&mut self, name: &'a str, is_immutable: bool, stamp: Stamp) -> Link<'a> {
        let object = self.state.add(name, is_immutable);
        let write = Write { stamp, is_sure: true, is_telling: true, ..self.faint_write() };
        self.state.objects[object].writes.push(write);
        Link { object, relation: Relation::Is, part: None, is_sure: true }
    }

    fn faint_write(&self) -> Write<'a> {
        let (author, stamp) = (self.author.index, self.stamp());
        Write { author, stamp, part: None, is_sure: false, is_telling: false, may_add_up: false }
    }

    fn write(&mut self, object: usize, mut write: Write<'a>) {
        write.is_sure &= !self.author.has_failed;
        write.is_telling &= !self.author.has_failed;
        let writes = &mut self.state.objects[object].writes;
        if !self.only_reads && writes.last() != Some(&write) {
            writes.push(write);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Change {
    Sure,
    /// To do it twice may be no different from doing it once.
    Slight,
    /// It sets the object, and all in it, anew.
    Whole,
    /// Code that we cannot see may change it, or anything in it.
    Unknown,
}
