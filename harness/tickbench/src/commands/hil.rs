//! `tickbench hil`

mod inputs;
mod warnings;

use std::fmt::Write;
use std::path::PathBuf;

use tickbench_reports::{Engine, Results, render};
use tickbench_rig::Selection;

use super::check::TreeArgs;
use super::report::{GateArgs, terminal};
use super::rig_args::{RigArgs, engine_parser};
use crate::image_builder::OwnImage;
use crate::measure::MeasureOptions;
use crate::out_dir::OutDir;
use crate::progress::RunProgress;
use crate::random::RandomArgs;
use crate::run::SuiteRun;
use crate::suite::{RunPlan, ShardArg};
use crate::{Error, Exit, OrExit, interrupt, output, provenance, verdicts};

/// Build, flash, run scenarios and benchmarks, and report
///
/// Real hardware is touched only when it is named. Otherwise the run uses an emulated Pico.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tickbench hil                                  This folder's project, or else the bundled suite
  tickbench hil my_tree.xml                      Measure a tree in both forms
  tickbench hil scenarios/ --filter dock         Run some of a folder's scenarios
  tickbench hil --board pico                     The same on a connected Pico
  tickbench hil --random 1000 --seed 7           Compare random trees with the reference model
  tickbench hil --elf target/firmware.elf        Run an image that you built
  tickbench hil --baseline main/results.json     Exit 3 if anything has grown")]
pub struct Args {
    /// Scenarios (.toml), folders of them, bare trees (.xml), or a project's folder
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Where results.json, report.md, report.html and junit.xml go
    #[arg(long, value_name = "DIR", default_value = "target/tickbench")]
    out: PathBuf,

    /// Run only what has this text in its name. Repeat it for more
    #[arg(long, short, value_name = "TEXT")]
    filter: Vec<String>,

    /// Print what would run, and stop
    #[arg(long)]
    list: bool,

    /// Run part K of N, counted from 1. `tickbench report` merges the parts
    #[arg(long, value_name = "K/N")]
    shard: Option<ShardArg>,

    /// Run an image that you built, with the agent in it
    #[arg(long, value_name = "FILE")]
    elf: Option<PathBuf>,

    #[command(flatten)]
    tree: TreeArgs,

    /// Run and measure only this form of each tree, whatever a scenario says
    #[arg(long, ignore_case = true, help_heading = "Measuring")]
    #[arg(value_parser = engine_parser())]
    engine: Option<Engine>,

    /// Count at least this many ticks [default: 100000, and a few hundred on an emulator]
    #[arg(long, value_name = "N", help_heading = "Measuring")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=1_000_000_000))]
    samples: Option<u64>,

    /// Link at this many code offsets and report the range, to tell a change from alignment noise
    #[arg(
        long,
        value_name = "N",
        default_value_t = 1,
        help_heading = "Measuring"
    )]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=32), conflicts_with = "elf")]
    offsets: u32,

    #[command(flatten)]
    random: RandomArgs,

    #[command(flatten)]
    rig: RigArgs,

    #[command(flatten)]
    gate: GateArgs,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    if args.list {
        return list(&args);
    }
    interrupt::watch();
    // Read first: retiring the last run's results may put a file where a missing baseline is sought.
    let baseline = args.gate.load();
    let named: Vec<_> = args
        .gate
        .files()
        .iter()
        .chain(&args.paths)
        .chain(&args.elf)
        .collect();
    let out = OutDir::prepare(&args.out, &named, |name| args.random.may_save(name))?;
    let (baseline, (plan, project, passed_over)) = (baseline?, inputs::load(&args)?);
    let selection = args.rig.select(project.as_ref())?;
    let mut results = empty_results(&args, &plan, &selection);
    results.warnings.extend_from_slice(&passed_over);
    if let Some(baseline) = &baseline {
        results.compare_with(baseline).or_exit(Exit::BadInput)?;
    }

    let chosen = plan.chosen();
    if chosen.is_empty() {
        // All that the filter names may have vanished since the baseline.
        if results.verdict() == Exit::GateBroken {
            return publish(&results, &out);
        }
        out.write(&results)?;
        warnings::print(&passed_over);
        let cause = "there is nothing to run; `tickbench hil --list` prints the names in the suite";
        return Err(Error::new(Exit::NothingRan, cause));
    }
    warnings::of_trees(&chosen, &mut results);
    let progress = RunProgress::new(chosen.len());
    let ended = execute(&args, &plan, &selection, &progress, &mut results);
    progress.finish();
    match ended {
        Ok(()) => warnings::of_flags(&args, &plan, &mut results),
        Err(error) => verdicts::cut_short(&mut results, &error),
    }
    if interrupt::requested() {
        verdicts::cut_short(&mut results, &Error::interrupted());
    }
    publish(&results, &out)
}

fn empty_results(args: &Args, plan: &RunPlan, selection: &Selection) -> Results {
    let mut results = provenance::empty_results(selection);
    results.run.filters = args.filter.clone();
    results.run.engine = args.engine;
    results.run.shard = args.shard.map(|shard| shard.of(&plan.filtered()));
    if !matches!(plan.own_image, Some(OwnImage::Elf(_))) {
        let level = args.rig.opt_level.unwrap_or_default();
        results.run.profile = Some(format!("opt-level={}", level.name()));
    }
    results
}

fn execute(
    args: &Args,
    plan: &RunPlan,
    selection: &Selection,
    progress: &RunProgress,
    results: &mut Results,
) -> Result<(), Error> {
    let (mut session, builder) = args.rig.open(selection, progress)?;
    let options = MeasureOptions {
        samples: args.samples,
        engine: args.engine,
        in_depth: true,
    };
    let mut run = SuiteRun {
        plan,
        options,
        builder,
        session: &mut session,
        progress,
        results,
        own_trees: Default::default(),
        scenario_costs: Vec::new(),
    };
    let ended = run
        .all()
        .and_then(|()| run.at_offsets(args.offsets))
        .and_then(|()| session.close());
    provenance::add_session(results, &session);
    ended
}

fn publish(results: &Results, out: &OutDir) -> Result<Exit, Error> {
    // The terminal gets the results even if the disk will not take them.
    let written = out.write(results);
    let has_findings = !(results.scenarios.is_empty()
        && results.benchmarks.is_empty()
        && results.functions.is_empty());
    if has_findings || results.partial.is_none() {
        output::print(render::terminal(results, terminal()))?;
    }
    written?;
    if has_findings {
        output::note(format_args!("Reports are in {}", out.path().display()));
    }
    match &results.partial {
        Some(partial) => Err(Error::new(results.verdict(), &partial.cause)),
        None => Ok(results.verdict()),
    }
}

fn list(args: &Args) -> Result<Exit, Error> {
    let (plan, _, passed_over) = inputs::load(args)?;
    warnings::print(&passed_over);
    let mut text = String::new();
    for item in plan.chosen() {
        if plan.filters.allow(&item.name) {
            let name = ticktree_xml::printable(&item.name);
            let _ = writeln!(text, "{:9}{name}", item.kind());
        }
    }
    output::print(&text)?;
    Ok(if text.is_empty() {
        Exit::NothingRan
    } else {
        Exit::Passed
    })
}
