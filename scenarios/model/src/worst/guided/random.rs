//! Random histories, which meet what plans and guesses overlook.
//!
//! Even odds get nowhere in a long sequence, and never let a timer run out under a running action.
//! So each history draws its own odds first: for the answers, the clock, halts and writes.

use std::rc::Rc;

use fastrand::Rng;
use ticktree::{Millis, Node};

use super::candidate::{CandidateTick, ReachedState};
use super::intent::{ClockAdvance, StepIntent};
use super::policy::CALLS;
use crate::Act;
use crate::random::weighted_answer;
use crate::worst::SearchSpace;

/// The odds of success, failure and running.
const ACTION_ODDS: [[u32; 3]; 7] = [
    [1, 1, 1],
    [6, 1, 3],
    [8, 1, 1],
    [30, 1, 4],
    [2, 1, 6],
    [1, 6, 2],
    [4, 0, 4],
];
const CONDITION_ODDS: [[u32; 3]; 5] = [[1, 1, 0], [4, 1, 0], [1, 4, 0], [15, 1, 0], [1, 15, 0]];

/// The ticks of one history, and the state at its end. It stops once it has used `work`.
pub fn history<'a>(
    space: &'a SearchSpace<'a>,
    work: u64,
    rng: &mut Rng,
) -> (Vec<CandidateTick<'a>>, ReachedState<'a>) {
    let odds = HistoryOdds::draw(space, rng);
    let (mut ticks, mut origin) = (Vec::new(), ReachedState::fresh(space));
    for _ in 0..6 << rng.u8(..4) {
        let intent = odds.intent(space, origin.trail.steps == 0, rng);
        if rng.f32() < odds.halt {
            origin.take(space, &intent, Act::Halt);
        } else {
            let tick;
            (tick, origin) = CandidateTick::new(space, Rc::new(origin), intent);
            ticks.push(tick);
        }
        if origin.trail.work >= work || !origin.trail.is_measurable {
            break;
        }
    }
    (ticks, origin)
}

struct HistoryOdds {
    /// For each node.
    answers: Vec<[u32; 3]>,
    wait: f32,
    halt: f32,
    /// For each input, at each step but the first.
    write: f32,
    has_defaults: bool,
}

impl HistoryOdds {
    fn draw(space: &SearchSpace, rng: &mut Rng) -> Self {
        let both = |rng: &mut Rng| {
            (
                ACTION_ODDS[rng.usize(..ACTION_ODDS.len())],
                CONDITION_ODDS[rng.usize(..CONDITION_ODDS.len())],
            )
        };
        let (shared, each_its_own) = (both(rng), rng.u8(..3) == 0);
        let answers = space.tree.nodes().iter().map(|model_node| {
            let (action, condition) = if each_its_own { both(rng) } else { shared };
            match model_node.node {
                Node::Condition(_) => condition,
                _ => action,
            }
        });
        Self {
            answers: answers.collect(),
            wait: [0.1, 0.4, 0.9][rng.usize(..3)],
            halt: [0.0, 0.03, 0.1][rng.usize(..3)],
            // Each write has to be sent, so a tree with many inputs gets a few at a time.
            write: [0.1f32, 0.5][rng.usize(..2)].min(8.0 / space.inputs.len() as f32),
            has_defaults: rng.u8(..8) > 0,
        }
    }

    fn intent(&self, space: &SearchSpace, is_first: bool, rng: &mut Rng) -> StepIntent {
        let policy = self.answers.iter();
        let policy = policy.map(|odds| [(); CALLS].map(|()| weighted_answer(rng, odds)));
        let mut intent = StepIntent::new(space, policy.collect());
        if !self.has_defaults {
            intent.defaults = Rc::new([]);
        }
        if rng.f32() < self.wait {
            intent.wait = match rng.u8(..4) {
                0 => ClockAdvance::For(Millis(rng.u32(..1 << 16) >> rng.u32(..16))),
                1 => ClockAdvance::Deadline(usize::MAX),
                _ => ClockAdvance::Deadline(0),
            };
        }
        for values in &space.inputs {
            if rng.f32() < if is_first { 0.7 } else { self.write } {
                intent.set.push(values.draw(rng));
            }
        }
        intent
    }
}
