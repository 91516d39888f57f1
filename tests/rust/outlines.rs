use langstage::document::{Mark, Outline};
use proptest::prelude::*;

fn outline(cells: &[(&str, u64)]) -> Outline {
    Outline(cells.iter().map(|(id, digest)| Mark { id: id.to_string(), digest: *digest }).collect())
}

#[test]
fn a_deleted_cell_is_not_mistaken_for_its_twin() {
    assert_eq!(outline(&[("a", 1), ("b", 1)]).find_in(&outline(&[("b", 1)])), [None, Some(0)]);
}

#[test]
fn a_cell_that_was_cut_and_pasted_is_found() {
    assert_eq!(
        outline(&[("a", 1), ("b", 2)]).find_in(&outline(&[("b", 2), ("c", 1)])),
        [Some(1), Some(0)]
    );
}

#[test]
fn an_edited_cell_is_found_by_position_only_where_ids_do_not_last() {
    let before = outline(&[("a", 1), ("b", 2), ("c", 3)]);
    assert_eq!(
        before.find_in(&outline(&[("x", 1), ("y", 9), ("z", 3)])),
        [Some(0), Some(1), Some(2)]
    );
    assert_eq!(before.find_in(&outline(&[("a", 1), ("y", 9), ("c", 3)])), [Some(0), None, Some(2)]);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn distinct_cells_are_found_after_inserts_whether_or_not_ids_last(
        is_old in prop::collection::vec(any::<bool>(), 0..30),
        ids_last: bool,
    ) {
        let mark = |prefix: &str, place: usize| Mark { id: format!("{prefix}{place}"), digest: place as u64 };
        let places: Vec<_> = (0..is_old.len()).filter(|place| is_old[*place]).collect();
        let before = Outline(places.iter().map(|place| mark("a", *place)).collect());
        let now = Outline((0..is_old.len()).map(|place| mark(if ids_last { "a" } else { "b" }, place)).collect());
        prop_assert_eq!(before.find_in(&now), places.into_iter().map(Some).collect::<Vec<_>>());
    }
}
