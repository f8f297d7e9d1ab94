//! Finds the entries that certainly have a value at each point of the tree, and drops their checks.
//!
//! An entry that nothing unsets keeps its value for good. So it is enough to show that a write has
//! happened in this tick or any earlier one, and running, resuming and halting need no thought.

use std::rc::Rc;

use ticktree_core::script::EntryId;
use ticktree_core::{Hooks, Node, NodeId, Number, ScriptId};

use crate::blackboard::Port;
use crate::blackboard::step::{Script, Step, Test};

/// One node of the tree whose blackboard is being compiled.
#[derive(Clone, Copy, Debug)]
pub struct Outline<'a> {
    /// Its kind.
    pub node: Node,
    /// Its pre- and post-conditions.
    pub hooks: Hooks,
    /// Its children.
    pub children: &'a [NodeId],
    /// Its ports, if it is the user's own.
    pub ports: &'a [Port],
}

/// A set of entries that have a value, one bit each. Most nodes pass it on unchanged.
#[derive(Clone)]
struct Known(Rc<Vec<u64>>);

impl Known {
    fn has(&self, entry: EntryId) -> bool {
        self.0[entry.index() / 64] >> (entry.index() % 64) & 1 == 1
    }

    fn add(&mut self, entry: EntryId) {
        if !self.has(entry) {
            Rc::make_mut(&mut self.0)[entry.index() / 64] |= 1 << (entry.index() % 64);
        }
    }
}

/// What is known on one way out of a node or script. `None` if that way is never taken.
type Way = Option<Known>;

/// What is known whichever of two ways was taken.
fn meet(a: &Way, b: &Way) -> Way {
    match (a, b) {
        (Some(a), Some(b)) if a.0 != b.0 => {
            let both = a.0.iter().zip(b.0.iter()).map(|(a, b)| a & b);
            Some(Known(Rc::new(both.collect())))
        }
        _ => a.as_ref().or(b.as_ref()).cloned(),
    }
}

#[derive(Clone, Default)]
struct Ways {
    success: Way,
    failure: Way,
    skipped: Way,
}

impl Ways {
    fn inverted(self) -> Self {
        Self {
            success: self.failure,
            failure: self.success,
            skipped: self.skipped,
        }
    }
}

/// Removes the checks that cannot fail. `set` lists the entries that have a value from the start.
pub(crate) fn prune(
    scripts: &mut [Script],
    tree: &[Outline<'_>],
    set: &[bool],
    can_be_unset: &[bool],
) {
    let mut at_start = Known(Rc::new(vec![0; set.len().div_ceil(64)]));
    for (entry, _) in (0..).map(EntryId).zip(set).filter(|&(_, &set)| set) {
        if !can_be_unset[entry.index()] {
            at_start.add(entry);
        }
    }
    let mut flow = Flow {
        visited: vec![false; scripts.len()],
        scripts,
        tree,
        can_be_unset,
        at_start: at_start.clone(),
    };
    if !tree.is_empty() && !flow.scripts.is_empty() {
        flow.node(NodeId(0), &at_start);
    }
    // Among these is every `_onHalted`, since a halt of the tree reaches nodes that never ran.
    for script in (0..flow.scripts.len() as u16).map(ScriptId) {
        if !flow.visited[script.index()] {
            flow.script(script, &at_start);
        }
    }
    for script in scripts {
        script.steps = without_needless_checks(std::mem::take(&mut script.steps));
    }
}

struct Flow<'a> {
    scripts: &'a mut [Script],
    visited: Vec<bool>,
    tree: &'a [Outline<'a>],
    can_be_unset: &'a [bool],
    at_start: Known,
}

impl Flow<'_> {
    /// What is known at a script's end, and what is known if it faults.
    fn script(&mut self, script: ScriptId, known: &Known) -> (Way, Way) {
        let (mut known, mut at_fault) = (known.clone(), None);
        if let Some(found) = self.scripts.get_mut(script.index()) {
            self.visited[script.index()] = true;
            follow(
                &mut found.steps,
                &mut known,
                &mut at_fault,
                self.can_be_unset,
            );
        }
        (Some(known), at_fault)
    }

    fn node(&mut self, id: NodeId, known: &Known) -> Ways {
        let outline = self.tree[id.index()];
        let hooks = outline.hooks;
        let mut ways = self.body(outline, known);
        let here = Some(known.clone());
        let before = [
            hooks.failure_if,
            hooks.success_if,
            hooks.skip_if,
            hooks.run_while,
        ];
        for script in before.into_iter().flatten() {
            self.script(script, known);
            ways.failure = here.clone();
        }
        if hooks.success_if.is_some() {
            ways.success = here.clone();
        }
        if hooks.skip_if.or(hooks.run_while).is_some() {
            ways.skipped = here.clone();
        }
        if let Some(script) = hooks.on_halted {
            self.script(script, &self.at_start.clone());
        }
        for script in [hooks.on_failure, hooks.post].into_iter().flatten() {
            if let Some(failed) = &ways.failure {
                self.script(script, failed);
            }
        }
        for script in [hooks.on_success, hooks.post].into_iter().flatten() {
            if let Some(succeeded) = &ways.success {
                let (end, at_fault) = self.script(script, succeeded);
                ways.success = meet(&end, &at_fault);
            }
        }
        ways
    }

    fn body(&mut self, outline: Outline<'_>, known: &Known) -> Ways {
        let here = Some(known.clone());
        let ways = |success, failure, skipped| Ways {
            success,
            failure,
            skipped,
        };
        match (outline.node, outline.children) {
            (Node::Action(_) | Node::Condition(_), _) => ways(here.clone(), here, None),
            (Node::Script(script), _) => {
                let (end, at_fault) = self.script(script, known);
                ways(end, at_fault, None)
            }
            (Node::ScriptCondition(script), _) => {
                let (end, at_fault) = self.script(script, known);
                ways(end.clone(), meet(&end, &at_fault), None)
            }
            (
                Node::Sequence
                | Node::AsyncSequence
                | Node::SequenceWithMemory
                | Node::ReactiveSequence,
                children,
            ) => self.in_turn(children, known, |ways| ways),
            (Node::Fallback | Node::AsyncFallback | Node::ReactiveFallback, children) => {
                self.in_turn(children, known, Ways::inverted).inverted()
            }
            (Node::SubTree, &[child]) => self.node(child, known),
            (Node::Inverter, &[child]) => self.node(child, known).inverted(),
            (Node::ForceSuccess, &[child]) => {
                let child = self.node(child, known);
                ways(meet(&child.success, &child.failure), None, child.skipped)
            }
            (Node::RunOnce { .. }, &[child]) => {
                let child = self.node(child, known);
                let skipped = meet(&meet(&child.success, &child.failure), &child.skipped);
                Ways { skipped, ..child }
            }
            (Node::IfThenElse | Node::WhileDoElse, [test, branches @ ..]) => {
                let test = self.node(*test, known);
                let mut all = ways(None, test.failure.clone(), test.skipped);
                for (&branch, way) in branches.iter().zip([test.success, test.failure]) {
                    let branch = self.node(branch, way.as_ref().unwrap_or(known));
                    all.success = meet(&all.success, &branch.success);
                    all.failure = meet(&all.failure, &branch.failure);
                    all.skipped = meet(&all.skipped, &branch.skipped);
                }
                all
            }
            (node, children) => {
                for script in own_scripts(node).into_iter().flatten() {
                    self.script(script, known);
                }
                // A halt of the tree makes such a node tick a child, even if it never ran.
                let ticks_when_halted = node
                    == Node::TryCatch {
                        catch_on_halt: true,
                    };
                let known = if ticks_when_halted {
                    &self.at_start
                } else {
                    known
                }
                .clone();
                for &child in children {
                    self.node(child, &known);
                }
                ways(here.clone(), here.clone(), here)
            }
        }
    }

    /// Children that each run only once those before have succeeded or been skipped.
    fn in_turn(&mut self, children: &[NodeId], known: &Known, view: fn(Ways) -> Ways) -> Ways {
        let (mut passed, mut failure) = (known.clone(), None);
        for &child in children {
            let child = view(self.node(child, &passed));
            failure = meet(&failure, &child.failure);
            passed = meet(&child.success, &child.skipped).unwrap_or(passed);
        }
        Ways {
            success: Some(passed.clone()),
            failure,
            skipped: Some(passed),
        }
    }
}

/// The scripts that give a node its settings.
fn own_scripts(node: Node) -> [Option<ScriptId>; 2] {
    let script = |number| match number {
        Number::Script(script) => Some(script),
        Number::Fixed(_) => None,
    };
    match node {
        Node::Sleep { msec: number }
        | Node::Timeout { msec: number }
        | Node::Delay { delay_msec: number }
        | Node::Repeat { num_cycles: number }
        | Node::RetryUntilSuccessful {
            num_attempts: number,
        }
        | Node::ParallelAll {
            max_failures: number,
        } => [script(number), None],
        Node::Parallel {
            success_count,
            failure_count,
        } => [script(success_count), script(failure_count)],
        Node::Switch { select: script }
        | Node::Precondition { test: script, .. }
        | Node::WhenUpdated {
            updated: script, ..
        } => [Some(script), None],
        Node::Loop { start, pop, .. } => [Some(start), Some(pop)],
        _ => [None, None],
    }
}

/// Follows steps from `known`, and marks the checks that can fail.
fn follow(steps: &mut [Step], known: &mut Known, at_fault: &mut Way, can_be_unset: &[bool]) {
    let learn = |known: &mut Known, entry: EntryId| {
        if !can_be_unset[entry.index()] {
            known.add(entry);
        }
    };
    for step in steps {
        if step.can_fault() && step.checks().is_none_or(|entry| !known.has(entry)) {
            *at_fault = meet(at_fault, &Some(known.clone()));
        }
        match step {
            Step::Wrote(entry) => learn(known, *entry),
            Step::Require { entry, needed } => {
                *needed |= !known.has(*entry);
                learn(known, *entry);
            }
            Step::If {
                test,
                then,
                otherwise,
            } => {
                let mut other = Some(known.clone());
                if let Test::IsSet { entry, needed } = test {
                    other = other.filter(|_| !known.has(*entry));
                    *needed |= other.is_some();
                    learn(known, *entry);
                }
                follow(then, known, at_fault, can_be_unset);
                if let Some(other) = &mut other {
                    follow(otherwise, other, at_fault, can_be_unset);
                }
                if let Some(both) = meet(&Some(known.clone()), &other) {
                    *known = both;
                }
            }
            _ => {}
        }
    }
}

/// Drops the checks that were not marked, and clears the marks of the others.
fn without_needless_checks(steps: Vec<Step>) -> Vec<Step> {
    let mut kept = Vec::with_capacity(steps.len());
    for step in steps {
        match step {
            Step::Require { entry, needed } => {
                let check = Step::Require {
                    entry,
                    needed: false,
                };
                kept.extend(needed.then_some(check));
            }
            Step::If {
                mut test,
                then,
                otherwise,
            } => {
                let then = without_needless_checks(then);
                if let Test::IsSet { needed, .. } = &mut test
                    && !std::mem::take(needed)
                {
                    kept.extend(then);
                    continue;
                }
                let otherwise = without_needless_checks(otherwise);
                kept.push(Step::If {
                    test,
                    then,
                    otherwise,
                });
            }
            step => kept.push(step),
        }
    }
    kept
}
