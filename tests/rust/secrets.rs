//! Masking of secrets, in whole and in streamed text.

use langstage::config::Secrets;
use proptest::prelude::*;

const KEY: &str = "sk-sk-0123\"é456789";

fn secrets() -> Secrets {
    let secrets = Secrets::default();
    secrets.add_variable("A_API_KEY", KEY);
    secrets.add_variable("DB_PASSWORD", "postgres");
    secrets.add_variable("TOKENIZERS_PARALLELISM", "false-and-long-enough");
    secrets
}

#[test]
fn a_word_is_masked_only_beside_its_name() {
    assert_eq!(
        secrets().mask("postgres: DB_PASSWORD=postgres false-and-long-enough"),
        "postgres: DB_PASSWORD=[masked:DB_PASSWORD] false-and-long-enough"
    );
}

#[test]
fn json_is_masked_however_its_writer_escapes() {
    let json = r#"["sk\u002dsk-0123\u0022\u00e9456789", "sk 0123 456789"]"#;
    let parsed: [String; 2] = secrets().parse_json(json).unwrap();
    assert_eq!(parsed, ["[masked:A_API_KEY]", "sk 0123 456789"]);
}

#[test]
fn two_values_of_one_name_are_each_put_back() {
    let (secrets, text) = (secrets(), format!("{KEY} or another-key-0123"));
    secrets.add_variable("A_API_KEY", "another-key-0123");
    let masked = secrets.mask(&text);
    assert_eq!(masked, "[masked:A_API_KEY] or [masked:A_API_KEY#2]");
    assert_eq!(secrets.restore(&masked, &text), text);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn masking_can_be_taken_back_and_survives_any_split(around in prop::collection::vec("[sk0é -]{0,6}", 2..4), cut: prop::sample::Index) {
        let (secrets, text) = (secrets(), around.join(KEY));
        let masked = secrets.mask(&text);
        prop_assert!(!masked.contains("0123") && !secrets.to_json(&[&text]).unwrap().contains("0123"));
        prop_assert_eq!(&secrets.restore(&masked, &text), &text);

        let (first, second) = text.split_at(text.floor_char_boundary(cut.index(text.len())));
        let first = secrets.mask(first);
        let (sent, held) = first.split_at(first.len() - secrets.undecided(&first));
        prop_assert_eq!(format!("{sent}{}", secrets.mask(&format!("{held}{second}"))), masked);
    }
}
