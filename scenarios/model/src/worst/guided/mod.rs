//! Looking for the costly ticks of a tree that has too many to measure them all.
//!
//! The first ticks follow `plans` made from the tree's structure. An archive then keeps the
//! costliest tick seen for each *trait*: a node with an answer that it gave, or with what it
//! remembered beforehand. Varying the archive's ticks climbs towards costlier ones, and keeping a
//! tick for each trait preserves the cheap ones that lie on the way to a rare state. It also keeps
//! the tick in which each branch alone cost most, to graft that branch's history onto others.
//!
//! All of that runs on the host and goes by guessed costs. The board has the last word (`refine`):
//! it measures the archive's best and some `random` histories, which owe nothing to the guesses,
//! and climbs on from whichever ticks really cost most.

mod moment;
mod plans;
mod policy;
mod random;
mod refine;
mod trail;
mod vary;

use std::collections::VecDeque;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::rc::{Rc, Weak};

use crate::Shape;
use crate::trace::Act;
use fastrand::Rng;
use ticktree::script::{Blackboard, EntryId, Value};
use ticktree::{Answer, NodeId, Status};

use crate::worst::{Budget, Subject};
use moment::{Intent, Moment, Origin, Wait};
use plans::Plans;
use policy::CALLS;
use trail::Trail;
use vary::Varier;

/// Counts above this are one trait, or a loop with no end would fill the archive.
const MOST_COUNTED: u16 = 64;
/// The most ticks for which one policy is followed.
const LONGEST: usize = 5_000;
/// The most steps that are played again to join two histories.
const LONGEST_GRAFT: usize = 64;
/// A branch that grows by less than this, in guessed cost, is no news.
const NOTABLE_GAIN: u64 = 20;
/// The most ticks that are kept, times the tree's nodes. Each takes about 100 bytes.
const MOST_KEPT: usize = 1_000_000;
/// For each node, one tick is tried for every so many visits in the budget.
const VISITS_A_TRY: usize = 80_000;
/// The random histories have so many steps for each node, if the budget allows.
const RANDOM_STEPS_A_NODE: usize = 80;
/// How many variations a tick gets each time that it is picked.
const VARIATIONS: usize = 6;

/// A tick with a cost, guessed or measured.
type Costed<'a> = (u64, Rc<Moment<'a>>);

pub struct Archive<'a> {
    subject: &'a Subject<'a>,
    plans: Plans,
    /// Indexed by a trait's hash. A clash only costs some variety.
    elites: Vec<Option<Rc<Moment<'a>>>>,
    filled: Vec<usize>,
    /// For each node and answer, the tick in which that branch alone cost most, and that cost.
    specialists: Vec<[Option<Costed<'a>>; 4]>,
    champion: Option<Rc<Moment<'a>>>,
    /// Ticks that showed a new trait or a much costlier branch, and have not been varied yet.
    frontier: VecDeque<Rc<Moment<'a>>>,
    /// Ticks that are measured however they rank: the simple ones that other runs will meet.
    plain: Vec<Rc<Moment<'a>>>,
    /// Random histories, each ended so that another can follow.
    random: Vec<Trail>,
    budget: Budget,
    /// The reading of [`Subject::spent`] at which the host has to stop.
    stop_at: u64,
    tries: usize,
    /// Every tick that was kept. Those that have been beaten since are gone.
    kept: Vec<Weak<Moment<'a>>>,
}

impl<'a> Archive<'a> {
    pub fn explore(subject: &'a Subject<'a>, budget: Budget) -> Self {
        let nodes = subject.shape.places().len();
        let mut archive = Self {
            subject,
            plans: Plans::new(subject),
            elites: vec![None; (nodes * 64).next_power_of_two().max(1 << 12)],
            filled: Vec::new(),
            specialists: vec![Default::default(); nodes],
            champion: None,
            frontier: VecDeque::new(),
            plain: Vec::new(),
            random: Vec::new(),
            budget,
            stop_at: subject.spent() + budget.host_visits,
            tries: 0,
            kept: Vec::new(),
        };
        archive.start();
        archive.wander();
        // A small tree is known long before the budget is spent.
        let most_tries = archive.tries + budget.host_visits as usize / VISITS_A_TRY * (nodes + 8);
        let mut rng = Rng::with_seed(0);
        while let Some(base) = archive
            .pick(&mut rng)
            .filter(|_| archive.tries < most_tries)
        {
            archive.vary(&base, &mut rng);
        }
        archive
    }

    fn vary(&mut self, base: &Moment<'a>, rng: &mut Rng) {
        if rng.u8(..3) == 0 {
            let lead_in = self.varier(rng).lead_in(base);
            self.put_off(base, &lead_in, 2 << rng.u8(..5));
        }
        let branch = self.varier(rng).visited(base);
        if let Some(donor) = self.specialist(branch, rng)
            && base.trail.steps + donor.trail.steps <= LONGEST_GRAFT
        {
            let moment = Rc::new(self.varier(rng).graft(base, &donor, branch));
            self.tries += moment.trail.steps / 2;
            self.offer(&moment);
        }
        for _ in 0..VARIATIONS {
            let other = self.any(rng);
            let (moment, after) = self.varier(rng).vary(base, &other);
            let moment = Rc::new(moment);
            if self.offer(&moment) && rng.u8(..8) == 0 {
                self.keep_going(after, &moment.intent, 1 << rng.u8(..8));
            }
        }
    }

    fn varier(&self, rng: &mut Rng) -> Varier<'a, '_> {
        Varier {
            subject: self.subject,
            plans: &self.plans,
            rng: rng.fork(),
        }
    }

    fn specialist(&self, node: NodeId, rng: &mut Rng) -> Option<Rc<Moment<'a>>> {
        let known: Vec<_> = self.specialists[node.index()].iter().flatten().collect();
        rng.choice(known).map(|(_, moment)| moment.clone())
    }

    fn has_budget(&self) -> bool {
        self.subject.spent() < self.stop_at
    }

    /// Follows each simple policy from a fresh tree, for long enough to come out of a long loop.
    fn start(&mut self) {
        let nodes = self.subject.shape.places().len();
        let fresh = Origin::fresh(self.subject);
        let uniform = [Answer::Success, Answer::Failure].map(|answer| vec![[answer; CALLS]; nodes]);
        let planned = [0, 1, 2].map(|aim| self.plans.of(Shape::ROOT, aim).clone());
        let ticks =
            (self.budget.host_visits as usize / 100 / self.subject.size()).clamp(1, LONGEST);
        for policy in uniform.into_iter().chain(planned) {
            for wait in [Wait::Not, Wait::Deadline(0)] {
                let intent = Intent {
                    wait,
                    ..Intent::new(self.subject, policy.clone())
                };
                let costliest = self.keep_going(fresh.clone(), &intent, ticks);
                self.plain.extend(costliest);
            }
        }
    }

    /// Makes the random histories. Their ticks are offered like any others.
    fn wander(&mut self) {
        let mut rng = Rng::with_seed(2);
        let most_steps = RANDOM_STEPS_A_NODE * self.subject.shape.places().len();
        let stop_at = self.subject.spent() + self.budget.host_visits / 8;
        let (mut steps, mut work) = (0, 0);
        while steps < most_steps
            && work < self.budget.guided_calls / 2
            && self.subject.spent() < stop_at
        {
            let allowance = self.budget.guided_calls / 50;
            let (ticks, end) = random::history(self.subject, allowance, &mut rng);
            for tick in ticks {
                self.offer(&Rc::new(tick));
            }
            steps += end.trail.steps;
            if let Some(trail) = end.close(self.subject, false) {
                work += trail.work;
                self.random.push(trail);
            }
        }
    }

    /// Repeats one intent, and gives the costliest of its ticks.
    fn keep_going(
        &mut self,
        mut origin: Origin<'a>,
        intent: &Intent,
        ticks: usize,
    ) -> Option<Rc<Moment<'a>>> {
        let mut costliest: Option<Rc<Moment>> = None;
        for _ in 0..ticks {
            let (moment, after) = Moment::new(self.subject, Rc::new(origin), intent.clone());
            if !self.fits(&moment) {
                break;
            }
            let moment = Rc::new(moment);
            self.offer(&moment);
            let stuck = after.run.model.is_in_the_state_of(&moment.origin.run.model);
            if costliest
                .as_ref()
                .is_none_or(|best| moment.guess > best.guess)
            {
                costliest = Some(moment);
            }
            if stuck || !self.has_budget() {
                break;
            }
            origin = after;
        }
        costliest
    }

    /// Tries a tick after one lead-in, then two and so on, for as long as these change anything.
    fn put_off(&mut self, base: &Moment<'a>, lead_in: &Intent, most: usize) {
        let mut origin = base.origin.clone();
        for _ in 0..most {
            let mut later = Origin::clone(&origin);
            later.take(self.subject, lead_in, Act::Tick);
            if later.run.model.is_in_the_state_of(&origin.run.model) || !self.has_budget() {
                break;
            }
            origin = Rc::new(later);
            self.offer(&Rc::new(
                Moment::new(self.subject, origin.clone(), base.intent.clone()).0,
            ));
        }
    }

    /// `None` once the budget is spent.
    fn pick(&mut self, rng: &mut Rng) -> Option<Rc<Moment<'a>>> {
        let champion = self
            .champion
            .clone()
            .filter(|_| self.has_budget() && !self.filled.is_empty())?;
        Some(match rng.u8(..8) {
            0 => champion,
            2 | 3 => self.frontier.pop_back().unwrap_or_else(|| self.any(rng)),
            4 => self.frontier.pop_front().unwrap_or_else(|| self.any(rng)),
            5 => (0..8)
                .map(|_| self.any(rng))
                .max_by_key(|moment| moment.guess)?,
            1 | 6 => {
                // Of a few branches the largest, since there are far more small ones.
                let spans = &self.subject.spans;
                let node = (0..8)
                    .map(|_| rng.usize(..spans.len()))
                    .max_by_key(|&node| spans[node].len())?;
                self.specialist(NodeId(node as u16), rng)
                    .unwrap_or(champion)
            }
            _ => self.any(rng),
        })
    }

    fn any(&self, rng: &mut Rng) -> Rc<Moment<'a>> {
        let slot = self.filled[rng.usize(..self.filled.len())];
        self.elites[slot].clone().expect("the slot was filled")
    }

    /// Whether the board can afford to run its history. A first tick is always run.
    fn fits(&self, moment: &Moment) -> bool {
        let trail = &moment.trail;
        trail.is_measurable && (trail.steps == 1 || trail.work <= self.budget.guided_calls / 2)
    }

    /// Keeps a tick for each trait that it is the best of, and says whether there was one.
    fn offer(&mut self, moment: &Rc<Moment<'a>>) -> bool {
        self.tries += 1;
        if !self.fits(moment) {
            return false;
        }
        let rank = |moment: &Moment| (moment.guess, std::cmp::Reverse(moment.trail.work));
        let beats = |rival: &Option<Rc<Moment>>| {
            rival
                .as_ref()
                .is_none_or(|rival| rank(moment) > rank(rival))
        };
        if !beats(&self.champion) && self.is_full() {
            return false;
        }
        let (mut kept, mut promising) = (false, false);
        for hash in self.traits(moment) {
            let slot =
                (hash.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as usize % self.elites.len();
            if self.elites[slot].is_none() {
                self.filled.push(slot);
                promising = true;
            }
            if beats(&self.elites[slot]) {
                self.elites[slot] = Some(moment.clone());
                kept = true;
            }
        }
        for (visit, &share) in moment.visits.iter().zip(&moment.shares) {
            let answer = match visit.status {
                Status::Success => 0,
                Status::Failure => 1,
                Status::Running => 2,
                Status::Skipped | Status::Idle => 3,
            };
            let best = &mut self.specialists[usize::from(visit.node.0)][answer];
            if best.as_ref().is_none_or(|(most, rival)| {
                (share, rival.trail.steps) > (*most, moment.trail.steps)
            }) {
                promising |= best
                    .as_ref()
                    .is_some_and(|(most, _)| share > *most + (*most / 16).max(NOTABLE_GAIN));
                *best = Some((share, moment.clone()));
                kept = true;
            }
        }
        if beats(&self.champion) {
            self.champion = Some(moment.clone());
        }
        if promising {
            self.frontier.push_back(moment.clone());
        }
        self.kept.extend(kept.then(|| Rc::downgrade(moment)));
        kept
    }

    fn is_full(&mut self) -> bool {
        let most = MOST_KEPT / self.subject.size();
        if self.kept.len() >= most {
            self.kept.retain(|moment| moment.strong_count() > 0);
        }
        self.kept.len() >= most
    }

    fn traits(&self, moment: &Moment) -> Vec<u64> {
        let model = &moment.origin.run.model;
        let answers = moment.trail.marks().iter().map(|&mark| u64::from(mark));
        let memories = model
            .progress(MOST_COUNTED)
            .map(|(node, kept)| kept.rotate_left(16) ^ u64::from(node.0) ^ 1 << 31);
        let entries =
            (0..self.subject.definition.blackboard().entries().len() as u16).filter_map(|entry| {
                let count = match model.bindings().blackboard.get(EntryId(entry))? {
                    Value::Text(text) => {
                        return Some(
                            BuildHasherDefault::<DefaultHasher>::new().hash_one((entry, text)),
                        );
                    }
                    number => number
                        .to_real()
                        .ok()?
                        .clamp(-f64::from(MOST_COUNTED), MOST_COUNTED.into()),
                };
                Some(count.round().to_bits().swap_bytes() ^ u64::from(entry) << 24 ^ 1 << 41)
            });
        answers.chain(memories).chain(entries).collect()
    }
}
