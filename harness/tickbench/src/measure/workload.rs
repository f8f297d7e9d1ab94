//! The histories over which a tree is measured: the standard one, and the busy one.
//!
//! Each is run first on this computer. Every form on the board must then repeat its calls,
//! halts and statuses, so all of them are timed on the same work.
//!
//! The engine cannot be stopped in mid-tick, and a tick can be as long as the tree likes. So the
//! history is rehearsed on the reference model before that, which can.

use tickbench_model::worst::{SearchSpace, affordable_steps, busy_history};
use tickbench_model::{Act, LeafAnswers, Step, ValueWrite};
use tickbench_reports::Engine;
use tickbench_scenario::bundled::{BundledTree, FAILING_CONDITION, HALT_EVERY};
use tickbench_wire::Observe;
use ticktree::{Answer, Millis};
use ticktree_xml::{Definition, LeafKind};

use crate::board::{BoardFirmware, BoardSession, ItemError};
use crate::execute::play_with_stand_ins;
use crate::progress::RunProgress;
use crate::tree::{LoadedTree, ScriptFault};

/// The time between two ticks, so that timers run out.
const TICK_PERIOD_MS: u32 = 10;
const MOST_TICKS: usize = 9 * HALT_EVERY;
/// A large tree gets fewer ticks, to keep nodes × ticks near this.
const NODE_TICKS: usize = 40_000;

pub const BUSY_TICKS: usize = 1000;

/// The first tick is reported apart, so one more is needed.
const FEWEST_TICKS: usize = 2;

/// What the leaves answer, and what comes of it.
pub struct Workload {
    pub answers: LeafAnswers,
    /// Every tick and halt, with what the engine did in it.
    pub history: Vec<Step>,
    /// The busy history. It is empty if even its first tick is too long to measure.
    pub busy: Vec<Step>,
    /// The first script that faulted.
    pub fault: Option<ScriptFault>,
}

impl Workload {
    pub fn new(
        name: &str,
        tree: &LoadedTree,
        space: &SearchSpace<'_>,
        bundled: Option<BundledTree>,
    ) -> Result<Self, ItemError> {
        let definition = tree.definition();
        let resumes = bundled.is_some_and(|ours| ours.resumes);
        let mut answers = LeafAnswers::new();
        if bundled.is_some() {
            answers.insert(FAILING_CONDITION.to_owned(), vec![Answer::Failure]);
        }
        let leaves = definition.leaves().iter();
        for action in leaves.filter(|leaf| resumes && leaf.kind == LeafKind::Action) {
            let slow = vec![Answer::Running, Answer::Running, Answer::Success];
            answers.insert(action.name.clone(), slow);
        }
        let ticks = (NODE_TICKS / definition.nodes().len()).clamp(HALT_EVERY, MOST_TICKS);
        let mut history = ticks_and_halts(ticks, resumes);
        // A history that is repeated starts again here, so they follow each reset too.
        history[0].set = ValueWrite::defaults(definition.blackboard());
        let (answers, steps) = answers_that_end(definition, space, answers, &history)?;
        history.truncate(steps);
        let mut host = BoardSession::on_host(None, RunProgress::hidden());
        let observed = host.attempt(name, &BoardFirmware::IN_PROCESS, |client| {
            play_with_stand_ins(
                client,
                tree,
                Engine::Table,
                &answers,
                &history,
                Observe::default(),
            )
        })?;
        for (step, observed) in history.iter_mut().zip(&observed) {
            observed.record_in(step);
        }
        let fault = observed.into_iter().find_map(|step| step.fault);
        Ok(Self {
            answers,
            history,
            busy: busy_history(space, ticks_and_halts(BUSY_TICKS, true)),
            fault,
        })
    }
}

/// The first of several ways for the leaves to answer under which the ticks can be measured, and
/// how many of the steps the board can then afford. Nearly always it is the `usual` way, and all.
fn answers_that_end(
    definition: &Definition,
    space: &SearchSpace<'_>,
    usual: LeafAnswers,
    history: &[Step],
) -> Result<(LeafAnswers, usize), ItemError> {
    use Answer::{Failure, Running, Success};
    let others = [
        &[Failure][..],
        &[Running],
        &[Success, Failure],
        &[Success, Success, Failure, Running, Failure],
    ];
    let for_every_leaf = |answers: &[Answer]| {
        let leaves = definition.leaves().iter();
        leaves
            .map(|leaf| (leaf.name.clone(), answers.to_vec()))
            .collect()
    };
    std::iter::once(usual)
        .chain(others.into_iter().map(for_every_leaf))
        .find_map(|scripts| {
            let steps = affordable_steps(space, &scripts, history);
            (steps >= FEWEST_TICKS).then_some((scripts, steps))
        })
        .ok_or_else(|| {
            ItemError::Unfit(
                "its ticks are too long to measure, whatever its leaves answer; `tickbench check` \
                 points at any node that goes round many times in one tick"
                    .into(),
            )
        })
}

/// So many ticks, and with `halts` a halt after every [`HALT_EVERY`] of them.
pub fn ticks_and_halts(ticks: usize, halts: bool) -> Vec<Step> {
    let mut steps = Vec::new();
    for tick in 0..ticks {
        let advance = Millis(if tick == 0 { 0 } else { TICK_PERIOD_MS });
        steps.push(Step::new(advance, Act::Tick));
        if halts && (tick + 1) % HALT_EVERY == 0 {
            steps.push(Step::new(Millis(0), Act::Halt));
        }
    }
    steps
}
