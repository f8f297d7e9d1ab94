//! Refreshing a folder of our sources that the user can reach.

use std::fs;
use std::path::Path;

use tickbench_image::OwnedFiles;
use tickbench_image::sources::{FILES, unpack};

/// A file as the first release unpacked it, with no record.
const OLD: (&str, &str) = (
    "Cargo.toml",
    include_str!("../fixtures/first-release-manifest.txt"),
);

fn put(dir: &Path, name: &str, text: &str) {
    let path = dir.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

#[track_caller]
fn assert_current(dir: &Path) {
    for (name, contents) in FILES {
        assert!(fs::read(dir.join(name)).unwrap() == *contents, "{name}");
    }
}

#[test]
fn our_earlier_files_are_replaced_or_removed_and_the_users_stay() {
    let dir = tempfile::tempdir().unwrap();
    let dir = dir.path();
    let mut earlier = OwnedFiles::open(dir).unwrap();
    for name in ["Cargo.toml", "moved/src/lib.rs", "edited.rs"] {
        earlier.write(name, b"earlier").unwrap();
    }
    drop(earlier);
    let users = ["edited.rs", ".git/HEAD", "firmware/notes.md"];
    users.iter().for_each(|name| put(dir, name, "mine"));

    unpack(dir).unwrap();
    assert_current(dir);
    assert!(!dir.join("moved").exists());
    for name in users {
        assert_eq!(fs::read(dir.join(name)).unwrap(), b"mine");
    }
}

#[test]
fn the_first_releases_files_are_known_with_no_record() {
    let dir = tempfile::tempdir().unwrap();
    let is_outdated = |file: &(&str, &[u8])| file.0 == OLD.0 && file.1 != OLD.1.as_bytes();
    assert!(FILES.iter().any(is_outdated));
    put(dir.path(), OLD.0, OLD.1);
    unpack(dir.path()).unwrap();
    assert_current(dir.path());
}

#[test]
fn an_edit_is_refused_before_anything_is_written() {
    let dir = tempfile::tempdir().unwrap();
    put(dir.path(), OLD.0, &format!("{}# mine", OLD.1));
    let error = unpack(dir.path()).unwrap_err();
    assert!(error.to_string().contains(OLD.0), "{error}");
    assert_eq!(
        (error.exit_code(), dir.path().read_dir().unwrap().count()),
        (2, 1)
    );
}

#[cfg(unix)]
#[test]
fn nothing_behind_a_link_is_replaced_or_removed() {
    let root = tempfile::tempdir().unwrap();
    let [dir, fork] = ["crates", "fork"].map(|name| root.path().join(name));
    unpack(&dir).unwrap();
    OwnedFiles::open(&dir)
        .unwrap()
        .write("firmware/gone.rs", b"earlier")
        .unwrap();
    fs::rename(dir.join("firmware"), &fork).unwrap();
    std::os::unix::fs::symlink(&fork, dir.join("firmware")).unwrap();
    unpack(&dir).unwrap();
    assert!(fork.join("gone.rs").exists());

    fs::remove_file(fork.join("agent/Cargo.toml")).unwrap();
    assert_eq!(unpack(&dir).unwrap_err().exit_code(), 2);
    assert!(!fork.join("agent/Cargo.toml").exists());
}
