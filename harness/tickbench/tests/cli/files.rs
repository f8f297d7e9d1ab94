//! The user's files: none is lost, none is passed over in silence, and no time makes one stale.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use walkdir::WalkDir;

use crate::sandbox::{Ran, Sandbox};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const RUN: &str = "hil s.toml --board host --out o";
const OUTPUTS: [&str; 6] = [
    "results.json",
    "results.previous.json",
    "report.md",
    "report.html",
    "junit.xml",
    "worst.jsonl",
];

fn scenario(status: &str) -> String {
    format!(
        "xml = '<root BTCPP_format=\"4\"><BehaviorTree ID=\"Main\"><A/></BehaviorTree></root>'\n\
         [[step]]\ndo = 'tick'\nexpect.status = '{status}'\n"
    )
}

fn with_scenario() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("s.toml", scenario("success"));
    sandbox
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(folder).into_iter().map(Result::unwrap);
    entries
        .filter(|it| it.path().is_file())
        .map(|it| it.into_path())
}

/// The text of every file in a folder and below it.
pub fn contents(sandbox: &Sandbox, folder: &str) -> BTreeMap<PathBuf, String> {
    let read = |path: PathBuf| (path.clone(), fs::read_to_string(path).unwrap());
    files_in(&sandbox.path(folder)).map(read).collect()
}

fn read(sandbox: &Sandbox, name: &str) -> String {
    fs::read_to_string(sandbox.path(name)).unwrap()
}

fn set_time(path: &Path, time: SystemTime) {
    File::open(path).unwrap().set_modified(time).unwrap();
}

#[track_caller]
fn is_refused_untouched(sandbox: &Sandbox, line: &str, name: &str) {
    let before = contents(sandbox, "o");
    sandbox
        .run(line)
        .exits(2)
        .says(&[name, "not written by Tickbench", "--out"]);
    assert_eq!(contents(sandbox, "o"), before);
}

#[test]
fn a_users_file_in_the_output_folder_is_never_replaced() {
    for name in OUTPUTS {
        let sandbox = with_scenario();
        sandbox.write(&format!("o/{name}"), "mine");
        is_refused_untouched(&sandbox, RUN, name);
    }
    let sandbox = with_scenario();
    sandbox.write("o/random-7-2.jsonl", "mine");
    let random = "hil --board host --out o --seed 7 --random";
    is_refused_untouched(&sandbox, &format!("{random} 2"), "random-7-2.jsonl");
    sandbox.run(&format!("{random} 1")).exits(0);
    assert_eq!(read(&sandbox, "o/random-7-2.jsonl"), "mine");
}

#[test]
fn a_report_that_was_edited_or_linked_is_the_users() {
    let sandbox = with_scenario();
    sandbox.run(RUN).exits(0);
    let report = read(&sandbox, "o/report.md");
    sandbox.write("o/report.md", report.replace("Passed", "Passed, at last"));
    is_refused_untouched(&sandbox, RUN, "report.md");
    fs::remove_file(sandbox.path("o/report.md")).unwrap();
    #[cfg(unix)]
    {
        sandbox.write("kept.md", &report);
        std::os::unix::fs::symlink("../kept.md", sandbox.path("o/report.md")).unwrap();
        is_refused_untouched(&sandbox, RUN, "report.md");
        fs::remove_file(sandbox.path("o/report.md")).unwrap();
    }
    sandbox.run(RUN).exits(0);
}

#[test]
fn a_refused_run_leaves_nothing_current_and_loses_nothing() {
    let sandbox = with_scenario();
    sandbox.write("o/notes.txt", "mine").run(RUN).exits(0);
    let results = read(&sandbox, "o/results.json");
    for _ in 0..2 {
        sandbox.run("hil missing.toml --out o").exits(2);
        let mut left = OUTPUTS.to_vec();
        left.retain(|name| sandbox.path("o").join(name).exists());
        assert_eq!(left, ["results.previous.json"]);
    }
    assert_eq!(read(&sandbox, "o/results.previous.json"), results);
    assert_eq!(read(&sandbox, "o/notes.txt"), "mine");
    sandbox
        .run("hil s.toml --out s.toml")
        .exits(2)
        .says(&["choose another folder with --out"]);
}

/// The fixture is what the first release wrote. Never write it again.
#[test]
fn an_output_folder_of_the_first_release_serves_and_loses_no_edit() {
    let sandbox = with_scenario();
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/first-release-out");
    for file in files_in(&fixture) {
        let name = format!("o/{}", file.file_name().unwrap().display());
        sandbox.write(&name, fs::read(file).unwrap());
    }
    let report = read(&sandbox, "o/report.md");
    sandbox.write("o/report.md", format!("{report}\nMy notes"));
    is_refused_untouched(&sandbox, RUN, "report.md");

    let edited = report.replace("Passed", "Passed, at last");
    let results = read(&sandbox, "o/results.json");
    sandbox.write("o/report.md", &edited).run(RUN).exits(0);
    assert_eq!(read(&sandbox, "o/results.previous.json"), results);
    sandbox.run(RUN).exits(0);
    assert!(contents(&sandbox, "o").values().any(|text| *text == edited));
}

#[test]
fn every_scenario_runs_whatever_its_name() {
    let sandbox = Sandbox::new();
    let names = [
        "deny.toml",
        "target/a.toml",
        ".hidden/b.toml",
        ".c.toml",
        "D.TOML",
        "x/tickbench.toml",
        "x/Cargo.toml",
    ];
    for name in names {
        sandbox.write(name, scenario("failure"));
    }
    for (name, text) in [
        ("Cargo.toml", "[package]\nname = 'robot'"),
        ("rustfmt.toml", ""),
        ("x/deny.toml", "[bans]"),
        (".cargo/config.toml", "[alias]\ntree = 'tree --all'"),
        (".git/other.toml", "not TOML"),
        ("built/CACHEDIR.TAG", ""),
        ("built/out/generated.toml", "not TOML"),
    ] {
        sandbox.write(name, text);
    }
    let results = sandbox.run("hil . --board host").exits(1).results();
    assert_eq!(
        (results.scenarios.len(), results.warnings),
        (names.len(), vec![])
    );
}

#[test]
fn what_is_passed_over_in_doubt_is_named() {
    let sandbox = Sandbox::new();
    let copies = [
        "suite/built/copy.toml",
        "suite/.tickbench/theirs.toml",
        "suite/saved.toml.txt",
    ];
    for name in copies {
        sandbox.write(name, scenario("failure"));
    }
    sandbox
        .write("suite/s.toml", scenario("success"))
        .write("suite/built/.rustc_info.json", "{}")
        .write("suite/book.toml", "format = 'html'\n[book]")
        .write("suite/.damaged.toml", "tree = ")
        .write("empty/a.xml", "");
    let named = [
        &copies[..],
        &[
            "book.toml",
            ".damaged.toml",
            "empty: this folder holds no scenario",
        ],
    ]
    .concat();
    sandbox
        .run("hil suite empty --board host")
        .exits(0)
        .says(&named)
        .says(&["6 warnings"]);
    sandbox.run("hil suite empty --list").exits(0).says(&named);

    for misspelt in [
        scenario("success").replace("xml", "xlm"),
        scenario("success") + "[",
    ] {
        sandbox.write("suite/deny.toml", misspelt);
        sandbox
            .run("hil suite --board host")
            .exits(2)
            .says(&["deny.toml"]);
    }
}

/// Replaces text in a file, and gives it the time that it had, as `cp -p` may.
fn edit_keeping_time(sandbox: &Sandbox, name: &str, from: &str, to: &str) {
    let (path, text) = (sandbox.path(name), read(sandbox, name));
    let time = path.metadata().unwrap().modified().unwrap();
    assert!(text.contains(from), "{name} has no {from}");
    sandbox.write(name, text.replace(from, to));
    set_time(&path, time);
}

/// One project serves for all of this, because its first build is slow.
#[cfg(unix)]
#[test]
fn a_project_is_built_from_its_contents_and_loses_nothing() {
    const AGENT: &str = ".tickbench/firmware/agent/src/lib.rs";
    let sandbox = Sandbox::new();
    sandbox.run("init").exits(0);
    // Keeps the project's dependencies built from one test run to the next.
    let kept = concat!(env!("CARGO_TARGET_TMPDIR"), "/stale-project");
    fs::create_dir_all(kept).unwrap();
    std::os::unix::fs::symlink(kept, sandbox.path("target")).unwrap();
    let hil = || sandbox.run("hil scenarios --out o");
    sandbox
        .write(".tickbench/.git/HEAD", "mine")
        .write(".tickbench/notes.md", "mine");
    hil().exits(0);

    for (name, from, to, code) in [
        ("trees/patrol.xml", "ReactiveSequence", "Sequence", 1),
        ("src/robot.rs", "obstacle_cm > 30", "obstacle_cm > 3", 1),
        ("build.rs", "patrol.xml", "missing.xml", 101),
    ] {
        let original = read(&sandbox, name);
        edit_keeping_time(&sandbox, name, from, to);
        hil().exits(code);
        edit_keeping_time(&sandbox, name, &read(&sandbox, name), &original);
        hil().exits(0);
    }

    let agent = read(&sandbox, AGENT);
    edit_keeping_time(
        &sandbox,
        AGENT,
        &agent,
        &format!("{agent}compile_error!(\"my fork\");"),
    );
    let before = contents(&sandbox, ".tickbench");
    hil().exits(2).says(&[AGENT, "not replaced"]);
    assert_eq!(contents(&sandbox, ".tickbench"), before);
    assert_eq!(
        read(&sandbox, ".tickbench/.git/HEAD"),
        read(&sandbox, ".tickbench/notes.md")
    );

    fs::rename(sandbox.path(".tickbench"), sandbox.path(".fork")).unwrap();
    std::os::unix::fs::symlink(".fork", sandbox.path(".tickbench")).unwrap();
    hil().exits(101).says(&["used as it is", "my fork"]);
    assert_eq!(contents(&sandbox, ".tickbench"), before);
}

#[test]
fn the_cache_loses_nothing_of_the_users_and_trusts_no_time() {
    let sandbox = Sandbox::new();
    let cache = sandbox.path("cache");
    let versions = (0..50).map(|n| format!("versions/{n}/notes"));
    let others = [
        "images/holiday.jpg",
        "images/0123456789abcdef01234567.elf",
        "image/src/main.rs",
        "target/notes",
        "sysroots/notes",
        "build.lock",
    ];
    for name in versions.chain(others.map(String::from)) {
        sandbox.write(&format!("cache/{name}"), "mine");
        set_time(&cache.join(name), SystemTime::now() - 30 * DAY);
    }
    let users = contents(&sandbox, "cache");
    let hil = |leaf: &str| -> (Ran, PathBuf) {
        sandbox.write(
            "s.toml",
            "engine = 'compiled'\n".to_owned() + &scenario("success").replace("<A/>", leaf),
        );
        let known: Vec<_> = files_in(&cache.join("images")).collect();
        let mut command = sandbox.command(&["hil", "s.toml", "--board", "host"]);
        let ran = sandbox.ran(command.env("TICKBENCH_CACHE", &cache).output().unwrap());
        let mut images = files_in(&cache.join("images"));
        let new = images.find(|it| !known.contains(it) && !it.ends_with(".tickbench-files"));
        (ran, new.expect("an image was built"))
    };

    let (ran, first) = hil("<A/>");
    ran.exits(0);
    let built = files_in(&cache.join("tickbench-build/target"));
    built.for_each(|file| set_time(&file, SystemTime::now() + DAY));
    set_time(&first, SystemTime::now() - 30 * DAY);
    let (ran, second) = hil("<Inverter><A/></Inverter>");
    ran.exits(1).says(&["expected: success"]);
    assert!(!first.exists(), "an old image of ours is pruned");

    fs::write(&second, "changed").unwrap();
    hil("<Inverter><A/></Inverter>")
        .0
        .exits(1)
        .says(&["expected: success"]);
    assert_eq!(fs::read(second).unwrap(), b"changed");
    for (path, text) in users {
        assert_eq!(fs::read_to_string(path).unwrap(), text);
    }
}
