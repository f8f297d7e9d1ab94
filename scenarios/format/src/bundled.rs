//! The suite that `tickbench hil` runs when it is given nothing else.
//!
//! Every file in `suite/` is a scenario. The trees in `trees/` are the benchmarks, whose if-else
//! versions are in `firmware/suite` under the same names.

use include_dir::{Dir, include_dir};

/// A benchmark tree.
#[derive(Clone, Copy, Debug)]
pub struct BundledTree {
    /// Its name in results and in the firmware.
    pub name: &'static str,
    /// Its file.
    pub xml: &'static str,
    /// Whether each action answers Running, Running, Success, round and round, with a halt of the
    /// root after every [`HALT_EVERY`] ticks. If not, each action succeeds.
    pub resumes: bool,
    /// Whether the firmware has its compiled and table forms too. If not, they are made from `xml`.
    pub is_in_firmware: bool,
    /// The entries that start at 0, as they do in its if-else. A build script does that with `start`.
    pub counters: &'static [&'static str],
}

/// The one condition that fails. Every other holds.
pub const FAILING_CONDITION: &str = "Fails";

/// A prime, so that halts fall on every part of a tree in turn.
pub const HALT_EVERY: usize = 37;

macro_rules! trees {
    ($($name:literal resumes: $resumes:literal in_firmware: $in_firmware:literal $(counters: $($counter:literal)*)?,)*) => {
        &[$(BundledTree {
            name: $name,
            xml: include_str!(concat!("../trees/", $name, ".xml")),
            resumes: $resumes,
            is_in_firmware: $in_firmware,
            counters: &[$($($counter),*)?],
        }),*]
    };
}

/// The benchmark trees, in the order of the report.
pub const TREES: &[BundledTree] = trees! {
    "flat" resumes: false in_firmware: true,
    "deep" resumes: false in_firmware: true,
    "parallel" resumes: false in_firmware: true,
    "selector" resumes: false in_firmware: true,
    "mixed" resumes: false in_firmware: true,
    "flat-resume" resumes: true in_firmware: true,
    "deep-resume" resumes: true in_firmware: true,
    "parallel-resume" resumes: true in_firmware: true,
    "selector-resume" resumes: true in_firmware: true,
    "mixed-resume" resumes: true in_firmware: true,
    "ports" resumes: false in_firmware: false counters: "charge" "docks",
    "vacuum" resumes: true in_firmware: false counters: "escapes" "lanes",
};

/// Each scenario's file name and text, in the order of their names.
pub fn scenarios() -> impl Iterator<Item = (&'static std::path::Path, &'static str)> {
    static SUITE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/suite");
    SUITE
        .files()
        .filter(|file| file.path().extension() == Some("toml".as_ref()))
        .map(|file| {
            (
                file.path(),
                file.contents_utf8().expect("a bundled scenario is UTF-8"),
            )
        })
}
