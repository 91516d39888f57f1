//! `.env` files.

use proptest::prelude::*;

use langstage::config::dotenv::parse;

#[test]
fn values_are_read_as_people_type_them() {
    let parsed = parse(
        "# a comment\r\nexport A = two words # why\rB=C:\\new$ecret#1\nC=it's\nD=\"a\\n\nb\" # why\n\
         E='${A}/${UNSET_NAME:-x}'\nF=\nnonsense\nG=\"open",
    );
    let values = ["A", "B", "C", "D", "E", "F"].map(|name| parsed.values[name].as_str());
    assert_eq!(values, ["two words", "C:\\new$ecret#1", "it's", "a\n\nb", "two words/x", ""]);
    assert_eq!(parsed.bad_lines, [(9, "nonsense".into()), (10, "G=\"open".into())]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, ..crate::seeded() })]

    #[test]
    fn a_quoted_value_is_read_whatever_stands_above_it(value in "[a é#=$'\"\\\\\n]{0,12}", above in "[a é#=\n]{0,12}") {
        let quoted = value.replace('\\', "\\\\").replace('"', "\\\"");
        prop_assert_eq!(&parse(&format!("{above}\nKEY=\"{quoted}\"\n")).values["KEY"], &value);
    }
}
