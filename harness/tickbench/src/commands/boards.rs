//! `tickbench boards`

use std::fmt::Write;

use tabled::settings::{Padding, Style};
use tickbench_rig::{Board, Machine, plugged_probes};

use crate::{Error, Exit, OrExit, output};

/// List the boards, and the debug probes that are plugged in
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tickbench boards                  List them all
  tickbench boards nucleo-f401re    Show one board's memory, clock and wiring
  tickbench boards STM32F407VG      Show what --chip would use for a chip")]
pub struct Args {
    /// A board or a probe-rs chip to show in full
    name: Option<String>,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    let text = match &args.name {
        None => list(),
        Some(name) => details(&find(name).or_exit(Exit::BadInput)?),
    };
    output::print(text)?;
    Ok(Exit::Passed)
}

fn find(name: &str) -> tickbench_rig::Result<Board> {
    Board::named(name).or_else(|no_board| match Board::for_chip(name) {
        Err(tickbench_rig::Error::UnknownChip { similar, .. }) if similar.is_empty() => {
            Err(no_board)
        }
        chip => chip,
    })
}

/// Columns with two spaces between them.
pub(super) fn columns<R: IntoIterator<Item: Into<String>>>(
    rows: impl IntoIterator<Item = R>,
) -> String {
    let mut table = tabled::builder::Builder::from_iter(rows).build();
    let text = table
        .with(Style::empty())
        .with(Padding::new(0, 2, 0, 0))
        .to_string();
    text.lines()
        .flat_map(|line| [line.trim_end(), "\n"])
        .collect()
}

fn list() -> String {
    let heading = ["Board", "What it is", "Counts", "Tested"].map(String::from);
    let rows = Board::all().iter().map(|board| {
        [
            board.name.clone(),
            board.description.clone(),
            board.unit().to_owned(),
            board.tested.to_string(),
        ]
    });
    let mut text = columns([heading].into_iter().chain(rows));
    text += "\nNone has run on silicon. The cycles of virtual-pico, the default, are modelled.\n\
             Another Cortex-M chip that probe-rs knows takes --chip NAME.\n\n";
    let probes = plugged_probes();
    if probes.is_empty() {
        text += "No debug probe is plugged in.\n";
    }
    for probe in probes {
        _ = writeln!(text, "Plugged in: {probe}");
    }
    text
}

fn details(board: &Board) -> String {
    let region = |region: tickbench_rig::Region| {
        format!("{} KB at {:#010x}", region.bytes / 1024, region.start)
    };
    let mut rows = vec![
        (
            "Figures",
            format!("{}, from source `{}`", board.unit(), board.source()),
        ),
        ("Tested", board.tested.to_string()),
    ];
    rows.extend(board.chip.clone().map(|chip| ("Chip", chip)));
    if board.machine != Machine::Host {
        let clock = board
            .clock_hz
            .map(|hz| format!("{} MHz", f64::from(hz) / 1e6));
        rows.extend([
            ("Target", board.target.clone()),
            ("Flash", region(board.flash)),
            ("RAM", region(board.ram)),
            ("Clock", clock.unwrap_or("as after reset".to_owned())),
            ("Memory", board.memory.clone()),
            (
                "Serial",
                board
                    .uart
                    .as_ref()
                    .map_or("none; use RTT".to_owned(), |uart| uart.pins.clone()),
            ),
        ]);
    }
    let rows = rows
        .into_iter()
        .map(|(name, value)| [name.to_owned(), value]);
    format!("{}: {}\n{}", board.name, board.description, columns(rows))
}
