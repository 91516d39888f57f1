//! Paths stay inside the workspace.

#![cfg(unix)]

use langstage::workspace::Workspace;

#[test]
fn one_place_has_one_spelling() {
    let folder = tempfile::tempdir().unwrap();
    let workspace = Workspace::open(folder.path()).unwrap();
    let absolute = format!("{}/a b/c.ipynb", folder.path().display());
    for given in ["a b/c.ipynb", "./a b//c.ipynb", "/a b/c.ipynb/", "a b\\c.ipynb", &absolute] {
        assert_eq!(workspace.resolve(given).unwrap().path, "a b/c.ipynb", "{given}");
    }
}

#[test]
fn nothing_outside_or_protected_resolves() {
    let folder = tempfile::tempdir().unwrap();
    let workspace = Workspace::open(&folder.path().join("root")).unwrap();
    let link =
        |target, name| std::os::unix::fs::symlink(target, workspace.root().join(name)).unwrap();
    std::fs::write(workspace.root().join(".env"), "").unwrap();
    link("..", "up");
    link(".env", "alias");
    link("../missing", "dangling");
    for given in [
        "../a",
        "a/../../b",
        "C:\\a",
        "\\\\host\\a",
        "/etc/a",
        "~/a",
        "up/a",
        "alias",
        "dangling",
        "a/.git/b",
        ".ENV",
        ".env.local",
    ] {
        assert!(workspace.resolve(given).is_err(), "{given}");
    }
}
