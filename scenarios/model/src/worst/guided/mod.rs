//! Looks for the slow ticks of a tree that has too many to measure them all.
//!
//! This is an evolutionary search. A `CandidateTick` is one tick with the history before it. Each of
//! its steps is held as a `StepIntent`, such as "this leaf fails, and the clock goes to the next
//! deadline", which still makes sense after an earlier step has been changed.
//!
//! 1. The first candidates follow `plans` made from the tree's structure, or are `random`.
//! 2. The search picks a candidate that it has kept, changes it a little (`vary`), runs it on the
//!    model, and guesses its cost. It repeats that until the host's budget is spent.
//! 3. The board has the last word (`refine`). It measures the best candidates and the random
//!    histories, and the search climbs on from whichever ticks really cost most.
//!
//! Keeping only the slowest candidate would get stuck, because the way to a rare state often leads
//! through cheap ticks. So the slowest is kept for each *trait*: a node with an answer that it gave,
//! a node with what it remembered beforehand, or an entry with its value. These are the `elites`. The
//! tick in which each branch alone cost most is kept too (`specialists`), so that its history can be
//! grafted onto others and two branches reach their worst in the same tick.

mod candidate;
mod intent;
mod plans;
mod policy;
mod random;
mod refine;
mod trail;
mod vary;

use std::collections::VecDeque;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::rc::{Rc, Weak};

use fastrand::Rng;
use ticktree::script::{Blackboard, EntryId, Value};
use ticktree::{Answer, NodeId, Status};

use crate::worst::{SearchBudget, SearchSpace};
use crate::{Act, ModelTree};
use candidate::{CandidateTick, ReachedState};
use intent::{ClockAdvance, StepIntent};
use plans::SubtreePlans;
use policy::CALLS;
use trail::SharedHistory;
use vary::Mutator;

/// Counts above this are one trait, or a loop with no end would crowd out the others.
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
type Costed<'a> = (u64, Rc<CandidateTick<'a>>);

/// The candidates that the host has kept.
pub struct GuidedSearch<'a> {
    space: &'a SearchSpace<'a>,
    plans: SubtreePlans,
    /// Indexed by a trait's hash. A clash only costs some variety.
    elites: Vec<Option<Rc<CandidateTick<'a>>>>,
    filled: Vec<usize>,
    /// For each node and answer, the tick in which that branch alone cost most, and that cost.
    specialists: Vec<[Option<Costed<'a>>; 4]>,
    champion: Option<Rc<CandidateTick<'a>>>,
    /// Ticks that showed a new trait or a much costlier branch, and have not been varied yet.
    frontier: VecDeque<Rc<CandidateTick<'a>>>,
    /// Ticks that are measured however they rank: the simple ones that other runs will meet.
    plain: Vec<Rc<CandidateTick<'a>>>,
    /// Random histories, each ended so that another can follow.
    random: Vec<SharedHistory>,
    budget: SearchBudget,
    /// The reading of [`SearchSpace::spent`] at which the host has to stop.
    stop_at: u64,
    tries: usize,
    /// Every tick that was kept. Those that have been beaten since are gone.
    kept: Vec<Weak<CandidateTick<'a>>>,
}

impl<'a> GuidedSearch<'a> {
    pub fn explore(space: &'a SearchSpace<'a>, budget: SearchBudget) -> Self {
        let nodes = space.tree.nodes().len();
        let mut search = Self {
            space,
            plans: SubtreePlans::new(space),
            elites: vec![None; (nodes * 64).next_power_of_two().max(1 << 12)],
            filled: Vec::new(),
            specialists: vec![Default::default(); nodes],
            champion: None,
            frontier: VecDeque::new(),
            plain: Vec::new(),
            random: Vec::new(),
            budget,
            stop_at: space.spent() + budget.host_visits,
            tries: 0,
            kept: Vec::new(),
        };
        search.start();
        search.add_random_histories();
        // A small tree is known long before the budget is spent.
        let most_tries = search.tries + budget.host_visits as usize / VISITS_A_TRY * (nodes + 8);
        let mut rng = Rng::with_seed(0);
        while let Some(base) = search.pick(&mut rng).filter(|_| search.tries < most_tries) {
            search.vary(&base, &mut rng);
        }
        search
    }

    fn vary(&mut self, base: &CandidateTick<'a>, rng: &mut Rng) {
        if rng.u8(..3) == 0 {
            let lead_in = self.mutator(rng).lead_in(base);
            self.try_later(base, &lead_in, 2 << rng.u8(..5));
        }
        let branch = self.mutator(rng).visited(base);
        if let Some(donor) = self.specialist(branch, rng)
            && base.trail.steps + donor.trail.steps <= LONGEST_GRAFT
        {
            let candidate = Rc::new(self.mutator(rng).graft(base, &donor, branch));
            self.tries += candidate.trail.steps / 2;
            self.offer(&candidate);
        }
        for _ in 0..VARIATIONS {
            let other = self.any(rng);
            let (candidate, after) = self.mutator(rng).vary(base, &other);
            let candidate = Rc::new(candidate);
            if self.offer(&candidate) && rng.u8(..8) == 0 {
                self.keep_going(after, &candidate.intent, 1 << rng.u8(..8));
            }
        }
    }

    fn mutator(&self, rng: &mut Rng) -> Mutator<'a, '_> {
        Mutator {
            space: self.space,
            plans: &self.plans,
            rng: rng.fork(),
        }
    }

    fn specialist(&self, node: NodeId, rng: &mut Rng) -> Option<Rc<CandidateTick<'a>>> {
        let known: Vec<_> = self.specialists[node.index()].iter().flatten().collect();
        rng.choice(known).map(|(_, candidate)| candidate.clone())
    }

    fn has_budget(&self) -> bool {
        self.space.spent() < self.stop_at
    }

    /// Follows each simple policy from a fresh tree, for long enough to come out of a long loop.
    fn start(&mut self) {
        let nodes = self.space.tree.nodes().len();
        let fresh = ReachedState::fresh(self.space);
        let uniform = [Answer::Success, Answer::Failure].map(|answer| vec![[answer; CALLS]; nodes]);
        let planned =
            [0, 1, 2].map(|answer_index| self.plans.of(ModelTree::ROOT, answer_index).clone());
        let ticks = (self.budget.host_visits as usize / 100 / self.space.size()).clamp(1, LONGEST);
        for policy in uniform.into_iter().chain(planned) {
            for wait in [ClockAdvance::Not, ClockAdvance::Deadline(0)] {
                let intent = StepIntent {
                    wait,
                    ..StepIntent::new(self.space, policy.clone())
                };
                let costliest = self.keep_going(fresh.clone(), &intent, ticks);
                self.plain.extend(costliest);
            }
        }
    }

    /// Makes the random histories. Their ticks are offered like any others.
    fn add_random_histories(&mut self) {
        let mut rng = Rng::with_seed(2);
        let most_steps = RANDOM_STEPS_A_NODE * self.space.tree.nodes().len();
        let stop_at = self.space.spent() + self.budget.host_visits / 8;
        let (mut steps, mut work) = (0, 0);
        while steps < most_steps
            && work < self.budget.guided_calls / 2
            && self.space.spent() < stop_at
        {
            let allowance = self.budget.guided_calls / 50;
            let (ticks, end) = random::history(self.space, allowance, &mut rng);
            for tick in ticks {
                self.offer(&Rc::new(tick));
            }
            steps += end.trail.steps;
            if let Some(trail) = end.close(self.space, false) {
                work += trail.work;
                self.random.push(trail);
            }
        }
    }

    /// Repeats one intent, and gives the costliest of its ticks.
    fn keep_going(
        &mut self,
        mut origin: ReachedState<'a>,
        intent: &StepIntent,
        ticks: usize,
    ) -> Option<Rc<CandidateTick<'a>>> {
        let mut costliest: Option<Rc<CandidateTick>> = None;
        for _ in 0..ticks {
            let (candidate, after) =
                CandidateTick::new(self.space, Rc::new(origin), intent.clone());
            if !self.fits(&candidate) {
                break;
            }
            let candidate = Rc::new(candidate);
            self.offer(&candidate);
            let stuck = after
                .run
                .tree
                .is_in_the_state_of(&candidate.origin.run.tree);
            if costliest
                .as_ref()
                .is_none_or(|best| candidate.guess > best.guess)
            {
                costliest = Some(candidate);
            }
            if stuck || !self.has_budget() {
                break;
            }
            origin = after;
        }
        costliest
    }

    /// Tries a tick after one lead-in, then two and so on, for as long as these change anything.
    fn try_later(&mut self, base: &CandidateTick<'a>, lead_in: &StepIntent, most: usize) {
        let mut origin = base.origin.clone();
        for _ in 0..most {
            let mut later = ReachedState::clone(&origin);
            later.take(self.space, lead_in, Act::Tick);
            if later.run.tree.is_in_the_state_of(&origin.run.tree) || !self.has_budget() {
                break;
            }
            origin = Rc::new(later);
            self.offer(&Rc::new(
                CandidateTick::new(self.space, origin.clone(), base.intent.clone()).0,
            ));
        }
    }

    /// `None` once the budget is spent.
    fn pick(&mut self, rng: &mut Rng) -> Option<Rc<CandidateTick<'a>>> {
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
                .max_by_key(|candidate| candidate.guess)?,
            1 | 6 => {
                // Of a few branches the largest, since there are far more small ones.
                let spans = &self.space.spans;
                let node = (0..8)
                    .map(|_| rng.usize(..spans.len()))
                    .max_by_key(|&node| spans[node].len())?;
                self.specialist(NodeId(node as u16), rng)
                    .unwrap_or(champion)
            }
            _ => self.any(rng),
        })
    }

    fn any(&self, rng: &mut Rng) -> Rc<CandidateTick<'a>> {
        let slot = self.filled[rng.usize(..self.filled.len())];
        self.elites[slot].clone().expect("the slot was filled")
    }

    /// Whether the board can afford to run its history. A first tick is always run.
    fn fits(&self, candidate: &CandidateTick) -> bool {
        let trail = &candidate.trail;
        trail.is_measurable && (trail.steps == 1 || trail.work <= self.budget.guided_calls / 2)
    }

    /// Keeps a tick for each trait that it is the best of, and says whether there was one.
    fn offer(&mut self, candidate: &Rc<CandidateTick<'a>>) -> bool {
        self.tries += 1;
        if !self.fits(candidate) {
            return false;
        }
        let rank =
            |candidate: &CandidateTick| (candidate.guess, std::cmp::Reverse(candidate.trail.work));
        let beats = |rival: &Option<Rc<CandidateTick>>| {
            rival
                .as_ref()
                .is_none_or(|rival| rank(candidate) > rank(rival))
        };
        if !beats(&self.champion) && self.is_full() {
            return false;
        }
        let (mut kept, mut promising) = (false, false);
        for hash in self.traits(candidate) {
            let slot =
                (hash.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as usize % self.elites.len();
            if self.elites[slot].is_none() {
                self.filled.push(slot);
                promising = true;
            }
            if beats(&self.elites[slot]) {
                self.elites[slot] = Some(candidate.clone());
                kept = true;
            }
        }
        for (visit, &share) in candidate.visits.iter().zip(&candidate.shares) {
            let answer = match visit.status {
                Status::Success => 0,
                Status::Failure => 1,
                Status::Running => 2,
                Status::Skipped | Status::Idle => 3,
            };
            let best = &mut self.specialists[usize::from(visit.node.0)][answer];
            if best.as_ref().is_none_or(|(most, rival)| {
                (share, rival.trail.steps) > (*most, candidate.trail.steps)
            }) {
                promising |= best
                    .as_ref()
                    .is_some_and(|(most, _)| share > *most + (*most / 16).max(NOTABLE_GAIN));
                *best = Some((share, candidate.clone()));
                kept = true;
            }
        }
        if beats(&self.champion) {
            self.champion = Some(candidate.clone());
        }
        if promising {
            self.frontier.push_back(candidate.clone());
        }
        self.kept.extend(kept.then(|| Rc::downgrade(candidate)));
        kept
    }

    fn is_full(&mut self) -> bool {
        let most = MOST_KEPT / self.space.size();
        if self.kept.len() >= most {
            self.kept.retain(|candidate| candidate.strong_count() > 0);
        }
        self.kept.len() >= most
    }

    fn traits(&self, candidate: &CandidateTick) -> Vec<u64> {
        let model = &candidate.origin.run.tree;
        let answers = candidate.trail.marks().iter().map(|&mark| u64::from(mark));
        let memories = model
            .progress(MOST_COUNTED)
            .map(|(node, kept)| kept.rotate_left(16) ^ u64::from(node.0) ^ 1 << 31);
        let entries =
            (0..self.space.definition.blackboard().entries().len() as u16).filter_map(|entry| {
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
