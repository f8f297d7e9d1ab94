//! The circumstances of a run: everything but the tree that can move a figure.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};

use super::{Engine, keywords};

keywords! {
    /// What kind of machine gave the figures. Two sources are never compared.
    Source {
        /// A real chip.
        Silicon = "silicon",
        /// An emulated core with modelled cycle counts.
        Model = "model",
        /// QEMU, which counts instructions.
        Qemu = "qemu",
        /// The computer that runs the harness.
        Host = "host",
    }
}

keywords! {
    /// What a [`Cost`](super::Cost) counts.
    Unit {
        /// Core clock cycles.
        Cycles = "cycles",
        /// Executed instructions.
        Instructions = "instructions",
        /// Nanoseconds.
        Nanoseconds = "ns",
    }
}

/// The board, as it was set up for the run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Board {
    /// The name that `--board` takes.
    pub name: String,
    /// What kind of machine it is.
    pub source: Source,
    /// What its costs count.
    pub unit: Unit,
    /// The chip's name in probe-rs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chip: Option<String>,
    /// The core clock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clock_hz: Option<u64>,
    /// What counted the costs, such as `SysTick` or `DWT CYCCNT`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counter: Option<String>,
    /// Wait states of the memory that holds the code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wait_states: Option<u32>,
    /// Where the measured code runs from, with any cache in front of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub placement: Option<String>,
    /// The link to the agent, such as `rtt` or `serial`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
    /// The debug probe.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probe: Option<String>,
}

impl Board {
    /// A board of which nothing more is known.
    pub fn new(name: impl Into<String>, source: Source, unit: Unit) -> Self {
        Self {
            name: name.into(),
            source,
            unit,
            chip: None,
            clock_hz: None,
            counter: None,
            wait_states: None,
            placement: None,
            link: None,
            probe: None,
        }
    }

    /// What two runs must share to be merged or compared.
    pub(crate) fn identity(&self) -> (String, Source, Unit) {
        (self.name.clone(), self.source, self.unit)
    }
}

/// What was built, and which part of the suite ran.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    /// The version of Tickbench.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tickbench: Option<String>,
    /// The revision of the measuring method, which rises when a figure changes its meaning.
    /// The first release wrote none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<u32>,
    /// The version of probe-rs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probe_rs: Option<String>,
    /// The commit of the project under test.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// The compiler that built the firmware.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compiler: Option<String>,
    /// The firmware's target triple.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// The firmware's optimisation settings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<String>,
    /// The hash of each image that ran, by the image's name. Gates never compare these.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub images: BTreeMap<String, String>,
    /// The part of the suite that `--shard` chose.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// The name filters. What they leave out has not vanished from the suite.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub filters: Vec<String>,
    /// The one form that `--engine` chose. The other has not vanished from the suite.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub engine: Option<Engine>,
    /// Every rig fault after which the work was tried again.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub retries: Vec<Retry>,
}

impl Run {
    pub(super) fn is_blank(&self) -> bool {
        *self == Self::default()
    }
}

/// One part of a suite that is split over several runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// Which part, from 1 to `count`.
    pub index: u32,
    /// How many parts there are.
    pub count: u32,
    /// A digest of the whole suite, the same in every part. Parts that differ here do not merge.
    #[serde(default)]
    pub suite: String,
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

/// A rig fault after which the work was tried again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Retry {
    /// The scenario, benchmark or step that the fault cut short.
    pub during: String,
    /// The fault.
    pub cause: String,
}

/// Why a run ended early.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Partial {
    /// The kind of ending, which decides the exit code.
    pub reason: Stop,
    /// The message that the user saw.
    #[serde(default)]
    pub cause: String,
}

keywords! {
    /// The ways in which a run can end early.
    Stop {
        /// Ctrl-C or a signal.
        Interrupted = "interrupted",
        /// The probe, link or board failed, and retries did not help.
        RigFault = "rig-fault",
        /// An image did not build.
        BuildFailed = "build-failed",
        /// An input was refused, such as a tree too large for the board.
        BadInput = "bad-input",
    }
}
