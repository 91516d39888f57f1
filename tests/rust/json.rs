//! JSON as Python and JavaScript write it.

use langstage::protocol::decode;

#[test]
fn only_lone_surrogates_are_replaced() {
    let text = decode::<String>(r#""\ud800 \ud83d\ude00 \\ud800 \udc00""#).unwrap();
    assert_eq!(text, "\u{fffd} 😀 \\ud800 \u{fffd}");
}
