//! Where the cycles go, from a run of its own in which the board times each call.
//!
//! A node leaves no trace in the lowered tree, so the engine's time between two calls is charged
//! to the lowest node above both: the one that chose the second.

use tickbench_model::{CallEvent, ModelTree, Step};
use tickbench_reports::{Benchmark, Profile, ProfiledNode};
use tickbench_wire::{Count, Observe, Refusal, Timing};
use ticktree::{Instant, LeafId};
use ticktree_xml::NodeInfo;

use super::workload::Workload;
use crate::board::{AttemptError, Client};
use crate::execute::{BoardSubject, ObservedStep, RunMode, play, script_leaf};
use crate::tree::{LoadedTree, TreeNames};
use crate::{Exit, OrExit};

/// Each call costs two reports, so a profile takes only the start of a history.
const MOST_CALLS: usize = 600;

/// The tree's nodes, with no figures yet.
pub fn report_nodes(names: &TreeNames) -> Vec<ProfiledNode> {
    let node = |node: &NodeInfo| ProfiledNode {
        name: node.name.clone(),
        kind: (node.category).map_or(node.type_name.clone(), |it| format!("{it:?}")),
        depth: node.depth as u32,
        ..ProfiledNode::default()
    };
    names.nodes().iter().map(node).collect()
}

/// Profiles the table form. It is sent again with a leaf of its own for each node, so that two
/// uses of one action can be told apart.
pub fn of_table(
    client: &mut Client,
    tree: &LoadedTree,
    workload: &Workload,
    counted: &[Count],
    benchmark: &mut Benchmark,
) -> Result<(), AttemptError> {
    let mut leaf_nodes = Vec::new();
    let distinct = ModelTree::from(tree.definition()).with_leaf_ids(|node| {
        leaf_nodes.push(node.index());
        LeafId(leaf_nodes.len() as u16 - 1)
    });
    let graph = distinct.graph().expect("it was lowered when it was loaded");
    let table = tree
        .definition()
        .blackboard()
        .table(&graph)
        .or_exit(Exit::BadInput)?;
    let observe = Observe {
        timing: true,
        ..Observe::default()
    };
    let mut batch = BoardSubject::SentForStandIns(&table).selecting(
        client,
        RunMode::Trace,
        leaf_nodes.len(),
        observe,
    )?;
    for (name, answers) in &workload.answers {
        let uses = (0..).map(LeafId).zip(&leaf_nodes);
        let named = uses.filter(|&(_, &node)| tree.names().nodes()[node].type_name == *name);
        let leaves: Vec<LeafId> = named.map(|it| it.0).collect();
        script_leaf(&mut batch, &leaves, answers);
    }
    let mut calls = 0;
    let has_room = |step: &&Step| {
        let has_room = calls < MOST_CALLS;
        calls += step.answers.len().max(4);
        has_room
    };
    let steps = &workload.history[..workload.history.iter().take_while(has_room).count()];
    let observed = match play(client, batch, Instant::ZERO, steps) {
        // Stand-ins need more room than the headline run did. Its figures stand without a profile.
        Err(AttemptError::Refused(Refusal::NoRoom { .. })) => return Ok(()),
        observed => observed?,
    };
    let ticks = steps.iter().zip(&observed).filter(|it| it.0.is_tick());
    let ticks = ticks.map(|it| it.1).zip(counted);
    let node_of = |leaf: LeafId| leaf_nodes.get(leaf.index()).copied();
    charge(benchmark, tree.names(), ticks, node_of);
    Ok(())
}

/// Fills in the profile of `benchmark`, and the calls and cycles of its nodes, from each timed
/// tick and what the same tick cost in the headline run.
pub fn charge<'a>(
    benchmark: &mut Benchmark,
    names: &TreeNames,
    ticks: impl Iterator<Item = (&'a ObservedStep, &'a Count)>,
    node_of: impl Fn(LeafId) -> Option<usize>,
) {
    let mut profile = Profile {
        ticks: 0,
        engine_cycles: 0,
        leaf_cycles: 0,
    };
    let nodes = &mut benchmark.nodes;
    let parents = names.parents();
    let lineage = |node: Option<usize>| {
        let mut lineage: Vec<usize> = std::iter::successors(node, |&node| parents[node]).collect();
        lineage.reverse();
        lineage
    };
    let mut add = |node: Option<&usize>, calls: u64, cycles: u32| {
        if let Some(node) = nodes.get_mut(node.copied().unwrap_or(0)) {
            *node.calls.get_or_insert(0) += calls;
            *node.cycles.get_or_insert(0) += u64::from(cycles);
        }
    };
    for (tick, &counted) in ticks {
        let timings = scaled(&tick.timings, counted);
        profile.ticks += 1;
        for timing in &timings {
            profile.engine_cycles += u64::from(timing.engine);
            profile.leaf_cycles += u64::from(timing.leaf);
        }
        add(None, 1, timings.last().map_or(0, |end| end.engine));
        let (mut previous, mut last_ticked) = (vec![0], vec![0]);
        for (&(leaf, event), timing) in tick.calls.iter().zip(&timings) {
            let here = lineage(node_of(leaf));
            let above = &here[..here.len().saturating_sub(1)];
            add(above[..shared(above, &previous)].last(), 0, timing.engine);
            add(here.last(), 0, timing.leaf);
            if event != CallEvent::Halted {
                let entered = here.iter().skip(shared(above, &last_ticked).max(1));
                entered.for_each(|node| add(Some(node), 1, 0));
                last_ticked = here.clone();
            }
            previous = here;
        }
    }
    benchmark.profile = Some(profile);
}

/// Leaves that report their calls take longer to reach than plain ones, so the engine's parts are
/// scaled until the tick adds up to what was counted.
fn scaled(timings: &[Timing], counted: Count) -> Vec<Timing> {
    let sum =
        |part: fn(&Timing) -> Count| timings.iter().map(|it| u64::from(part(it))).sum::<u64>();
    let (timed, actual) = (
        sum(|it| it.engine),
        u64::from(counted).saturating_sub(sum(|it| it.leaf)),
    );
    let (mut timed_so_far, mut given) = (0, 0);
    let scale = |timing: &Timing| {
        timed_so_far += u64::from(timing.engine);
        let due = timed_so_far.saturating_mul(actual) / timed.max(1);
        let engine = (due - std::mem::replace(&mut given, due)) as Count;
        Timing { engine, ..*timing }
    };
    timings.iter().map(scale).collect()
}

fn shared(a: &[usize], b: &[usize]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}
