//! `hil --random`: random trees on the board, compared with the reference model.

use std::ops::Range;
use std::path::{Path, PathBuf};

use tickbench_model::random::{Branching, TreeRecipe, Trial, shrink};
use tickbench_model::trace::{Case, to_jsonl};
use tickbench_reports::{Engine, Failure, Outcome, Scenario};
use ticktree_xml::Definition;

use crate::board::{BoardFirmware, BoardSession, ItemError};
use crate::execute::check_case;
use crate::tree::LoadedTree;
use crate::{Error, Exit, OrExit, out_dir, verdicts};

/// Trees come in batches of this many, each a result of its own that a shard can take.
const BATCH: u32 = 100;
const STEPS: usize = 24;
/// With its answers and scripts, a tree of this size fits the smallest board.
const MOST_NODES: u32 = 32;

#[derive(clap::Args)]
#[command(about = None, long_about = None, next_help_heading = "Random trees")]
pub struct RandomArgs {
    /// Compare this many random trees with the reference model, in place of the usual suite
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    random: Option<u32>,

    /// Which random trees. One seed always gives the same [default: 0]
    #[arg(long, value_name = "S", requires = "random")]
    seed: Option<u64>,
}

impl RandomArgs {
    /// The batches that were asked for. They save their mismatches in `out`.
    pub fn batches(&self, out: &Path) -> Vec<RandomBatch> {
        let (count, seed) = (self.random.unwrap_or(0), self.seed.unwrap_or(0));
        let batches = (0..count).step_by(BATCH as usize).map(|first| RandomBatch {
            seed,
            trees: first..count.min(first + BATCH),
            out: out.into(),
        });
        batches.collect()
    }

    /// Whether a mismatch of these trees would be saved under this name.
    pub fn may_save(&self, name: &str) -> bool {
        let number = name
            .strip_suffix(".jsonl")
            .and_then(|id| id.rsplit('-').next()?.parse().ok());
        number.is_some_and(|number: u32| {
            (1..=self.random.unwrap_or(0)).contains(&number)
                && name == file_name(&case_id(self.seed.unwrap_or(0), number))
        })
    }
}

fn case_id(seed: u64, number: u32) -> String {
    format!("random-{seed}-{number}")
}

fn file_name(id: &str) -> String {
    format!("{id}.jsonl")
}

/// Some of the trees that a seed gives.
pub struct RandomBatch {
    seed: u64,
    trees: Range<u32>,
    out: PathBuf,
}

impl RandomBatch {
    pub fn name(&self) -> String {
        let Range { start, end } = self.trees;
        format!("random trees {} to {end} of seed {}", start + 1, self.seed)
    }

    fn trial(&self, index: u32) -> Trial {
        let mut rng = fastrand::Rng::with_seed(
            fastrand::Rng::with_seed(self.seed).u64(..) ^ u64::from(index),
        );
        let branching = [
            Branching::Bushy,
            Branching::Bushy,
            Branching::Wide,
            Branching::Deep,
        ][rng.usize(..4)];
        let recipe = TreeRecipe {
            branching,
            ..TreeRecipe::of(rng.u32(2..=MOST_NODES) as usize)
        };
        Trial::random(recipe.grow(rng.u64(..)), STEPS, rng.u64(..))
    }

    /// Sends each tree as a table. The first that differs from the model is shrunk, and ends the batch.
    pub fn run(
        &self,
        session: &mut BoardSession,
        firmware: &BoardFirmware,
    ) -> Result<Scenario, ItemError> {
        for index in self.trees.clone() {
            let id = case_id(self.seed, index + 1);
            let mut compare = |trial: &Trial| compare(session, firmware, &id, trial);
            let trial = self.trial(index);
            let Some(mut mismatch) = compare(&trial)? else {
                continue;
            };
            shrink(trial, |simpler| {
                let found = compare(simpler)?;
                Ok::<_, ItemError>(found.map(|found| mismatch = found).is_some())
            })?;
            return Ok(verdicts::failed(&self.name(), self.save(mismatch)?));
        }
        Ok(Scenario::new(self.name(), Outcome::Passed))
    }

    fn save(&self, FailedTrial { case, cause }: FailedTrial) -> Result<Failure, Error> {
        let name = file_name(&case.id);
        out_dir::save(&self.out, &name, &to_jsonl([&case]))
            .map_err(|error| Error::new(Exit::Failed, format_args!("{cause}, and {error}")))?;
        let file = self.out.join(name);
        let mut detail: Vec<String> = case.xml.lines().map(str::to_owned).collect();
        detail.push(format!(
            "To run it again: tickbench replay {}",
            file.display()
        ));
        Ok(Failure {
            message: format!("the board differs from the reference model, shrunk to {cause}"),
            detail,
            ..Failure::default()
        })
    }
}

struct FailedTrial {
    /// It expects what the model does.
    case: Case,
    cause: String,
}

/// A crash of the firmware counts as a mismatch, and is shrunk like one.
fn compare(
    session: &mut BoardSession,
    firmware: &BoardFirmware,
    id: &str,
    trial: &Trial,
) -> Result<Option<FailedTrial>, ItemError> {
    let case = trial.to_case(id.into()).or_exit(Exit::Failed)?;
    let tree =
        LoadedTree::new(Definition::parse(&case.xml, &case.options()).or_exit(Exit::Failed)?)?;
    match check_case(session, firmware, &tree, Engine::Table, &case) {
        Err(ItemError::Failed(cause)) => Ok(Some(FailedTrial { case, cause })),
        other => other.map(|()| None),
    }
}

#[cfg(test)]
mod tests {
    use tickbench_image::Platform;
    use tickbench_model::trace;
    use tickbench_rig::BoardOptions;

    use super::*;
    use crate::execute::run_case;
    use crate::progress::RunProgress;

    /// The test build drops the halt of leaf 2, so the smallest tree that shows it has three leaves.
    #[test]
    fn a_planted_fault_is_found_and_shrunk_on_the_board() {
        let selection = BoardOptions::default().select().unwrap();
        let platform = Platform::of(&selection.board, selection.baud);
        let recipe = tickbench_image::Recipe {
            planted_fault: true,
            ..tickbench_image::Recipe::new(platform)
        };
        let firmware = tickbench_image::build(&recipe, &mut |_| {}).unwrap().into();
        let mut session = BoardSession::open(&selection, None, RunProgress::hidden()).unwrap();
        let out = tempfile::tempdir().unwrap();
        let batch = RandomBatch {
            seed: 1,
            trees: 0..BATCH,
            out: out.path().into(),
        };

        let result = batch.run(&mut session, &firmware).unwrap();
        assert_eq!(result.outcome, Outcome::Failed);
        assert!(result.failure.unwrap().message.contains(":H"));

        let mut files = out.path().read_dir().unwrap().map(|it| it.unwrap().path());
        let file = files.find(|it| it.extension().is_some()).unwrap();
        let (_, case) = trace::read(&file).unwrap().remove(0);
        let tree = LoadedTree::new(Definition::parse(&case.xml, &case.options()).unwrap()).unwrap();
        assert_eq!(tree.definition().leaves().len(), 3, "{case:?}");
        assert!(
            tree.definition().nodes().len() <= 6 && case.steps.len() <= 3,
            "{case:?}"
        );
        let replay = |session: &mut BoardSession, firmware| {
            let outcomes = session.attempt("replay", firmware, |client| {
                run_case(client, &tree, Engine::Table, &case)
            });
            case.check(&outcomes.unwrap())
        };
        replay(&mut session, &firmware).unwrap_err();
        replay(
            &mut BoardSession::on_host(None, RunProgress::hidden()),
            &BoardFirmware::IN_PROCESS,
        )
        .unwrap();
    }
}
