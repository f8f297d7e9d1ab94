//! Random histories, which meet what plans and guesses overlook.
//!
//! Even odds get nowhere in a long sequence, and never let a timer run out under a running action.
//! So each history draws its own odds first: for the answers, the clock, halts and writes.

use std::rc::Rc;

use crate::trace::Act;
use fastrand::Rng;
use ticktree::{Answer, Millis, Node};

use super::moment::{Intent, Moment, Origin, Wait};
use super::policy::{ANSWERS, CALLS};
use crate::worst::Subject;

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
    subject: &'a Subject<'a>,
    work: u64,
    rng: &mut Rng,
) -> (Vec<Moment<'a>>, Origin<'a>) {
    let odds = Odds::draw(subject, rng);
    let (mut ticks, mut origin) = (Vec::new(), Origin::fresh(subject));
    for _ in 0..6 << rng.u8(..4) {
        let intent = odds.intent(subject, origin.trail.steps == 0, rng);
        if rng.f32() < odds.halt {
            origin.take(subject, &intent, Act::Halt);
        } else {
            let tick;
            (tick, origin) = Moment::new(subject, Rc::new(origin), intent);
            ticks.push(tick);
        }
        if origin.trail.work >= work || !origin.trail.is_measurable {
            break;
        }
    }
    (ticks, origin)
}

struct Odds {
    /// For each node.
    answers: Vec<[u32; 3]>,
    wait: f32,
    halt: f32,
    /// For each input, at each step but the first.
    write: f32,
    has_defaults: bool,
}

impl Odds {
    fn draw(subject: &Subject, rng: &mut Rng) -> Self {
        let both = |rng: &mut Rng| {
            (
                ACTION_ODDS[rng.usize(..ACTION_ODDS.len())],
                CONDITION_ODDS[rng.usize(..CONDITION_ODDS.len())],
            )
        };
        let (shared, each_its_own) = (both(rng), rng.u8(..3) == 0);
        let answers = subject.shape.places().iter().map(|place| {
            let (action, condition) = if each_its_own { both(rng) } else { shared };
            match place.node {
                Node::Condition(_) => condition,
                _ => action,
            }
        });
        Self {
            answers: answers.collect(),
            wait: [0.1, 0.4, 0.9][rng.usize(..3)],
            halt: [0.0, 0.03, 0.1][rng.usize(..3)],
            // Each write has to be sent, so a tree with many inputs gets a few at a time.
            write: [0.1f32, 0.5][rng.usize(..2)].min(8.0 / subject.inputs.len() as f32),
            has_defaults: rng.u8(..8) > 0,
        }
    }

    fn intent(&self, subject: &Subject, is_first: bool, rng: &mut Rng) -> Intent {
        let policy = self.answers.iter();
        let policy = policy.map(|odds| [(); CALLS].map(|()| answer(odds, rng)));
        let mut intent = Intent::new(subject, policy.collect());
        if !self.has_defaults {
            intent.defaults = Rc::new([]);
        }
        if rng.f32() < self.wait {
            intent.wait = match rng.u8(..4) {
                0 => Wait::For(Millis(rng.u32(..1 << 16) >> rng.u32(..16))),
                1 => Wait::Deadline(usize::MAX),
                _ => Wait::Deadline(0),
            };
        }
        for values in &subject.inputs {
            if rng.f32() < if is_first { 0.7 } else { self.write } {
                intent.set.push(values.draw(rng));
            }
        }
        intent
    }
}

fn answer(odds: &[u32; 3], rng: &mut Rng) -> Answer {
    let draw = rng.u32(..odds.iter().sum::<u32>());
    ANSWERS[usize::from(draw >= odds[0]) + usize::from(draw >= odds[0] + odds[1])]
}
