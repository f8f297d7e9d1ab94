//! `tickbench report`

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use tickbench_reports::render::{Format, Terminal};
use tickbench_reports::{Baseline, Saved, Threshold, Thresholds, Verdict, merge};

use crate::{Error, Exit, OrExit, output};

/// Merge saved results and print them in any format
///
/// Shards of one board become one run; different boards are shown side by side. The exit code is
/// that of the merged run, so a failed scenario or a broken gate fails this command too.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tickbench report out/results.json --format html > report.html
  tickbench report shard-*/results.json --format json > results.json
  tickbench report pico.json nucleo.json
  tickbench report results.json --baseline main.json --format md > comment.md")]
pub struct Args {
    /// Files that `tickbench hil` wrote
    #[arg(required = true, value_name = "RESULTS.json")]
    results: Vec<PathBuf>,

    /// What to print
    #[arg(long, default_value = "text", value_parser = format_parser(), ignore_case = true)]
    format: Format,

    #[command(flatten)]
    gate: GateArgs,
}

// The options that hold a run to a baseline. A doc comment here would replace the command's help.
#[derive(clap::Args)]
#[command(next_help_heading = "Gates")]
pub struct GateArgs {
    /// Exit 3 if a figure has grown past its threshold since these results, or a benchmark has
    /// vanished. Repeat it for each shard or board
    #[arg(long, value_name = "RESULTS.json")]
    baseline: Vec<PathBuf>,

    /// How much a tick may grow: a percentage, an amount, or both, of which the larger applies
    #[arg(long, value_name = "GROWTH", requires = "baseline")]
    #[arg(default_value_t = Thresholds::default().cycles)]
    cycles_threshold: Threshold,

    /// How much RAM may grow, in percent and bytes
    #[arg(long, value_name = "GROWTH", requires = "baseline")]
    #[arg(default_value_t = Thresholds::default().ram)]
    ram_threshold: Threshold,

    /// How much stack may grow, in percent and bytes
    #[arg(long, value_name = "GROWTH", requires = "baseline")]
    #[arg(default_value_t = Thresholds::default().stack)]
    stack_threshold: Threshold,

    /// How much flash may grow, in percent and bytes
    #[arg(long, value_name = "GROWTH", requires = "baseline")]
    #[arg(default_value_t = Thresholds::default().flash)]
    flash_threshold: Threshold,
}

impl GateArgs {
    /// The baseline's files.
    pub fn files(&self) -> &[PathBuf] {
        &self.baseline
    }

    /// Opens the baseline, if one was named.
    pub fn load(&self) -> Result<Option<Baseline>, Error> {
        if self.baseline.is_empty() {
            return Ok(None);
        }
        let thresholds = Thresholds {
            cycles: self.cycles_threshold,
            ram: self.ram_threshold,
            stack: self.stack_threshold,
            flash: self.flash_threshold,
        };
        Baseline::load(&self.baseline, thresholds)
            .map(Some)
            .or_exit(Exit::BadInput)
    }
}

fn format_parser() -> impl TypedValueParser<Value = Format> {
    let values = Format::ALL
        .iter()
        .map(|f| PossibleValue::new(f.name()).help(f.help()));
    PossibleValuesParser::new(values).map(|name| {
        let mut formats = Format::ALL.iter();
        *formats
            .find(|f| f.name().eq_ignore_ascii_case(&name))
            .expect("clap checked the name")
    })
}

/// What standard output can show. Colour is stripped on the way out where it is not wanted.
pub fn terminal() -> Terminal {
    let size = terminal_size::terminal_size_of(std::io::stdout());
    Terminal {
        width: size.map(|(width, _)| width.0.into()),
        color: true,
    }
}

pub fn run(args: Args) -> Result<Exit, Error> {
    let saved = Saved::load(&args.results).or_exit(Exit::BadInput)?;
    let mut runs = merge(saved).or_exit(Exit::BadInput)?;
    if let Some(baseline) = args.gate.load()? {
        for run in &mut runs {
            run.compare_with(&baseline).or_exit(Exit::BadInput)?;
        }
    }
    let verdict = Verdict::of(&runs);
    if args.format == Format::Text {
        output::print(terminal().render(&runs))?;
    } else {
        output::print(args.format.render(&runs))?;
        if verdict != Verdict::Passed {
            output::note(terminal().conclusion(&runs).trim_end());
        }
    }
    Ok(verdict)
}
