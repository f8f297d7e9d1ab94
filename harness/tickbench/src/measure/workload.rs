//! The history over which a tree is measured.
//!
//! The engine runs it first on this computer. Every form on the board must then repeat its calls,
//! halts and statuses, so all of them are timed on the same work.

use std::collections::BTreeMap;

use tickbench_bundled::{FAILING_CONDITION, HALT_EVERY};
use tickbench_model::trace::Act;
use tickbench_wire::Observe;
use ticktree::{Answer, Instant};
use ticktree_xml::LeafKind;

use super::Benchmark;
use crate::board::{Firmware, Session, Setback};
use crate::drive::{Beat, Form, Move, ScriptFault};
use crate::progress::Progress;

/// The time between two ticks, so that timers run out.
const TICK_PERIOD_MS: u32 = 10;
const MOST_TICKS: usize = 9 * HALT_EVERY;
/// A large tree gets fewer ticks, to keep nodes × ticks near this.
const NODE_TICKS: usize = 40_000;

/// What the leaves answer, and what comes of it.
pub struct Workload {
    /// By leaf name. Other leaves succeed.
    pub scripts: BTreeMap<String, Vec<Answer>>,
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
    let moves = ticks_and_halts(ticks, resumes);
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
