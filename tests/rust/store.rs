//! The locks on threads.

use std::sync::atomic::{AtomicBool, Ordering};

use langstage::store::Store;

#[test]
fn a_watcher_never_keeps_a_turn_from_its_thread() {
    let folder = tempfile::tempdir().unwrap();
    let (store, is_over) =
        (Store::open(folder.path(), Default::default()).unwrap(), AtomicBool::new(false));
    let refused = std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_over.load(Ordering::Relaxed) {
                store.is_locked("a");
            }
        });
        let refused = (0..500).filter(|_| !matches!(store.lock_thread("a"), Ok(Some(_)))).count();
        is_over.store(true, Ordering::Relaxed);
        refused
    });
    assert_eq!(refused, 0);
    let _held = store.lock_thread("a").unwrap();
    assert!(store.is_locked("a") && store.lock_thread("a").unwrap().is_none());
}
