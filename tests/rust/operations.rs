//! The cases that the TypeScript operations also run.

use langstage::ipynb::{Notebook, Origin};
use langstage::protocol::Op;
use serde_json::{Value, json};

fn comparable(cells: &Value) -> Vec<[Value; 5]> {
    let fields = ["id", "cell_type", "source", "outputs", "execution_count"];
    cells.as_array().unwrap().iter().map(|cell| fields.map(|field| cell[field].clone())).collect()
}

#[test]
fn operations_give_the_results_of_the_shared_cases() {
    let cases: Vec<Value> = serde_json::from_str(include_str!("../fixtures/ops.json")).unwrap();
    assert!(!cases.is_empty());
    for case in cases {
        let text =
            json!({ "cells": case["cells"], "metadata": {}, "nbformat": 4, "nbformat_minor": 5 })
                .to_string();
        let ops: Vec<Op> = serde_json::from_value(case["ops"].clone()).unwrap();
        match Notebook::parse(text.into(), Origin::Server).unwrap().applying(&ops) {
            Err(_) => assert_eq!(case["result"], "conflict", "{}", case["name"]),
            Ok(notebook) => {
                let written: Value = serde_json::from_str(&notebook.text()).unwrap();
                assert_eq!(
                    comparable(&written["cells"]),
                    comparable(&case["result"]),
                    "{}",
                    case["name"]
                );
            }
        }
    }
}
