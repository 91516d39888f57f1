//! A module imports only from its own layer and earlier ones, and never in a circle.

use std::collections::{BTreeMap, BTreeSet};

const LAYERS: [&[&str]; 9] = [
    &["protocol", "ipynb", "wire", "config", "process"],
    &["http", "jupyter", "llm", "store", "workspace", "analysis", "toolservers", "checkpoints"],
    &["kernel", "document", "canvas", "board"],
    &["tools"],
    &["agent"],
    &["runtime"],
    &["tasks"],
    &["server", "launcher", "mcp", "web", "inspector"],
    &["cli"],
];

fn imports() -> BTreeMap<String, BTreeSet<String>> {
    let mut imports = BTreeMap::<_, BTreeSet<_>>::new();
    for file in ignore::Walk::new("src").map(|entry| entry.unwrap().into_path()) {
        let module =
            file.iter().nth(1).unwrap_or_default().to_str().unwrap().trim_end_matches(".rs");
        if file.extension().is_none_or(|extension| extension != "rs")
            || ["lib", "bin"].contains(&module)
        {
            continue;
        }
        let source = std::fs::read_to_string(&file).unwrap();
        assert!(
            !source.contains("crate::{") && !source.contains("super::super"),
            "{file:?} hides an import"
        );
        let used = source
            .split("crate::")
            .skip(1)
            .filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric()).next());
        imports
            .entry(module.to_owned())
            .or_default()
            .extend(used.filter(|used| *used != module).map(str::to_owned));
    }
    imports
}

#[test]
fn no_module_imports_from_a_later_layer() {
    let layer = |module: &str| {
        LAYERS
            .iter()
            .position(|layer| layer.contains(&module))
            .unwrap_or_else(|| panic!("{module} has no layer"))
    };
    let imports = imports();
    assert_eq!(imports.len(), LAYERS.concat().len());
    for (module, used) in imports {
        for used in used {
            assert!(layer(&used) <= layer(&module), "{module} imports {used}");
        }
    }
}

#[test]
fn only_process_knows_the_platform() {
    let files = ignore::Walk::new("src").map(|entry| entry.unwrap().into_path());
    for file in files.filter(|file| file.is_file() && !file.starts_with("src/process")) {
        let source = std::fs::read_to_string(&file).unwrap();
        assert!(!source.contains("cfg(") && !source.contains("cfg!("), "{file:?}");
    }
}

#[test]
fn imports_form_no_cycle() {
    let mut left = imports();
    while let Some(leaf) =
        left.iter().find(|(_, used)| used.iter().all(|used| !left.contains_key(used)))
    {
        left.remove(&leaf.0.clone());
    }
    assert!(left.is_empty(), "a cycle among {left:?}");
}
