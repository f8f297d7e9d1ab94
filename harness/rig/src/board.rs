//! What Tickbench knows of a board. The facts themselves are in `boards.toml`.

use std::sync::LazyLock;
use std::time::Duration;

use serde::Deserialize;

use crate::{Error, Result, SetupStep, Uart};

/// QEMU's `-icount` shift. At 128 ns an instruction outlasts two SysTick ticks on every QEMU
/// board, so a count of ticks rounds to an exact count of instructions.
pub(crate) const QEMU_ICOUNT_SHIFT: u32 = 7;

/// A board: everything needed to build firmware for it and to reach it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Board {
    /// What `--board` takes; the chip's name for a bare `--chip`.
    pub name: String,
    /// A few words for the list of boards.
    pub description: String,
    /// What executes the firmware.
    pub machine: Machine,
    /// How far the project has tried this board.
    pub tested: Tested,
    /// The chip's name in probe-rs's registry. QEMU boards and `host` have none.
    pub chip: Option<String>,
    /// The Rust target, or `host`.
    pub target: String,
    /// Where the image goes, boot header included.
    pub flash: Region,
    /// The RAM that an image may use.
    pub ram: Region,
    /// What the boot ROM must find in the image.
    #[serde(default)]
    pub boot_header: BootHeader,
    /// The rate of the core, SysTick and the UART once `setup` has run. Unknown for a bare `--chip`.
    pub clock_hz: Option<u32>,
    /// Wait states and caches in words, for results to record.
    pub memory: String,
    /// What the firmware does first after a reset.
    #[serde(default)]
    pub setup: Vec<SetupStep>,
    /// The UART behind `--link serial`.
    pub uart: Option<Uart>,
}

/// What executes a board's firmware.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Machine {
    /// A real chip behind a debug probe.
    Silicon,
    /// The emulated RP2040, behind an emulated probe.
    VirtualPico,
    /// `qemu-system-arm`, with the arguments that choose its machine.
    Qemu(Vec<String>),
    /// This process.
    Host,
}

/// How far the project has tried a board. None has run on silicon.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tested {
    /// The tests run this very board.
    Runs,
    /// The tests run its image on a model of its chip.
    OnModel,
    /// The tests link its image and nothing more.
    Links,
    /// Its layout comes from probe-rs's registry and was never tried.
    Untried,
}

/// A range of the address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
pub struct Region {
    /// The first address.
    pub start: u32,
    /// The length.
    pub bytes: u32,
}

/// What a chip's boot ROM must find in an image before it starts it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BootHeader {
    /// Only the vector table, at the start of flash.
    #[default]
    None,
    /// A checksummed second stage in the first 256 bytes, then the vector table.
    Rp2040Boot2,
    /// An image definition block within the first 4 KB.
    Rp2350ImageDef,
}

impl Board {
    /// Every board that has a name.
    pub fn all() -> &'static [Board] {
        static BOARDS: LazyLock<Vec<Board>> = LazyLock::new(parse_boards);
        &BOARDS
    }

    /// The board of this name, in any letter case.
    pub fn named(name: &str) -> Result<Board> {
        let found = Self::all()
            .iter()
            .find(|board| board.name.eq_ignore_ascii_case(name));
        found.cloned().ok_or_else(|| Error::UnknownBoard {
            name: name.to_owned(),
            known: Self::all().iter().map(|board| board.name.clone()).collect(),
        })
    }

    /// Where its figures come from, as `results.json` spells it.
    pub fn source(&self) -> &'static str {
        match self.machine {
            Machine::Silicon => "silicon",
            Machine::VirtualPico => "model",
            Machine::Qemu(_) => "qemu",
            Machine::Host => "host",
        }
    }

    /// What its figures count, as `results.json` spells it.
    pub fn unit(&self) -> &'static str {
        match self.machine {
            Machine::Silicon | Machine::VirtualPico => "cycles",
            Machine::Qemu(_) => "instructions",
            Machine::Host => "ns",
        }
    }

    /// The board time that every instruction takes, on a board that counts instructions.
    pub fn instruction_ns(&self) -> Option<u32> {
        matches!(self.machine, Machine::Qemu(_)).then_some(1 << QEMU_ICOUNT_SHIFT)
    }

    /// The board time that `count` of its [`unit`](Self::unit) take. An unknown clock is taken as
    /// a slow one, so that a wait is never too short.
    pub fn duration_of(&self, count: u64) -> Duration {
        const SLOW_CLOCK_HZ: u32 = 1_000_000;
        match self.machine {
            Machine::Host => Duration::from_nanos(count),
            Machine::Qemu(_) => Duration::from_nanos(count.saturating_mul(1 << QEMU_ICOUNT_SHIFT)),
            _ => Duration::from_secs(count) / self.clock_hz.unwrap_or(SLOW_CLOCK_HZ),
        }
    }
}

impl Region {
    /// Whether all of `bytes` bytes from `start` lie inside.
    pub fn contains(&self, start: u64, bytes: u64) -> bool {
        let first = u64::from(self.start);
        start >= first && start + bytes <= first + u64::from(self.bytes)
    }
}

impl std::fmt::Display for Tested {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Runs => "runs",
            Self::OnModel => "runs on a model",
            Self::Links => "links only",
            Self::Untried => "untried",
        })
    }
}

fn parse_boards() -> Vec<Board> {
    #[derive(Deserialize)]
    struct BoardsFile {
        board: Vec<toml::Table>,
    }
    let file: BoardsFile =
        toml::from_str(include_str!("../boards.toml")).expect("boards.toml is TOML");
    let mut entries: Vec<toml::Table> = Vec::new();
    for mut own in file.board {
        let mut entry = own.remove("like").map_or_else(toml::Table::new, |like| {
            let earlier = entries.iter().find(|entry| entry["name"] == like);
            earlier.expect("`like` names an earlier board").clone()
        });
        entry.extend(own);
        entries.push(entry);
    }
    let board = |entry: toml::Table| entry.try_into().expect("boards.toml describes boards");
    entries.into_iter().map(board).collect()
}
