//! Says how a cell has changed the frames and arrays that it touched.

use std::collections::HashMap;

use serde::Deserialize;

use super::render::{count, grouped, preview};
use crate::analysis::Join;
use crate::document::digest;
use crate::protocol::{Json, Receipt, decode};

/// So many variables are measured, and so many get a line.
const WATCHED: usize = 40;
const SHOWN: usize = 6;
const NAMED_COLUMNS: usize = 3;

#[derive(Clone, Default)]
pub struct Watch {
    pub written: Vec<String>,
    pub joins: Vec<Join>,
}

/// What `receipts.py` finds of one variable. Only a frame has columns.
#[derive(Deserialize, PartialEq)]
struct Facts {
    is_array: bool,
    shape: Vec<u64>,
    columns: Vec<String>,
    dtypes: Vec<String>,
    /// For each dtype, unless it would take long to count them.
    nulls: Option<Vec<u64>>,
}

impl Watch {
    /// Python to evaluate before and after the cell.
    pub fn expression(&self) -> Option<String> {
        let left_sides = self.joins.iter().map(|join| &join.left);
        let names = Vec::from_iter(left_sides.chain(self.written.iter().take(WATCHED)));
        let (script, names) = (include_str!("receipts.py"), Json::of(&names));
        // Compiling it takes longer than measuring, so the kernel keeps it, out of the user's sight.
        let own = format!(
            "__import__('sys').__dict__.setdefault('_langstage_{:x}', {{}})",
            digest(script)
        );
        let (script, names) = (Json::of(&script), names.get());
        let load = format!("'measure' in own or exec({}, own)", script.get());
        let call = format!("(lambda own: [{load}, own['measure'](globals(), {names})][1])({own})");
        (!self.written.is_empty()).then_some(call)
    }

    /// Takes the `repr` of the expression's two values.
    pub fn receipts(&self, [before, after]: &[Option<String>; 2]) -> Vec<Receipt> {
        let facts = |repr: &Option<String>| -> Option<HashMap<String, Facts>> {
            decode(str::from_utf8(&hex::decode(repr.as_ref()?.trim_matches('\'')).ok()?).ok()?)
        };
        let Some((before, after)) = facts(before).zip(facts(after)) else { return Vec::new() };
        let receipts = self.written.iter().filter_map(|name| {
            let now = after.get(name)?;
            let old = before.get(name).filter(|old| old.is_like(now));
            let mut changes = old.map_or_else(|| now.description(), |old| now.changes_since(old));
            let join = self.joins.iter().find(|join| join.result == *name).and_then(|join| {
                let left =
                    if join.is_left_new { &after } else { &before }.get(&join.left)?.shape[0];
                (now.shape[0] > left && left > 0).then_some((&join.left, left))
            });
            changes.extend(join.map(|(left, rows)| {
                format!(
                    "the join multiplied rows, from {} in {left} to {}, so check for repeated keys",
                    grouped(rows),
                    grouped(now.shape[0])
                )
            }));
            let text = format!("{name}: {}", changes.join("; "));
            (!changes.is_empty()).then_some(Receipt { text, stands_out: join.is_some() })
        });
        let mut receipts = Vec::from_iter(receipts);
        receipts.sort_by_key(|receipt| !receipt.stands_out);
        receipts.truncate(SHOWN);
        receipts
    }
}

impl Facts {
    fn is_like(&self, other: &Self) -> bool {
        self.is_array == other.is_array && (self.is_array || self.shape.len() == other.shape.len())
    }

    fn dimensions(&self) -> String {
        Vec::from_iter(self.shape.iter().copied().map(grouped)).join(" × ")
    }

    fn description(&self) -> Vec<String> {
        let size = match self.shape[..] {
            _ if self.is_array => format!("{} {}", self.dimensions(), self.dtypes.concat()),
            [rows, columns] => format!("{}, {}", count(rows, "row"), count(columns, "column")),
            _ => count(self.shape[0], "row"),
        };
        let nulls = self.nulls.iter().flatten().sum();
        [size].into_iter().chain((nulls > 0).then(|| count(nulls, "null"))).collect()
    }

    fn changes_since(&self, old: &Self) -> Vec<String> {
        let mut changes = Vec::new();
        if self.is_array && self.shape != old.shape {
            changes.push(format!("shape {} → {}", old.dimensions(), self.dimensions()));
        } else if self.shape[0] != old.shape[0] {
            changes.push(format!("{} → {}", grouped(old.shape[0]), count(self.shape[0], "row")));
        }
        changes.extend(self.column_changes(old));
        let old_places =
            Vec::from_iter((0..self.dtypes.len()).map(|place| self.place_in(old, place)));
        let retyped = old_places.iter().enumerate().filter_map(|(place, old_place)| {
            let (was, is) = (&old.dtypes[(*old_place)?], &self.dtypes[place]);
            let name = self.columns.get(place).map(|name| format!("{} ", short(name)));
            (was != is)
                .then(|| format!("{}{} → {}", name.unwrap_or_default(), short(was), short(is)))
        });
        changes.extend(retyped.take(NAMED_COLUMNS));
        if let Some((nulls, old_nulls)) = self.nulls.as_ref().zip(old.nulls.as_ref()) {
            let had = old_places.iter().map(|place| place.map_or(0, |place| old_nulls[place]));
            let pairs = Vec::from_iter(nulls.iter().copied().zip(had));
            changes.extend(
                self.null_change(
                    "new null",
                    pairs.iter().map(|(has, had)| has.saturating_sub(*had)),
                ),
            );
            changes.extend(self.null_change(
                "fewer null",
                pairs.iter().map(|(has, had)| had.saturating_sub(*has)),
            ));
        }
        changes
    }

    /// A column is found by its name, or by its place if it looks renamed.
    fn place_in(&self, old: &Self, place: usize) -> Option<usize> {
        let name = self.columns.get(place);
        let is_renamed = || {
            let is_gone = old.columns.get(place).is_some_and(|old| !self.columns.contains(old));
            is_gone && self.columns.len() == old.columns.len()
        };
        let found = old.columns.iter().position(|old| Some(old) == name);
        let is_same = name == old.columns.get(place) || (found.is_none() && is_renamed());
        if is_same { Some(place) } else { found }.filter(|place| *place < old.dtypes.len())
    }

    fn null_change(
        &self,
        kind: &str,
        by_column: impl Iterator<Item = u64> + Clone,
    ) -> Option<String> {
        let changed = by_column.clone().zip(&self.columns).filter(|(number, _)| *number > 0);
        let (total, names) =
            (by_column.sum(), Vec::from_iter(changed.map(|(_, name)| short(name))));
        (total > 0).then(|| count(total, kind) + &listed(&names))
    }

    fn column_changes(&self, old: &Self) -> Vec<String> {
        let ([_, width], [_, old_width], false) = (&self.shape[..], &old.shape[..], self.is_array)
        else {
            return Vec::new();
        };
        let change = |sign: char, has: &Self, lacks: &Self, by_width: u64| {
            let are_named = !has.columns.is_empty() && !lacks.columns.is_empty();
            let names =
                has.columns.iter().filter(|name| are_named && !lacks.columns.contains(name));
            let names = Vec::from_iter(names.map(|name| short(name)));
            let number = by_width.max(names.len() as u64);
            (number > 0).then(|| format!("{sign}{}{}", count(number, "column"), listed(&names)))
        };
        let added = change('+', self, old, width.saturating_sub(*old_width));
        added.into_iter().chain(change('−', old, self, old_width.saturating_sub(*width))).collect()
    }
}

/// Nothing if there are many.
fn listed(names: &[String]) -> String {
    let is_short = (1..=NAMED_COLUMNS).contains(&names.len());
    if is_short { format!(" ({})", names.join(", ")) } else { String::new() }
}

fn short(text: &str) -> String {
    preview(text).0
}
