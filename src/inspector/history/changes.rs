//! What differs between two states.

use serde::Serialize;
use serde_json::Value;

/// More neighbours than this that are added or removed make one change.
const RUN: usize = 20;

#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize)]
pub struct Change {
    /// Such as `messages[3]` or `rows[10..40]`, or the name of a notebook or file.
    pub path: String,
    /// Absent for what is new.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<Value>,
    /// Absent for what is removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<Value>,
    /// For a notebook or file, in place of the other two: the hunks of a unified diff.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
}

pub fn between(before: &Value, after: &Value) -> Vec<Change> {
    let mut changes = Vec::new();
    compare(String::new(), Some(before), Some(after), &mut changes);
    changes
}

fn compare(path: String, before: Option<&Value>, after: Option<&Value>, changes: &mut Vec<Change>) {
    match (before, after) {
        (Some(Value::Object(before)), Some(Value::Object(after))) => {
            for key in after.keys().chain(before.keys().filter(|key| !after.contains_key(*key))) {
                let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
                compare(path, before.get(key), after.get(key), changes);
            }
        }
        (Some(Value::Array(before)), Some(Value::Array(after))) => {
            compare_lists(&path, before, after, changes)
        }
        (None, Some(Value::Array(after))) => compare_lists(&path, &[], after, changes),
        _ if before == after => {}
        _ => changes.push(Change {
            path,
            before: before.cloned(),
            after: after.cloned(),
            diff: None,
        }),
    }
}

fn compare_lists(path: &str, before: &[Value], after: &[Value], changes: &mut Vec<Change>) {
    let start = before.iter().zip(after).take_while(|(old, new)| old == new).count();
    let (before, after) = (&before[start..], &after[start..]);
    let end =
        before.iter().rev().zip(after.iter().rev()).take_while(|(old, new)| old == new).count();
    let (before, after) = (&before[..before.len() - end], &after[..after.len() - end]);
    let at = |index: usize| format!("{path}[{}]", start + index);
    let pairs = || before.iter().zip(after);
    let are_the_same_items = before.len() == after.len()
        && pairs().all(|(old, new)| old["id"] == new["id"])
        && pairs().filter(|(old, new)| old != new).count() <= RUN;
    if are_the_same_items {
        for (index, (old, new)) in pairs().enumerate() {
            compare(at(index), Some(old), Some(new), changes);
        }
        return;
    }
    let parts = |items: &[Value]| match items.len() {
        0..=RUN => {
            Vec::from_iter(items.iter().enumerate().map(|(index, item)| (at(index), item.clone())))
        }
        count => vec![(format!("{path}[{start}..{}]", start + count), items.into())],
    };
    let removed = parts(before).into_iter();
    changes.extend(removed.map(|(path, item)| Change {
        path,
        before: Some(item),
        ..Change::default()
    }));
    let added = parts(after).into_iter();
    changes.extend(added.map(|(path, item)| Change {
        path,
        after: Some(item),
        ..Change::default()
    }));
}
