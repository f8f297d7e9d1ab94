//! The history over which a tree is measured.
//!
//! The engine runs it first on this computer. Every form on the board must then repeat its calls,
//! halts and statuses, so all of them are timed on the same work.
//!
//! The engine cannot be stopped in mid-tick, and a tick can be as long as the tree likes. So the
//! history is rehearsed on the reference model before that, which can.

use std::collections::BTreeMap;

use tickbench_model::trace::Act;
use tickbench_model::worst::{LeafCosts, Setting, Subject, affordable_steps};
use tickbench_scenario::bundled::{FAILING_CONDITION, HALT_EVERY};
use tickbench_wire::Observe;
use ticktree::{Answer, Instant};
use ticktree_xml::{Definition, LeafKind};

use super::{Benchmark, worst};
use crate::board::{Firmware, Session, Setback};
use crate::drive::{Beat, Form, Move, ScriptFault};
use crate::progress::Progress;

/// The time between two ticks, so that timers run out.
const TICK_PERIOD_MS: u32 = 10;
const MOST_TICKS: usize = 9 * HALT_EVERY;
/// A large tree gets fewer ticks, to keep nodes × ticks near this.
const NODE_TICKS: usize = 40_000;

/// The first tick is reported apart, so one more is needed.
const FEWEST_TICKS: usize = 2;

type Scripts = BTreeMap<String, Vec<Answer>>;

/// What the leaves answer, and what comes of it.
pub struct Workload {
    /// By leaf name. Other leaves succeed.
    pub scripts: Scripts,
    /// Every tick and halt.
    pub beats: Vec<Beat>,
    /// The first script that faulted.
    pub fault: Option<ScriptFault>,
}

pub fn of(benchmark: &Benchmark) -> Result<Workload, Setback> {
    let definition = benchmark.tree.definition();
    let resumes = benchmark.bundled.is_some_and(|ours| ours.resumes);
    let mut scripts = BTreeMap::new();
    if benchmark.bundled.is_some() {
        scripts.insert(FAILING_CONDITION.to_owned(), vec![Answer::Failure]);
    }
    for action in definition
        .leaves()
        .iter()
        .filter(|leaf| resumes && leaf.kind == LeafKind::Action)
    {
        scripts.insert(
            action.name.clone(),
            vec![Answer::Running, Answer::Running, Answer::Success],
        );
    }
    let ticks = (NODE_TICKS / definition.nodes().len()).clamp(HALT_EVERY, MOST_TICKS);
    let mut moves = ticks_and_halts(ticks, resumes);
    let (scripts, steps) = answers_that_end(definition, scripts, &moves)?;
    moves.truncate(steps);
    let defaults = definition.blackboard().default_inputs().into_iter();
    let defaults: Vec<_> = defaults
        .map(|(entry, value)| Setting { entry, value })
        .collect();
    // A history that is repeated starts again here, so they follow each reset too.
    moves[0].sets = worst::writes(&defaults);
    let observed = Session::on_host(None, Progress::hidden()).attempt(
        &benchmark.name,
        &Firmware::IN_PROCESS,
        |client| Form::sent(&benchmark.tree).trace(client, &scripts, &moves, Observe::default()),
    )?;
    let beats = moves
        .into_iter()
        .zip(&observed)
        .map(|(made, seen)| Beat::seen(made, seen));
    Ok(Workload {
        scripts,
        beats: beats.collect(),
        fault: observed.iter().find_map(|step| step.fault.clone()),
    })
}

/// The first of several ways for the leaves to answer under which the ticks can be measured, and
/// how many of the moves the board can then afford. Nearly always it is the `usual` way, and all.
fn answers_that_end(
    definition: &Definition,
    usual: Scripts,
    moves: &[Move],
) -> Result<(Scripts, usize), Setback> {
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
    let subject = Subject::new(definition, LeafCosts::default());
    let steps: Vec<_> = moves.iter().map(|made| (made.at, made.act)).collect();
    std::iter::once(usual)
        .chain(others.into_iter().map(for_every_leaf))
        .find_map(|scripts| {
            let steps = affordable_steps(&subject, &scripts, &steps);
            (steps >= FEWEST_TICKS).then_some((scripts, steps))
        })
        .ok_or_else(|| {
            Setback::Unfit(
                "its ticks are too long to measure, whatever its leaves answer; `tickbench check` \
                 points at any node that goes round many times in one tick"
                    .into(),
            )
        })
}

/// So many ticks, and with `halts` a halt after every [`HALT_EVERY`] of them.
pub fn ticks_and_halts(ticks: usize, halts: bool) -> Vec<Move> {
    let mut moves = Vec::new();
    for tick in 0..ticks {
        let at = Instant(tick as u32 * TICK_PERIOD_MS);
        moves.push(Move::new(at, Act::Tick));
        if halts && (tick + 1) % HALT_EVERY == 0 {
            moves.push(Move::new(at, Act::Halt));
        }
    }
    moves
}
