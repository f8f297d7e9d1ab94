//! Random changes to a tick, and to the history before it.

use std::ops::Range;
use std::rc::Rc;

use fastrand::Rng;
use ticktree::{Answer, Node, NodeId};

use super::candidate::{CandidateTick, ReachedState};
use super::intent::{ClockAdvance, StepIntent};
use super::plans::SubtreePlans;
use super::policy::{ANSWERS, CALLS};
use crate::worst::SearchSpace;
use crate::worst::load::SCRIPT_CYCLES_A_VISIT;
use crate::worst::space::VALUES_FIT;
use crate::worst::values::InputValues;
use crate::{Act, ModelTree, ValueWrite};

/// How many values to draw in the hope of changing a script that reads one input. More get more.
const DRAWS_AN_INPUT: usize = 30;

pub struct Mutator<'a, 'p> {
    pub space: &'a SearchSpace<'a>,
    pub plans: &'p SubtreePlans,
    pub rng: Rng,
}

impl<'a> Mutator<'a, '_> {
    /// A tick like `base`. It may borrow from `other`.
    pub fn vary(
        &mut self,
        base: &CandidateTick<'a>,
        other: &CandidateTick<'a>,
    ) -> (CandidateTick<'a>, ReachedState<'a>) {
        let mut intent = base.intent.clone();
        let mut origin = base.origin.clone();
        let lengthens = self.rng.u8(..5) < 2;
        if lengthens {
            let mut later = ReachedState::clone(&origin);
            let act = if self.rng.u8(..24) == 0 {
                Act::Halt
            } else {
                Act::Tick
            };
            later.take(self.space, &self.lead_in(base), act);
            origin = Rc::new(later);
            match self.rng.u8(..6) {
                0 => intent = other.intent.clone(),
                1 => self.follow_plan(&mut intent, ModelTree::ROOT),
                _ => {}
            }
        }
        let mut changes = !lengthens || self.rng.u8(..3) == 0;
        while changes {
            self.change(&mut intent, base, other);
            changes = self.rng.u8(..3) == 0;
        }
        CandidateTick::new(self.space, origin, intent)
    }

    /// `base` with its history played again, after one earlier step is dropped, doubled or changed.
    pub fn rewrite(
        &mut self,
        base: &CandidateTick<'a>,
        other: &CandidateTick<'a>,
    ) -> CandidateTick<'a> {
        let steps = base.origin.trail.intents().into_iter();
        let mut steps: Vec<_> = steps.map(|(act, it)| (act, it.clone())).collect();
        let mut last = base.intent.clone();
        if !steps.is_empty() {
            // The latest steps have most to do with the state.
            let from = self.rng.usize(..steps.len());
            let at = self.rng.usize(from..steps.len());
            match self.rng.u8(..8) {
                0 => steps.insert(at, steps[at].clone()),
                kind @ 1..4 => {
                    let dropped = steps.drain(if kind == 1 { at..=at } else { 0..=at });
                    let mut set = Vec::new();
                    let written = dropped.flat_map(|(_, intent)| intent.set);
                    written.for_each(|assignment| assignment.replace_in(&mut set));
                    // What those steps wrote is kept, as later ones may depend on it.
                    let next = steps.get_mut(if kind == 1 { at } else { 0 });
                    let next = next.map_or(&mut last, |(_, intent)| intent);
                    let own = std::mem::replace(&mut next.set, set).into_iter();
                    own.for_each(|assignment| assignment.replace_in(&mut next.set));
                }
                _ => self.change(&mut steps[at].1, base, other),
            }
        }
        let steps = steps.iter().map(|(act, intent)| (*act, intent));
        CandidateTick::new(
            self.space,
            Rc::new(ReachedState::after(self.space, steps)),
            last,
        )
        .0
    }

    /// A step to put before `base`, which mostly leaves work running for it.
    pub fn lead_in(&mut self, base: &CandidateTick<'a>) -> StepIntent {
        let mut intent = base.intent.clone();
        let node = self.visited(base);
        let span = self.span(node);
        match self.rng.u8(..8) {
            0 | 1 => self.hold(&mut intent, |at| span.contains(&at)),
            2 | 3 => {
                self.hold(&mut intent, |at| !span.contains(&at));
                if self.rng.bool() {
                    self.follow_plan(&mut intent, node);
                }
            }
            4 => self.hold(&mut intent, |_| true),
            5 => self.change(&mut intent, base, base),
            _ => {}
        }
        if self.rng.u8(..4) == 0 {
            intent.wait = self.wait();
        }
        intent
    }

    /// `base` with its whole history played again, in which one branch does as it did for `donor`.
    pub fn graft(
        &mut self,
        base: &CandidateTick<'a>,
        donor: &CandidateTick<'a>,
        branch: NodeId,
    ) -> CandidateTick<'a> {
        let span = self.span(branch);
        let (ours, theirs) = (base.origin.trail.intents(), donor.origin.trail.intents());
        let steps = [ours.len().max(theirs.len()), ours.len() + theirs.len()]
            [usize::from(self.rng.u8(..4) == 0)];
        // The shorter history waits, before or after its own steps.
        let starts = [&ours, &theirs].map(|own| {
            if self.rng.bool() {
                0
            } else {
                steps - own.len()
            }
        });
        let mut origin = ReachedState::fresh(self.space);
        for step in 0..steps {
            let [(act, mut intent), (_, grafted)] =
                [(&ours, starts[0], base), (&theirs, starts[1], donor)].map(
                    |(own, start, candidate)| {
                        if let Some(&(act, intent)) =
                            step.checked_sub(start).and_then(|at| own.get(at))
                        {
                            return (act, intent.clone());
                        }
                        let mut waiting = StepIntent {
                            wait: ClockAdvance::Not,
                            ..candidate.intent.clone()
                        };
                        self.hold(&mut waiting, |_| true);
                        (Act::Tick, waiting)
                    },
                );
            intent.policy[span.clone()].copy_from_slice(&grafted.policy[span.clone()]);
            origin.take(self.space, &intent, act);
        }
        let mut intent = base.intent.clone();
        intent.policy[span.clone()].copy_from_slice(&donor.intent.policy[span]);
        CandidateTick::new(self.space, Rc::new(origin), intent).0
    }

    fn span(&self, node: NodeId) -> Range<usize> {
        self.space.spans[node.index()].clone()
    }

    /// Makes some of the actions answer `Running`.
    fn hold(&self, intent: &mut StepIntent, holds: impl Fn(usize) -> bool) {
        for (at, model_node) in self.space.tree.nodes().iter().enumerate() {
            if matches!(model_node.node, Node::Action(_)) && holds(at) {
                intent.policy[at] = [Answer::Running; CALLS];
            }
        }
    }

    fn change(
        &mut self,
        intent: &mut StepIntent,
        base: &CandidateTick<'a>,
        other: &CandidateTick<'a>,
    ) {
        let node = self.visited(base);
        let span = self.span(node);
        match self.rng.u8(..12) {
            0..4 if !self.space.inputs.is_empty() => self.change_inputs(intent, base, node),
            4 => intent.wait = self.wait(),
            9 if !intent.defaults.is_empty() && self.rng.u8(..4) == 0 => {
                let mut defaults = intent.defaults.to_vec();
                let omitted = defaults.swap_remove(self.rng.usize(..defaults.len()));
                intent
                    .set
                    .retain(|assignment| assignment.key != omitted.key);
                intent.defaults = defaults.into();
            }
            5 => intent.policy[span.clone()].copy_from_slice(&other.intent.policy[span]),
            6 | 8 => {
                let plan = self.plans.of(node, self.rng.usize(..ANSWERS.len()));
                let first = self.rng.usize(..CALLS);
                let calls = first..=self.rng.usize(first..CALLS);
                for (answers, planned) in intent.policy[span].iter_mut().zip(plan) {
                    answers[calls.clone()].copy_from_slice(&planned[calls.clone()]);
                }
            }
            7 => {
                // A change that sends the tick another way pays only if that way is costly too.
                self.follow_plan(intent, node);
                let parent = self.space.tree[node].parent.unwrap_or(node);
                let siblings = &self.space.tree[parent].children;
                if let Some(&sibling) = self.rng.choice(siblings) {
                    self.follow_plan(intent, sibling);
                }
            }
            _ => self.follow_plan(intent, node),
        }
    }

    fn follow_plan(&mut self, intent: &mut StepIntent, node: NodeId) {
        let plan = self.plans.of(node, self.rng.usize(..ANSWERS.len()));
        intent.policy[self.span(node)].copy_from_slice(plan);
    }

    /// Draws the inputs that one of the node's scripts reads, until its value changes.
    fn change_inputs(&mut self, intent: &mut StepIntent, base: &CandidateTick<'a>, node: NodeId) {
        let SearchSpace {
            inputs,
            input_scripts,
            ..
        } = self.space;
        let mut nearby =
            std::iter::once(node).chain(base.visits.iter().rev().map(|visit| visit.node));
        let input_script = nearby.find_map(|node| self.rng.choice(&input_scripts[node.index()]));
        let Some(input_script) = input_script.filter(|_| self.rng.u8(..8) > 0) else {
            // An input may act through another entry, or by being written at all.
            let values = &inputs[self.rng.usize(..inputs.len())];
            return self.draw(&mut intent.set, values);
        };
        let mut bindings = base.origin.run.tree.bindings().clone();
        bindings
            .write(&base.origin.writes(intent))
            .expect(VALUES_FIT);
        let before = bindings.blackboard.run(input_script.script);
        // A script that is run for its effect has the same value whatever it reads.
        let draws = match input_script.steers {
            true => DRAWS_AN_INPUT * input_script.inputs.len().pow(2).min(100),
            false => input_script.inputs.len(),
        };
        for _ in 0..draws {
            let cycles = self
                .space
                .guess
                .script(input_script.script, &bindings.blackboard);
            self.space.spend(2 + cycles / SCRIPT_CYCLES_A_VISIT);
            let values = &inputs[input_script.inputs[self.rng.usize(..input_script.inputs.len())]];
            self.draw(&mut intent.set, values);
            bindings
                .write(&intent.set[intent.set.len() - 1..])
                .expect(VALUES_FIT);
            if bindings.blackboard.run(input_script.script) != before {
                break;
            }
        }
    }

    fn draw(&mut self, set: &mut Vec<ValueWrite>, values: &InputValues) {
        values.draw(&mut self.rng).replace_in(set);
    }

    fn wait(&mut self) -> ClockAdvance {
        match self.rng.u8(..6) {
            0 => ClockAdvance::Not,
            1 => ClockAdvance::ShortOf(self.rng.usize(..3)),
            2 | 3 => ClockAdvance::Deadline(self.rng.usize(..3)),
            _ => ClockAdvance::Deadline(usize::MAX),
        }
    }

    /// A node that the tick visited. The last few decided where it stopped, so they come up more.
    pub fn visited(&mut self, base: &CandidateTick) -> NodeId {
        let count = base.visits.len();
        let first = if self.rng.u8(..4) == 0 {
            count.saturating_sub(3)
        } else {
            0
        };
        base.visits[self.rng.usize(first..count)].node
    }
}
