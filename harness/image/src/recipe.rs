//! What an image is made of.

use std::str::FromStr;

use tickbench_rig::{Board, Machine};

/// Everything that decides an image's contents. Equal recipes give the same image.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Recipe {
    /// Where it runs.
    pub platform: Platform,
    /// How the trees are optimised.
    pub opt_level: OptLevel,
    /// Bytes left empty before the code, a multiple of 4, to tell a change from alignment noise.
    pub padding: u32,
    /// Whether it runs tables that are sent over the link.
    pub tables: bool,
    /// Whether it has the bundled benchmarks.
    pub benchmarks: bool,
    /// Whether it has the bundled case studies.
    pub studies: bool,
    /// Whether it has functions named `hard-fault`, `panic`, `stack-overflow`, `hang` and `reset`,
    /// to test the harness with. Not on the host.
    pub faults: bool,
    /// Whether tables that are sent to it lose the halts of leaf 2, to test the harness with.
    pub planted_fault: bool,
    /// Rust items, placed at the root of the image's crate.
    pub items: String,
    /// Rust expressions of type `tickbench_agent::Subject`. They are listed first, in this order.
    pub subjects: Vec<String>,
}

impl Recipe {
    /// An image that has the agent and runs tables.
    pub fn new(platform: Platform) -> Self {
        Self {
            platform,
            opt_level: OptLevel::default(),
            padding: 0,
            tables: true,
            benchmarks: false,
            studies: false,
            faults: false,
            planted_fault: false,
            items: String::new(),
            subjects: Vec::new(),
        }
    }
}

/// Where an image runs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[expect(clippy::large_enum_variant, reason = "a run has a handful of these")]
pub enum Platform {
    /// This computer, as a program that speaks the protocol on its standard input and output.
    Host,
    /// A Cortex-M. The image answers on RTT and on the board's UART.
    Chip {
        /// The board.
        board: Board,
        /// The UART's speed.
        baud: u32,
    },
}

impl Platform {
    /// The platform of any board, `host` included.
    pub fn of(board: &Board, baud: u32) -> Self {
        match board.machine {
            Machine::Host => Self::Host,
            _ => Self::Chip {
                board: board.clone(),
                baud,
            },
        }
    }

    pub(crate) fn board(&self) -> Option<&Board> {
        match self {
            Self::Host => None,
            Self::Chip { board, .. } => Some(board),
        }
    }
}

/// Cargo's `opt-level`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum OptLevel {
    /// `3`
    #[default]
    Speed,
    /// `s`
    Size,
    /// `z`
    MinSize,
}

impl OptLevel {
    /// Cargo's name for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Speed => "3",
            Self::Size => "s",
            Self::MinSize => "z",
        }
    }
}

impl FromStr for OptLevel {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        [Self::Speed, Self::Size, Self::MinSize]
            .into_iter()
            .find(|level| level.name() == name)
            .ok_or("expected 3, s or z")
    }
}
