//! A board made up from probe-rs's registry, for a chip that `boards.toml` does not have.

use probe_rs::CoreType;
use probe_rs::config::{MemoryRegion, NvmRegion, Registry, Target};

use crate::{Board, BootHeader, Error, Machine, Region, Result, Tested};

const USUAL_FLASH: [u64; 2] = [0, 0x0800_0000];
const MAIN_RAM: u64 = 0x2000_0000;

/// Chips, by the start of their name, that do not start a plain image or that one could lock.
const REFUSED: &[(&[&str], &str)] = &[
    (
        &[
            "MIMXRT", "STM32N6", "MEC17", "SF32", "PSE8", "VA108", "VA416",
        ],
        "boots only an image with a header for its external memory",
    ),
    (
        &["LPC", "OL23"],
        "boots only an image with a checksum or header in its vector table",
    ),
    (
        &["MK", "S32K", "MCXC", "MCXE"],
        "reads its security settings from the image, and a wrong value locks it",
    ),
    (
        &["R7FA", "R7KA"],
        "reads its option and security settings from the image",
    ),
    (
        &["CC13", "CC26", "CC23", "CC27"],
        "boots only with a customer configuration area",
    ),
    (
        &["ADuCM"],
        "reads a signature and its read protection from the image",
    ),
    (
        &["STM32WB0", "TLE98"],
        "boots only an image with a start-up record of its own",
    ),
    (
        &["CY8C6"],
        "needs an image for its Cortex-M0+ to start its Cortex-M4",
    ),
];

/// Cortex-M23 parts. The registry files them with the Cortex-M33, but they lack most of Thumb-2.
const BASELINE: &[&str] = &["GD32E23", "ATSAML10", "ATSAML11"];

impl Board {
    /// The board for a chip in probe-rs's registry. It has RTT only, and keeps its reset clock.
    pub fn for_chip(name: &str) -> Result<Board> {
        let target = find(name)?;
        let refuse = |reason| Error::UnsupportedChip {
            chip: target.name.clone(),
            reason,
        };
        let is_one_of = |prefixes: &[&str]| {
            prefixes
                .iter()
                .any(|prefix| target.name.starts_with(prefix))
        };

        // The registry does not say which parts have an FPU, so no image uses one.
        let triple = match target.cores[0].core_type {
            CoreType::Armv6m => "thumbv6m-none-eabi",
            CoreType::Armv8m if is_one_of(BASELINE) => "thumbv6m-none-eabi",
            CoreType::Armv7m | CoreType::Armv7em | CoreType::Armv8m => "thumbv7m-none-eabi",
            _ => return Err(refuse("is not a Cortex-M")),
        };
        if let Some((_, reason)) = REFUSED.iter().find(|(prefixes, _)| is_one_of(prefixes)) {
            return Err(refuse(reason));
        }
        let mut board = Board {
            name: target.name.clone(),
            description: "A chip from probe-rs's registry".to_owned(),
            machine: Machine::Silicon,
            tested: Tested::Untried,
            chip: Some(target.name.clone()),
            target: triple.to_owned(),
            flash: boot_flash(&target)
                .ok_or_else(|| refuse("has no boot flash that probe-rs can program"))?,
            ram: main_ram(&target).ok_or_else(|| refuse("has no RAM in probe-rs's registry"))?,
            boot_header: BootHeader::None,
            clock_hz: None,
            memory: "as after reset".to_owned(),
            setup: Vec::new(),
            uart: None,
        };
        // For a chip with external flash the registry gives the address window, not the size.
        let same_chip = |known: &&Board| {
            known
                .chip
                .as_ref()
                .is_some_and(|chip| target.name.starts_with(chip))
        };
        if let Some(known) = Board::all()
            .iter()
            .find(same_chip)
            .filter(|known| known.boot_header != BootHeader::None)
        {
            board.boot_header = known.boot_header;
            board.flash = known.flash;
            board.ram = known.ram;
            board.target.clone_from(&known.target);
        }
        Ok(board)
    }
}

pub(crate) fn find(name: &str) -> Result<Target> {
    let registry = Registry::from_builtin_families();
    registry.get_target_by_name(name).map_err(|_| {
        let mut similar = registry.search_chips(name);
        similar.truncate(8);
        Error::UnknownChip {
            name: name.to_owned(),
            similar,
        }
    })
}

fn regions_of_first_core(target: &Target) -> impl Iterator<Item = &MemoryRegion> {
    target
        .memory_map
        .iter()
        .filter(|region| region.cores().contains(&target.cores[0].name))
}

fn boot_flash(target: &Target) -> Option<Region> {
    let programmable = |start: &u64| {
        target
            .flash_algorithms
            .iter()
            .any(|algorithm| algorithm.flash_properties.address_range.contains(start))
    };
    // Some entries mark no region as the one that boots.
    let boots =
        |flash: &NvmRegion| flash.is_boot_memory() || USUAL_FLASH.contains(&flash.range.start);
    let flash = regions_of_first_core(target).filter_map(MemoryRegion::as_nvm_region);
    let usable =
        flash.filter(|flash| boots(flash) && !flash.is_alias && programmable(&flash.range.start));
    region(
        usable
            .min_by_key(|flash| (!flash.is_boot_memory(), flash.range.start))?
            .range
            .clone(),
    )
}

/// The RAM at the architecture's usual address, or else the largest. The first region may be
/// memory that only the instruction bus reaches.
fn main_ram(target: &Target) -> Option<Region> {
    let ram = regions_of_first_core(target).filter_map(MemoryRegion::as_ram_region);
    let ranges = ram.map(|ram| ram.range.clone());
    region(ranges.max_by_key(|range| (range.start == MAIN_RAM, range.end - range.start))?)
}

fn region(range: std::ops::Range<u64>) -> Option<Region> {
    Some(Region {
        start: range.start.try_into().ok()?,
        bytes: (range.end - range.start).try_into().ok()?,
    })
}
