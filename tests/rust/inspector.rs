//! The inspector's reducers.

use langstage::checkpoints::unpack;
use langstage::inspector::screen::list::{List, Row};
use langstage::inspector::step::{Step, changes_between, flag};
use langstage::inspector::{Page, text};
use proptest::prelude::*;
use serde_json::{Value, json};

fn steps(ids: impl IntoIterator<Item = u8>) -> Vec<Step> {
    ids.into_iter().map(|id| Step { id: format!("{id:03}"), ..Step::default() }).collect()
}

fn state() -> impl Strategy<Value = Value> {
    let leaf = (0..3).prop_map(Value::from);
    let value = leaf.prop_recursive(3, 24, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::btree_map("[a-c]", inner, 0..3).prop_map(|members| json!(members)),
        ]
    });
    value.prop_map(|value| json!({ "a": value }))
}

fn at<'a>(state: &'a Value, path: &str) -> Option<&'a Value> {
    state.pointer(&format!("/{}", path.replace(['.', '['], "/").replace(']', "")))
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn changes_are_true_and_none_is_missed(before in state(), after in state()) {
        let changes = changes_between(&before, &after);
        prop_assert_eq!(changes.is_empty(), before == after);
        for change in changes {
            prop_assert!(change.before != change.after);
            prop_assert!(change.before.is_none() || change.before.as_ref() == at(&before, &change.path));
            prop_assert!(change.after.is_none() || change.after.as_ref() == at(&after, &change.path));
        }
    }

    #[test]
    fn a_list_becomes_its_source_and_keeps_its_cursor(
        old in prop::collection::btree_set(0..60_u8, 1..40),
        new in prop::collection::btree_set(0..60_u8, 0..40),
        (cursor, size, height) in (0..40_isize, 1..12_usize, 1..10_usize),
    ) {
        let mut list = List::default();
        list.merge(Page { rows: steps(old), newest: None, oldest: None, next: None });
        list.move_by(cursor);
        list.window(height);
        let (id, now) = (list.selected().unwrap().id.clone(), steps(new.into_iter().rev()));
        let mut newest = None;
        for rows in now.chunks(size).chain([&[][..]]) {
            let oldest = rows.last().map(|row| row.id.clone());
            list.merge(Page { rows: rows.into(), newest, oldest: oldest.clone(), next: None });
            newest = oldest;
        }
        prop_assert!(list.rows.iter().map(Row::id).eq(now.iter().map(Row::id)));
        prop_assert!(now.is_empty() || list.window(height).contains(&list.cursor));
        prop_assert!(now.iter().all(|row| row.id != id) || list.selected().unwrap().id == id);
    }

    #[test]
    fn a_line_is_short_and_has_no_control_character(any in "(\\PC|[\x00-\x1f\u{7f}-\u{9f}\\[0m]){0,300}") {
        let line = text::line(&any);
        prop_assert!(!line.contains(char::is_control) && line.chars().count() <= 201);
    }

    #[test]
    fn any_bytes_unpack(bytes in prop::collection::vec(prop_oneof![any::<u8>(), 0x90..0x94_u8, 0xc7..0xd6_u8], 0..64)) {
        let value = unpack(&bytes);
        prop_assert!(serde_json::from_str::<Value>(&value.to_string()).is_ok());
    }
}

#[test]
fn three_rounds_within_a_turn_are_a_circle() {
    let marked = |story: &str| {
        let step = |letter: char| Step {
            source: if letter == '>' { "input" } else { "loop" }.into(),
            text: String::from_iter(letter.is_uppercase().then_some(letter)),
            digest: (letter != '.').then_some(letter.into()),
            ..Step::default()
        };
        let mut steps = Vec::from_iter(story.chars().rev().map(step));
        flag(&mut steps);
        String::from_iter(steps.iter().rev().map(|step| if step.repeats { '^' } else { ' ' }))
    };
    assert_eq!(marked(">xab.ab.aby"), "  ^^ ^^ ^^ ");
    assert_eq!(marked(">ab>ab>ab...").trim(), "");
    assert_eq!(marked(">abab").trim(), "");
    assert_eq!(marked(">A1A2A3"), " ^ ^ ^ ");
    assert_eq!(marked(">AxBxCx").trim(), "");
}
