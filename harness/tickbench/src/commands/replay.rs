//! `tickbench replay`

use std::path::PathBuf;

use tickbench_model::trace::{self, Case};
use tickbench_reports::Engine;
use ticktree_xml::{Definition, printable};

use super::rig_args::{RigArgs, engine_parser};
use crate::board::ItemError;
use crate::execute::check_case;
use crate::image_builder::ImageNeeds;
use crate::progress::RunProgress;
use crate::suite::{Filters, LoadedProject};
use crate::tree::LoadedTree;
use crate::{Error, Exit, OrExit, interrupt, output};

/// Run recorded traces, and compare every call, halt and status
///
/// The last line on standard output is "N passed, M failed".
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tickbench replay cases.jsonl
  tickbench replay cases.jsonl --board host --engine compiled
  tickbench replay witness.jsonl --board pico")]
pub struct Args {
    /// Files with one case a line
    #[arg(required = true, value_name = "CASES.jsonl")]
    files: Vec<PathBuf>,

    /// The form in which the trees run
    #[arg(long, default_value = "table", ignore_case = true, value_parser = engine_parser())]
    engine: Engine,

    /// Run only the cases that have this text in their id. Repeat it for more
    #[arg(long, short, value_name = "TEXT")]
    filter: Vec<String>,

    #[command(flatten)]
    rig: RigArgs,
}

struct ReplayJob {
    /// Its file, line and id.
    title: String,
    case: Case,
    /// A recorded tree that we refuse is a failure to match the recording.
    tree: Result<LoadedTree, Error>,
}

#[derive(Default)]
struct ReplayTally {
    passed: usize,
    failed: usize,
    /// Why a case could not be run.
    unfit: Option<Error>,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    interrupt::watch();
    let jobs = load(&args)?;
    let mut tally = ReplayTally::default();
    let progress = RunProgress::new(jobs.len());
    let ended = replay(&args, &jobs, &progress, &mut tally);
    progress.finish();
    let (passed, failed) = (tally.passed, tally.failed);
    output::print(format_args!("{passed} passed, {failed} failed\n"))?;
    let exit = if failed > 0 {
        Exit::Failed
    } else {
        Exit::Passed
    };
    match ended.err().or(tally.unfit) {
        Some(error) => Err(Error::new(exit.max(error.exit()), error)),
        None => Ok(exit),
    }
}

fn load(args: &Args) -> Result<Vec<ReplayJob>, Error> {
    let filters = Filters(args.filter.clone());
    let mut jobs = Vec::new();
    for file in &args.files {
        let cases = trace::read(file).or_exit(Exit::BadInput)?;
        for (line, case) in cases
            .into_iter()
            .filter(|(_, case)| filters.allow(&case.id))
        {
            let options = case.options();
            let definition = Definition::parse_as(&case.xml, file.with_file_name("xml"), &options);
            jobs.push(ReplayJob {
                title: format!("{}:{line}: {}", file.display(), printable(&case.id)),
                tree: definition.or_exit(Exit::Failed).and_then(|definition| {
                    let tree = LoadedTree::new(definition)?;
                    if args.engine == Engine::Compiled {
                        tree.generated()?;
                    }
                    Ok(tree)
                }),
                case,
            });
        }
    }
    Ok(jobs)
}

fn replay(
    args: &Args,
    jobs: &[ReplayJob],
    progress: &RunProgress,
    tally: &mut ReplayTally,
) -> Result<(), Error> {
    let selection = args.rig.select(LoadedProject::here()?.as_ref())?;
    if jobs.is_empty() {
        let cause = if args.filter.is_empty() {
            "there is no case to run"
        } else {
            "no case's id matches the filter"
        };
        return Err(Error::new(Exit::NothingRan, cause));
    }
    let (mut session, builder) = args.rig.open(&selection, progress)?;
    let is_compiled = args.engine == Engine::Compiled;
    builder.for_each(
        jobs,
        |job| ImageNeeds {
            traced: job.tree.as_ref().ok().filter(|_| is_compiled),
            tables: !is_compiled,
            ..ImageNeeds::default()
        },
        |job, firmware| {
            progress.advance();
            let checked = firmware.and_then(|firmware| match &job.tree {
                Ok(tree) => check_case(&mut session, firmware, tree, args.engine, &job.case),
                Err(error) => Err(ItemError::Failed(format!(
                    "its tree does not load: {error}"
                ))),
            });
            match checked {
                Ok(()) => tally.passed += 1,
                Err(ItemError::Failed(cause)) => {
                    tally.failed += 1;
                    progress.make_way(|| {
                        output::print(format_args!("FAILED {}: {cause}\n", job.title))
                    })?;
                }
                Err(ItemError::Unfit(cause)) => {
                    tally
                        .unfit
                        .get_or_insert(Error::bad_input(format_args!("{}: {cause}", job.title)));
                }
                Err(ItemError::Stop(error)) => return Err(error),
            }
            Ok(())
        },
    )?;
    session.close()
}
