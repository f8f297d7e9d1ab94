//! Generates the trees of `trees/`, and a batch of random scripts.
//!
//! `SCRIPT_SEED` and `SCRIPT_COUNT` choose another batch.

#[path = "tests/generated/random.rs"]
mod random;

use std::path::PathBuf;

use ticktree_xml::blackboard::rust::EntriesType;
use ticktree_xml::generate::{Build, build};

fn main() {
    Build::new("trees/delivery.xml")
        .start("battery", 100)
        .start("trips", 0)
        .with_table()
        .run();
    Build::new("trees/ports.xml").with_table().run();
    Build::new("trees/controls.xml").with_table().run();
    Build::new("trees/typed.xml").with_table().run();
    build("trees/awkward.xml");
    write("scripts.rs", &random_scripts());
}

fn random_scripts() -> String {
    let (seed, count) = (setting("SCRIPT_SEED", 0), setting("SCRIPT_COUNT", 400));
    let (_, program) = random::batch(seed, count);
    let entries = EntriesType::new(&program, "Compiled");
    let calls = entries.script_calls("entries").into_iter();
    let calls: String = calls.map(|call| format!("|entries| {call},\n")).collect();
    format!(
        "{}const BATCH: (u64, u64) = ({seed}, {count});
const SCRIPTS: &[fn(&mut Compiled) -> Option<i32>] = &[\n{calls}];\n",
        entries.print("")
    )
}

fn write(file: &str, code: &str) {
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets it"));
    std::fs::write(folder.join(file), code).expect("the folder can be written");
}

fn setting(name: &str, default: u64) -> u64 {
    println!("cargo::rerun-if-env-changed={name}");
    std::env::var(name).map_or(default, |text| text.parse().expect("a whole number"))
}
