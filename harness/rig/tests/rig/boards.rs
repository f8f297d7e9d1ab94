//! The board facts against probe-rs's registry, and the options that choose a board.

use clap::Parser;
use probe_rs::config::{MemoryRegion, Registry};
use tickbench_rig::{
    Board, BoardOptions, BootHeader, Error, Link, Machine, Region, Result, Selection, SetupStep,
};

#[derive(Parser)]
struct Command {
    #[command(flatten)]
    options: BoardOptions,
}

fn options(line: &str) -> BoardOptions {
    Command::parse_from(["hil"].into_iter().chain(line.split_whitespace())).options
}

fn select(line: &str) -> Result<Selection> {
    options(line).select()
}

#[test]
fn every_board_lies_within_its_chips_memory_map() {
    let registry = Registry::from_builtin_families();
    for board in Board::all() {
        let Some(chip) = &board.chip else { continue };
        let target = registry.get_target_by_name(chip).unwrap();
        let covers = |region: Region, kind: fn(&MemoryRegion) -> bool| {
            let mut addresses = (region.start..region.start + region.bytes).step_by(1024);
            addresses.all(|address| {
                target
                    .memory_map
                    .iter()
                    .any(|map| kind(map) && map.contains(address.into()))
            })
        };
        assert!(covers(board.flash, MemoryRegion::is_nvm), "{}", board.name);
        assert!(covers(board.ram, MemoryRegion::is_ram), "{}", board.name);
    }
}

#[test]
fn the_two_picos_run_one_image() {
    let [real, model] = ["pico", "virtual-pico"].map(|name| Board::named(name).unwrap());
    let facts = |board: Board| {
        (
            board.target,
            board.flash,
            board.ram,
            board.boot_header,
            board.setup,
            board.uart,
        )
    };
    assert_eq!((real.source(), model.source()), ("silicon", "model"));
    assert_eq!(facts(real), facts(model));
}

#[test]
fn baud_divisors_are_those_of_the_datasheets() {
    for (name, register, expected) in [
        ("pico", 0x4003_4024, 67),
        ("pico", 0x4003_4028, 52),
        ("nrf52840-dk", 0x4000_2524, 0x01d7_e000),
        ("nucleo-f401re", 0x4000_4408, 0x8b),
        ("nucleo-g071rb", 0x4000_440c, 0x8b),
        ("blue-pill", 0x4001_3808, 0x45),
    ] {
        let board = Board::named(name).unwrap();
        let steps = board
            .uart
            .unwrap()
            .setup(board.clock_hz.unwrap(), 115_200)
            .unwrap();
        assert!(
            steps.contains(&SetupStep::Write {
                address: register,
                value: expected
            }),
            "{name}: {steps:x?}"
        );
    }
}

#[test]
fn a_chip_gets_its_boot_flash_and_its_main_ram() {
    for (chip, target, flash, ram) in [
        (
            "STM32F407VG",
            "thumbv7m-none-eabi",
            0x0800_0000,
            0x2000_0000,
        ),
        (
            "stm32h743zi",
            "thumbv7m-none-eabi",
            0x0800_0000,
            0x2000_0000,
        ),
        (
            "CH32F103C8T6",
            "thumbv7m-none-eabi",
            0x0800_0000,
            0x2000_0000,
        ),
        ("ATSAMD21G18A", "thumbv6m-none-eabi", 0, 0x2000_0000),
        ("GD32E230C8", "thumbv6m-none-eabi", 0x0800_0000, 0x2000_0000),
    ] {
        let board = Board::for_chip(chip).unwrap();
        assert_eq!(
            (&*board.target, board.flash.start, board.ram.start),
            (target, flash, ram),
            "{chip}"
        );
    }
    let rp2040 = Board::for_chip("rp2040").unwrap();
    assert_eq!(
        (rp2040.boot_header, rp2040.flash.bytes),
        (BootHeader::Rp2040Boot2, 2 << 20)
    );
}

#[test]
fn a_chip_that_needs_a_header_or_is_no_cortex_m_is_refused() {
    for chip in [
        "MIMXRT1060",
        "LPC845M301JBD48",
        "LPC55S69JBD100",
        "R7FA4M1AB",
        "RP235x_riscv",
        "fe310-g002",
    ] {
        let error = Board::for_chip(chip).unwrap_err();
        assert!(matches!(error, Error::UnsupportedChip { .. }), "{error}");
    }
}

#[test]
fn with_nothing_named_the_run_is_emulated_and_says_so() {
    let selection = BoardOptions::default().select().unwrap();
    assert_eq!(
        (&selection.board.machine, selection.link),
        (&Machine::VirtualPico, Link::Rtt)
    );
    assert!(selection.notice().unwrap().contains("virtual-pico"));
    assert_eq!(select("--board virtual-pico").unwrap().notice(), None);
}

#[test]
fn the_link_follows_from_the_board_and_the_port() {
    for (line, link) in [
        ("--board Pico", Link::Rtt),
        ("--board pico --chip rp2040 --port COM3", Link::Serial),
        ("--board qemu-m4", Link::Serial),
        ("--link SERIAL", Link::Serial),
    ] {
        assert_eq!(select(line).unwrap().link, link, "{line}");
    }
}

#[test]
fn options_that_cannot_work_say_what_would() {
    for (line, remedy) in [
        ("--board piko", "pico, virtual-pico"),
        ("--chip STM32F4", "STM32F401"),
        ("--board pico --chip STM32F401RE", "only one of them"),
        ("--probe 2e8a:000c", "add --board or --chip"),
        ("--port /dev/ttyACM0", "--board"),
        ("--board pico --link serial", "needs --port"),
        (
            "--board pico --link rtt --port COM3",
            "leave one of them out",
        ),
        ("--board qemu-m0 --link rtt", "--link serial"),
        ("--chip STM32F407VG --port COM3", "--link rtt"),
        (
            "--board blue-pill --port COM3 --baud 2000000",
            "--baud 115200",
        ),
        ("--link serial --baud 0", "--baud 115200"),
    ] {
        let error = select(line).unwrap_err();
        assert!(
            error.is_usage() && error.to_string().contains(remedy),
            "{line}: {error}"
        );
    }
}

#[test]
fn a_project_files_hardware_is_not_mixed_with_another_board() {
    let project = || options("--board pico --port COM3 --speed 500");
    let same = options("--speed 100").or(project());
    assert_eq!(
        (same.board.as_deref(), same.port.as_deref(), same.speed),
        (Some("pico"), Some("COM3"), Some(100))
    );
    assert_eq!(
        options("--board virtual-pico")
            .or(project())
            .select()
            .unwrap()
            .link,
        Link::Rtt
    );
    assert_eq!(
        options("--link rtt").or(project()).select().unwrap().link,
        Link::Rtt
    );
}

#[test]
fn a_named_chip_keeps_the_projects_probe_and_never_its_emulator() {
    let real = options("--chip RP2040").or(options("--board pico --probe 2e8a:000c:A1"));
    assert!(real.probe.is_some());
    let chip = options("--chip RP2040").or(options("--board virtual-pico"));
    assert_eq!(chip.select().unwrap().board.machine, Machine::Silicon);
}
