//! `tickbench self-test`

mod sequences;

use tickbench_image::{Platform, Recipe};
use tickbench_model::{Act, Step};
use tickbench_rig::{Board, BoardOptions, Machine, Selection};
use ticktree::Millis;

use super::boards::columns;
use super::rig_args::RigArgs;
use crate::board::BoardFirmware;
use crate::execute::{self, BoardSubject};
use crate::progress::RunProgress;
use crate::suite::LoadedProject;
use crate::{Error, Exit, OrExit, interrupt, output};
use sequences::Sequence;

const CALLS: usize = 33;

/// Count instruction sequences of known cost on a board, and set them beside the model
///
/// Run it first on a new board: it shows that flashing, the link and the cycle counter work. It
/// exits 1 if the counts cannot be right. On an RP2040 and on QEMU they must be exact.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tickbench self-test                 The model against the Arm manual
  tickbench self-test --board pico    A connected Pico beside both")]
pub struct Args {
    #[command(flatten)]
    rig: RigArgs,
}

/// What one board counted, for each sequence.
struct BoardCounts {
    board: Board,
    counts: Vec<CountRange>,
}

/// The least and the most of the calls after the first, which fills the flash cache.
#[derive(Clone, Copy)]
struct CountRange {
    least: u32,
    most: u32,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    interrupt::watch();
    let selection = args.rig.select(LoadedProject::here()?.as_ref())?;
    if selection.board.machine == Machine::Host {
        return Err(Error::bad_input(
            "the self-test runs Thumb instructions, which `host` cannot; name another --board",
        ));
    }
    let sequences = sequences::for_board(&selection.board);
    let mut selections = vec![selection];
    if selections[0].board.machine != Machine::VirtualPico {
        let model = BoardOptions {
            board: Some("virtual-pico".to_owned()),
            ..BoardOptions::default()
        };
        selections.push(model.select().or_exit(Exit::BadInput)?);
    }

    let progress = RunProgress::new(selections.len() * sequences.len());
    let counted = selections
        .iter()
        .map(|selection| count(&args.rig, selection, &sequences, &progress));
    let counted: Result<Vec<BoardCounts>, Error> = counted.collect();
    progress.finish();
    let counted = counted?;

    output::print(table(&sequences, &counted))?;
    let mut exit = Exit::Passed;
    for column in counted.iter().rev() {
        let verdict = column.judge(&sequences).unwrap_or_else(|fault| {
            exit = Exit::Failed;
            fault
        });
        output::print(format_args!("\n{}: {verdict}", column.board.name))?;
    }
    output::print("\n")?;
    Ok(exit)
}

fn count(
    rig: &RigArgs,
    selection: &Selection,
    sequences: &[&Sequence],
    progress: &RunProgress,
) -> Result<BoardCounts, Error> {
    let (mut session, _) = rig.open(selection, progress)?;
    let mut recipe = Recipe {
        tables: false,
        ..Recipe::new(Platform::of(&selection.board, selection.baud))
    };
    sequences::add_to(&mut recipe, sequences);
    let firmware: BoardFirmware =
        match tickbench_image::build(&recipe, &mut |line| progress.note(line)) {
            Err(_) if interrupt::requested() => return Err(Error::interrupted()),
            image => image.or_exit(Exit::BuildFailed)?.into(),
        };

    let calls = vec![Step::new(Millis(0), Act::Tick); CALLS];
    let mut counts = Vec::new();
    for &&Sequence { name, .. } in sequences {
        let subject = BoardSubject::Built {
            name,
            engine: "function",
        };
        let mut ticks = session
            .attempt(name, &firmware, |client| {
                execute::count(client, subject, &calls)
            })?
            .ticks;
        ticks.get_mut(1..).unwrap_or_default().sort_unstable();
        let [_first, least, .., most] = ticks[..] else {
            return Err(Error::new(
                Exit::RigFault,
                format_args!("the board gave no counts for {name:?}"),
            ));
        };
        counts.push(CountRange { least, most });
        progress.advance();
    }
    session.close()?;
    Ok(BoardCounts {
        board: selection.board.clone(),
        counts,
    })
}

fn table(sequences: &[&Sequence], counted: &[BoardCounts]) -> String {
    let heading = |column: &BoardCounts| {
        format!(
            "{}\n{} {}",
            column.board.name,
            column.board.source(),
            column.board.unit()
        )
    };
    let mut rows = vec![vec![
        "Sequence".to_owned(),
        "Instructions".to_owned(),
        "Cortex-M0+ manual\ncycles".to_owned(),
    ]];
    rows[0].extend(counted.iter().rev().map(heading));
    for (index, sequence) in sequences.iter().enumerate() {
        let mut row = vec![
            sequence.name.to_owned(),
            sequence.instructions.to_string(),
            sequence.cycles.to_string(),
        ];
        row.extend(
            counted
                .iter()
                .rev()
                .map(|column| match column.counts[index] {
                    CountRange { least, most } if least == most => least.to_string(),
                    CountRange { least, most } => format!("{least} to {most}"),
                }),
        );
        rows.push(row);
    }
    columns(rows)
}

impl BoardCounts {
    /// What the counts show, or why they cannot be right.
    fn judge(&self, sequences: &[&Sequence]) -> Result<String, String> {
        let is_rp2040 = self.board.chip.as_deref() == Some("RP2040");
        let counts_instructions = self.board.instruction_ns().is_some();
        let is_wrong = |sequence: &Sequence, count| {
            if counts_instructions {
                count != sequence.instructions
            } else if is_rp2040 {
                count != sequence.cycles
            } else {
                // No Cortex-M retires more than two instructions a cycle. The short sequences are
                // left out, because calibration takes a Cortex-M0+'s cost off them.
                sequence.instructions > 1000 && count < sequence.instructions / 2
            }
        };
        let pairs = sequences.iter().zip(&self.counts);
        let wrong: Vec<&str> = pairs
            .filter(|(sequence, counts)| is_wrong(sequence, counts.least))
            .map(|pair| pair.0.name)
            .collect();
        if !wrong.is_empty() {
            Err(format!(
                "FAILED. These counts are not what they must be, so do not rely on its figures: {}.",
                wrong.join("; ")
            ))
        } else if is_rp2040 || counts_instructions {
            Ok("passed. Every count is exact.".to_owned())
        } else {
            Ok("passed. Its counter advances with the work; its core and memory need not match the model.".to_owned())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(board: &str, count: fn(&Sequence) -> u32) -> bool {
        let board = Board::named(board).unwrap();
        let sequences = sequences::for_board(&board);
        let counts = sequences
            .iter()
            .map(|sequence| CountRange {
                least: count(sequence),
                most: u32::MAX,
            })
            .collect();
        BoardCounts { board, counts }.judge(&sequences).is_ok()
    }

    #[test]
    fn a_pico_must_match_the_manual() {
        assert!(passes("pico", |sequence| sequence.cycles));
        assert!(!passes("pico", |sequence| sequence.cycles
            + u32::from(sequence.name.contains("pop the PC"))));
    }

    #[test]
    fn another_core_may_differ_but_its_counter_must_advance() {
        assert!(passes("nucleo-f401re", |sequence| sequence.instructions * 3));
        assert!(!passes("nucleo-f401re", |_| 2));
    }
}
