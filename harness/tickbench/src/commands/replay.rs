//! `tickbench replay`

use std::path::PathBuf;

use tickbench_model::trace::{self, Case};
use ticktree_xml::{Definition, printable};

use super::rig_args::{EngineArg, RigArgs};
use crate::board::{Firmware, Session, Setback};
use crate::drive::Form;
use crate::drive::cases::run_case;
use crate::progress::Progress;
use crate::suite::{Filters, Project};
use crate::tree::Tree;
use crate::workshop::Needs;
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
    #[arg(long, default_value = "table", ignore_case = true)]
    engine: EngineArg,

    /// Run only the cases that have this text in their id. Repeat it for more
    #[arg(long, short, value_name = "TEXT")]
    filter: Vec<String>,

    #[command(flatten)]
    rig: RigArgs,
}

struct Job {
    /// Its file, line and id.
    title: String,
    case: Case,
    /// A recorded tree that we refuse is a failure to match the recording.
    tree: Result<Tree, Error>,
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    /// Why a case could not be run.
    unfit: Option<Error>,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    interrupt::watch();
    let jobs = load(&args)?;
    let mut tally = Tally::default();
    let progress = Progress::new(jobs.len());
    let ended = replay(&args, &jobs, &progress, &mut tally);
    progress.finish();
    let Tally {
        passed,
        failed,
        unfit,
    } = tally;
    output::print(format_args!("{passed} passed, {failed} failed\n"))?;
    let exit = if failed > 0 {
        Exit::Failed
    } else {
        Exit::Passed
    };
    match ended.err().or(unfit) {
        Some(error) => Err(Error::new(exit.max(error.exit()), error)),
        None => Ok(exit),
    }
}

fn load(args: &Args) -> Result<Vec<Job>, Error> {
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
            jobs.push(Job {
                title: format!("{}:{line}: {}", file.display(), printable(&case.id)),
                tree: definition.or_exit(Exit::Failed).and_then(|definition| {
                    let tree = Tree::new(definition)?;
                    if args.engine == EngineArg::Compiled {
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

fn replay(args: &Args, jobs: &[Job], progress: &Progress, tally: &mut Tally) -> Result<(), Error> {
    let selection = args.rig.select(Project::here()?.as_ref())?;
    if jobs.is_empty() {
        let cause = if args.filter.is_empty() {
            "there is no case to run"
        } else {
            "no case's id matches the filter"
        };
        return Err(Error::new(Exit::NothingRan, cause));
    }
    let (mut session, workshop) = args.rig.open(&selection, progress)?;
    let is_compiled = args.engine == EngineArg::Compiled;
    workshop.for_each(
        jobs,
        |job| Needs {
            traced: job.tree.as_ref().ok().filter(|_| is_compiled),
            tables: !is_compiled,
            ..Needs::default()
        },
        |job, firmware| {
            progress.advance();
            match firmware.and_then(|firmware| job.run(&mut session, firmware, args.engine)) {
                Ok(()) => tally.passed += 1,
                Err(Setback::Failed(cause)) => {
                    tally.failed += 1;
                    progress.make_way(|| {
                        output::print(format_args!("FAILED {}: {cause}\n", job.title))
                    })?;
                }
                Err(Setback::Unfit(cause)) => {
                    tally
                        .unfit
                        .get_or_insert(Error::bad_input(format_args!("{}: {cause}", job.title)));
                }
                Err(Setback::Stop(error)) => return Err(error),
            }
            Ok(())
        },
    )?;
    session.close()
}

impl Job {
    fn run(
        &self,
        session: &mut Session,
        firmware: &Firmware,
        engine: EngineArg,
    ) -> Result<(), Setback> {
        let tree = self
            .tree
            .as_ref()
            .map_err(|error| Setback::Failed(format!("its tree does not load: {error}")))?;
        let form = Form::of(tree, engine.into());
        let outcomes = session.attempt(&self.case.id, firmware, |client| {
            run_case(client, form, &self.case)
        })?;
        self.case
            .check(&outcomes)
            .map_err(|mismatch| Setback::Failed(mismatch.to_string()))
    }
}
