//! `tickbench hil`

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;

use tickbench_reports::{Baseline, Engine, OutDir, Results, render};
use tickbench_rig::Selection;

use super::check::TreeArgs;
use super::report::{GateArgs, terminal};
use super::rig_args::{EngineArg, RigArgs};
use crate::measure::{Method, worst};
use crate::progress::Progress;
use crate::random::RandomArgs;
use crate::run::{Plan, Run};
use crate::suite::{self, Filters, Item, OwnImage, Project, Shard, Work};
use crate::tree::Tree;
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
    shard: Option<Shard>,

    /// Run an image that you built, with the agent in it
    #[arg(long, value_name = "FILE")]
    elf: Option<PathBuf>,

    #[command(flatten)]
    tree: TreeArgs,

    /// Measure only this form of each tree
    #[arg(long, ignore_case = true, help_heading = "Measuring")]
    engine: Option<EngineArg>,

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

/// Everything that the command line names, loaded and checked.
struct Inputs {
    project: Option<Project>,
    suite: Vec<Item>,
    is_bundled: bool,
    own_image: Option<OwnImage>,
    own_trees: BTreeMap<String, Tree>,
    filters: Filters,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    if args.list {
        return list(&args);
    }
    interrupt::watch();
    // The baseline may be the very file that is about to be retired.
    let baseline = args.gate.load();
    let out = OutDir::prepare(&args.out).or_exit(Exit::BadInput)?;
    worst::retire_witnesses(&out)?;
    let (baseline, inputs) = (baseline?, Inputs::load(&args)?);
    let selection = args.rig.select(inputs.project.as_ref())?;
    let mut results = empty_results(&args, &inputs, &selection, baseline.as_ref())?;

    let plan = inputs.plan(args.shard);
    if plan.chosen.is_empty() {
        out.write(&results).or_exit(Exit::BadInput)?;
        let cause = "there is nothing to run; `tickbench hil --list` prints the names in the suite";
        return Err(Error::new(Exit::NothingRan, cause));
    }
    let progress = Progress::new(plan.chosen.len());
    let ended = execute(&args, &plan, &selection, &progress, &mut results);
    progress.finish();
    if let Err(error) = ended {
        verdicts::cut_short(&mut results, &error);
    }
    if interrupt::requested() {
        verdicts::cut_short(&mut results, &Error::interrupted());
    }
    publish(&results, &out)
}

fn empty_results(
    args: &Args,
    inputs: &Inputs,
    selection: &Selection,
    baseline: Option<&Baseline>,
) -> Result<Results, Error> {
    let mut results = provenance::empty_results(selection);
    results.run.filters = args.filter.clone();
    results.run.engine = args.engine.map(Engine::from);
    results.run.shard = args.shard.map(|shard| shard.of(&inputs.filtered()));
    if !matches!(inputs.own_image, Some(OwnImage::Elf(_))) {
        results.run.profile = Some(format!("opt-level={}", args.rig.opt_level.name()));
    }
    if let Some(baseline) = baseline {
        results.compare_with(baseline).or_exit(Exit::BadInput)?;
    }
    Ok(results)
}

fn execute(
    args: &Args,
    plan: &Plan<'_>,
    selection: &Selection,
    progress: &Progress,
    results: &mut Results,
) -> Result<(), Error> {
    let (mut session, workshop) = args.rig.open(selection, progress)?;
    let method = Method {
        samples: args.samples,
        engine: args.engine.map(Into::into),
        in_depth: true,
    };
    let mut run = Run {
        plan,
        method,
        workshop,
        session: &mut session,
        progress,
        results,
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
    let written = out
        .write(results)
        .and_then(|()| worst::save_witnesses(results, out));
    let has_findings = !(results.scenarios.is_empty()
        && results.benchmarks.is_empty()
        && results.functions.is_empty());
    if has_findings || results.partial.is_none() {
        output::print(render::terminal(results, terminal()))?;
    }
    written.or_exit(Exit::BadInput)?;
    if has_findings {
        output::note(format_args!("Reports are in {}", out.path().display()));
    }
    match &results.partial {
        Some(partial) => Err(Error::new(results.verdict(), &partial.cause)),
        None => Ok(results.verdict()),
    }
}

fn list(args: &Args) -> Result<Exit, Error> {
    let inputs = Inputs::load(args)?;
    let mut text = String::new();
    for item in inputs
        .plan(args.shard)
        .chosen
        .into_iter()
        .filter(|item| inputs.filters.allow(&item.name))
    {
        let _ = writeln!(
            text,
            "{:9}{}",
            item.kind(),
            ticktree_xml::printable(&item.name)
        );
    }
    output::print(&text)?;
    Ok(if text.is_empty() {
        Exit::NothingRan
    } else {
        Exit::Passed
    })
}

impl Inputs {
    fn load(args: &Args) -> Result<Self, Error> {
        let mut paths = args.paths.clone();
        let project = Project::find(&mut paths)?;
        let mut options = args.tree.options();
        let mut own_image = args.elf.clone().map(OwnImage::Elf);
        let mut own_trees = BTreeMap::new();
        let random = args.random.items(&args.out);
        let runs_usual_suite = paths.is_empty() && random.is_empty();
        let measures_own_image = runs_usual_suite || args.elf.is_some();
        if let Some(project) = &project {
            own_trees = project.trees(&options)?;
            project.extend(&mut options)?;
            if own_image.is_none() {
                own_image = project.image()?;
            }
            if runs_usual_suite {
                paths = project.suite()?;
            }
        }
        let is_bundled = runs_usual_suite && project.is_none() && own_image.is_none();
        let mut suite = if is_bundled {
            suite::bundled()?
        } else {
            suite::load(&paths, &options)?
        };
        suite.extend(random);
        match &own_image {
            Some(OwnImage::Elf(_)) if args.offsets > 1 => {
                return Err(Error::bad_input(
                    "--offsets links the firmware again, which needs `firmware` in place of `elf` in the project file",
                ));
            }
            Some(_) => suite.extend(measures_own_image.then(Item::registered)),
            None => suite.iter().try_for_each(refuse_firmware_tree)?,
        }
        for item in &suite {
            if let (Work::Benchmark(benchmark), false) = (&item.work, args.list || is_bundled) {
                benchmark
                    .tree
                    .definition()
                    .warnings()
                    .iter()
                    .for_each(super::check::report);
            }
        }
        let filters = Filters(args.filter.clone());
        Ok(Self {
            project,
            suite,
            is_bundled,
            own_image,
            own_trees,
            filters,
        })
    }

    /// Only the image knows the names of what it registers, so that item is filtered later.
    fn filtered(&self) -> Vec<&Item> {
        let is_wanted =
            |item: &&Item| matches!(item.work, Work::Registered) || self.filters.allow(&item.name);
        self.suite.iter().filter(is_wanted).collect()
    }

    fn plan(&self, shard: Option<Shard>) -> Plan<'_> {
        let numbered = self.filtered().into_iter().enumerate();
        let chosen =
            numbered.filter(|&(position, _)| shard.is_none_or(|shard| shard.has(position)));
        Plan {
            suite: &self.suite,
            chosen: chosen.map(|it| it.1).collect(),
            filters: &self.filters,
            is_bundled: self.is_bundled,
            own_image: self.own_image.clone(),
            own_trees: &self.own_trees,
        }
    }
}

fn refuse_firmware_tree(item: &Item) -> Result<(), Error> {
    match &item.work {
        Work::Scenario(scenario) if scenario.firmware_tree().is_some() => Err(scenario
            .tree_problem(
                "this names a tree in your firmware, and the run has no firmware of yours",
                "name an .xml file, run in the folder of your tickbench.toml, or give --elf",
            )),
        _ => Ok(()),
    }
}
