//! The project file.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Diagnostic, Located, TomlFile};

/// A Tickbench project: what `tickbench hil` runs in this folder, and on what.
///
/// Paths are relative to the file. A flag or a `PROBE_RS_*` variable overrides a key.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Project {
    /// The version of this format: 1.
    pub format: Option<u32>,
    /// Scenarios, folders of them, and bare `.xml` trees.
    #[serde(default)]
    pub suite: Vec<Located<String>>,
    /// The folder of the crate that registers the project's trees and functions.
    pub firmware: Option<Located<String>>,
    /// An image that is already built, in place of `firmware`.
    pub elf: Option<Located<String>>,
    /// The board. Naming real hardware here lets every run overwrite its flash.
    pub board: Option<String>,
    /// A probe-rs chip name, for a board that is not built in.
    pub chip: Option<String>,
    /// The probe, as `VID:PID` or `VID:PID:SERIAL`.
    pub probe: Option<Located<String>>,
    /// `rtt` or `serial`.
    pub link: Option<Located<String>>,
    /// The serial port.
    pub port: Option<String>,
    /// The serial port's speed.
    pub baud: Option<u32>,
    /// Built-in nodes that stand in for other people's, such as `Theirs = "Sequence"`.
    #[serde(default, rename = "as")]
    pub stand_ins: BTreeMap<String, Located<String>>,
    /// Whether a `RoundRobin` with no `wrap_around` of its own wraps round.
    pub wrap_around: Option<bool>,
    /// The `.xml` file of each tree in the firmware. Firmware that was built from
    /// another tree is refused.
    #[serde(default)]
    pub trees: BTreeMap<String, Located<String>>,
}

impl Project {
    /// What the file is called.
    pub const FILE_NAME: &str = "tickbench.toml";

    /// Reads a project file.
    pub fn parse(source: &TomlFile) -> Result<Self, Diagnostic> {
        let project: Self = source.parse()?;
        if let (Some(_), Some(elf)) = (&project.firmware, &project.elf) {
            let help = "keep either `firmware` or `elf`";
            return Err(source.problem(elf.span(), "the project has two images", help));
        }
        Ok(project)
    }
}
