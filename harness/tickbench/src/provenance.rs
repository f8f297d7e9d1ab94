//! Records whatever besides the tree can move a figure.

use std::process::Command;

use tickbench_reports::{Board, Results, Source, Unit};
use tickbench_rig::{Link, Machine, Selection};
use tickbench_wire::Counter;

use crate::board::{BoardFirmware, BoardSession};

/// Raise it when a figure changes its meaning, and tell the gate's `comparable.rs` which.
/// The first release was 1.
const METHOD: u32 = 2;

/// The results of a run on this board that has yet to begin.
pub fn empty_results(selection: &Selection) -> Results {
    let board = &selection.board;
    let (source, unit) = match board.machine {
        Machine::Silicon => (Source::Silicon, Unit::Cycles),
        Machine::VirtualPico => (Source::Model, Unit::Cycles),
        Machine::Qemu(_) => (Source::Qemu, Unit::Instructions),
        Machine::Host => (Source::Host, Unit::Nanoseconds),
    };
    let link = match selection.link {
        Link::Rtt => "rtt",
        Link::Serial => "serial",
    };
    let is_chip = board.machine != Machine::Host;
    let mut results = Results::new(Board {
        chip: board.chip.clone(),
        clock_hz: board.clock_hz.map(u64::from),
        placement: is_chip.then(|| board.memory.clone()),
        link: is_chip.then(|| link.into()),
        ..Board::new(&board.name, source, unit)
    });
    results.run.tickbench = Some(env!("CARGO_PKG_VERSION").into());
    results.run.method = Some(METHOD);
    results.run.probe_rs = board
        .chip
        .as_ref()
        .map(|_| tickbench_rig::PROBE_RS_VERSION.into());
    results.run.target = Some(board.target.clone());
    results.run.commit = commit();
    results
}

/// Notes an image that runs.
pub fn add_image(results: &mut Results, firmware: &BoardFirmware) {
    if let Some(image) = firmware.image() {
        results
            .run
            .images
            .insert(image.build_id().to_string(), image.hash());
        results.run.compiler = Some(image.compiler().to_owned());
    }
}

/// Notes what the firmware said of itself, and every retry.
pub fn add_session(results: &mut Results, session: &BoardSession) {
    results.run.retries = session.retries().to_vec();
    let Some(hello) = session.hello() else {
        return;
    };
    let board = &mut results.board;
    board.clock_hz = hello.clock_hz.map(u64::from).or(board.clock_hz);
    board.counter = hello.counter.map(|counter| {
        String::from(match counter {
            Counter::Dwt => "DWT CYCCNT",
            Counter::SysTick => "SysTick",
            Counter::Instructions => "SysTick under -icount",
            Counter::HostClock => "the host's clock",
        })
    });
}

/// The commit of the current folder, if it is in a repository.
fn commit() -> Option<String> {
    let describe = [
        "describe",
        "--always",
        "--dirty",
        "--abbrev=40",
        "--exclude=*",
    ];
    let output = Command::new("git").args(describe).output().ok()?;
    let text = String::from_utf8_lossy(&output.stdout);
    output.status.success().then(|| text.trim().to_owned())
}
