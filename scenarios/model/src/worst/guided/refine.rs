//! The last part of the climb, on the board, whose costs differ from the guesses in detail.
//!
//! The board first measures the search's best ticks, one tick for everything that any node was
//! seen to do, the random histories, and each script with costly values. For each thing that a node
//! can do, the costliest *measured* tick in which it did so is kept. Rounds of variations on those
//! follow, for as long as they gain anything. Keeping many lets a branch that the guesses underrate
//! overtake one that they overrate.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use fastrand::Rng;

use super::candidate::CandidateTick;
use super::trail::{HALTED, MARKS_A_NODE, SharedHistory};
use super::{GuidedSearch, LONGEST_GRAFT};
use crate::ValueWrite;
use crate::worst::TickTimer;
use crate::worst::measurements::Measurements;

/// One round may take this share of the budget.
const SHARES: u64 = 10;
const MOST_ROUNDS: u64 = 24;
/// The climb ends after so many rounds in a row that gain nothing.
const IDLE_ROUNDS: u32 = 5;
const TICKS_A_ROUND: usize = 120;
/// How many of the costliest measured ticks are varied.
const PARENTS: usize = 16;
/// A variation whose guess is below this share of its parent's is not worth measuring.
const WORTHWHILE: f64 = 0.75;

impl<'a> GuidedSearch<'a> {
    pub fn measure<S: TickTimer>(
        &self,
        measurements: &mut Measurements<S>,
    ) -> Result<(), S::Error> {
        let share = self.budget.guided_calls / SHARES;
        let mut climb = HillClimb {
            search: self,
            seen: HashSet::new(),
            best: vec![None; self.space.tree.nodes().len() * MARKS_A_NODE],
            replayed: HashMap::new(),
            rng: Rng::with_seed(1),
        };
        let mut elites: Vec<_> = self
            .filled
            .iter()
            .flat_map(|&it| &self.elites[it])
            .cloned()
            .collect();
        elites.sort_by_key(|candidate| (Reverse(candidate.guess), candidate.trail.work));
        let mut first = climb.select(self.champion.iter().cloned(), u64::MAX, 1);
        first.extend(climb.select(self.plain.iter().cloned(), SHARES * share, usize::MAX));
        first.extend(climb.select(elites.iter().cloned(), 2 * share, TICKS_A_ROUND));
        first.extend(climb.select(covering(&elites), 2 * share, usize::MAX));
        first.extend(self.halted(covering(&elites), share));
        first.extend(self.random.iter().cloned());
        climb.time(&first, measurements)?;
        let costly = climb.with_costly_values(2 * share);
        climb.time(&costly, measurements)?;

        let (mut left, mut idle) = (SHARES * share, 0);
        for _ in 0..MOST_ROUNDS {
            let before = climb.highest();
            let round = climb.variations(share.min(left));
            climb.time(&round, measurements)?;
            left -= round.iter().map(|trail| trail.work).sum::<u64>();
            idle = if climb.highest() > before {
                0
            } else {
                idle + 1
            };
            if idle == IDLE_ROUNDS {
                break;
            }
        }
        Ok(())
    }

    /// Their histories with a halt before the reset, within `work`. Either may take more stack.
    fn halted(
        &self,
        candidates: impl Iterator<Item = Rc<CandidateTick<'a>>>,
        mut work: u64,
    ) -> Vec<SharedHistory> {
        let trails = candidates.filter_map(|candidate| {
            let trail =
                (candidate.trail.work <= work).then(|| candidate.close(self.space, true))??;
            let has_halt = trail.steps > candidate.trail.steps + 1;
            work = work.checked_sub(trail.work).filter(|_| has_halt)?;
            Some(trail)
        });
        trails.collect()
    }

    /// The reading of the host's work at which one round has to stop.
    fn end_of_round(&self) -> u64 {
        self.space.spent() + self.budget.host_visits / 4 / MOST_ROUNDS
    }
}

/// Those that do something which none before them does. The deepest stack may lie on a cheap path.
fn covering<'a>(
    candidates: &[Rc<CandidateTick<'a>>],
) -> impl Iterator<Item = Rc<CandidateTick<'a>>> {
    let mut covered = HashSet::new();
    let adds = move |candidate: &&Rc<CandidateTick>| {
        let before = covered.len();
        covered.extend(candidate.trail.marks().iter().copied());
        covered.len() > before
    };
    candidates.iter().filter(adds).cloned()
}

/// The search for one form.
struct HillClimb<'a, 'r> {
    search: &'r GuidedSearch<'a>,
    /// The fingerprints of the histories that were tried.
    seen: HashSet<u64>,
    /// For each mark, the costliest measured tick that has it, at the end of its history.
    best: Vec<Option<(u64, SharedHistory)>>,
    /// The last round's parents, by their fingerprints.
    replayed: HashMap<u64, Rc<CandidateTick<'a>>>,
    rng: Rng,
}

impl<'a> HillClimb<'a, '_> {
    /// The histories of up to `most` new ticks among these, which the board can run within `work`.
    fn select(
        &mut self,
        candidates: impl Iterator<Item = Rc<CandidateTick<'a>>>,
        mut work: u64,
        most: usize,
    ) -> Vec<SharedHistory> {
        let trails = candidates.filter_map(|candidate| {
            let is_new = candidate.trail.work <= work
                && self.search.fits(&candidate)
                && self.seen.insert(candidate.trail.fingerprint());
            let trail = is_new.then(|| candidate.close(self.search.space, false))??;
            work = work.checked_sub(trail.work)?;
            Some(trail)
        });
        trails.take(most).collect()
    }

    /// Measures the histories one after another.
    fn time<S: TickTimer>(
        &mut self,
        trails: &[SharedHistory],
        measurements: &mut Measurements<S>,
    ) -> Result<(), S::Error> {
        if trails.is_empty() {
            return Ok(());
        }
        let steps: Vec<_> = trails.iter().flat_map(SharedHistory::to_vec).collect();
        let mut costs = &measurements.time(&steps)?[..];
        for trail in trails {
            let own;
            (own, costs) = costs.split_at(trail.steps);
            let starts: Vec<_> = trail.backwards().collect();
            for (cost, &start) in own.iter().zip(starts.iter().rev()) {
                let &Some(cost) = cost else { continue };
                measurements.offer(cost, start.steps, || start.to_vec());
                for &mark in start.marks() {
                    let best = &mut self.best[mark as usize];
                    let beats = |(most, rival): &(u64, SharedHistory)| {
                        (cost, rival.work) > (*most, start.work)
                    };
                    if best.as_ref().is_none_or(beats) {
                        *best = Some((cost, start.clone()));
                    }
                }
            }
        }
        Ok(())
    }

    fn highest(&self) -> Option<u64> {
        self.best.iter().flatten().map(|(cost, _)| *cost).max()
    }

    /// For each script that reads inputs, the costliest tick through its node, with each costly
    /// value in each input, and in all of them at once.
    fn with_costly_values(&mut self, work: u64) -> Vec<SharedHistory> {
        let space = self.search.space;
        let stop_at = space.spent() + self.search.budget.host_visits / 8;
        let (mut candidates, mut tried) = (Vec::new(), HashSet::new());
        let nodes = self.best.chunks(MARKS_A_NODE).zip(&space.input_scripts);
        let bases = nodes
            .filter(|(_, input_scripts)| !input_scripts.is_empty())
            .flat_map(|(marks, input_scripts)| {
                let costliest = marks.iter().flatten().max_by_key(|(cost, _)| *cost);
                // A node's `_onHalted` runs only in the second.
                let both = costliest.into_iter().chain(&marks[HALTED]);
                both.map(move |(_, trail)| (trail, input_scripts))
            });
        for (trail, input_scripts) in bases.take_while(|_| space.spent() < stop_at) {
            let base = CandidateTick::ending(space, trail);
            let fingerprint = trail.fingerprint();
            for input_script in input_scripts
                .iter()
                .filter(|it| tried.insert((fingerprint, &it.inputs)))
            {
                let inputs = input_script
                    .inputs
                    .iter()
                    .map(|&input| &space.inputs[input]);
                let each: Vec<Vec<ValueWrite>> = inputs.map(|it| it.costly().collect()).collect();
                let ranks = 0..each.iter().map(Vec::len).max().unwrap_or(0);
                let together = ranks.map(|rank| each.iter().flat_map(|it| it.get(rank)).collect());
                let alone = each.iter().flatten().map(|assignment| vec![assignment]);
                for assignments in together
                    .chain(alone)
                    .take_while(|_| space.spent() < stop_at)
                {
                    let mut intent = base.intent.clone();
                    for assignment in assignments {
                        assignment.clone().replace_in(&mut intent.set);
                    }
                    candidates.push(Rc::new(
                        CandidateTick::new(space, base.origin.clone(), intent).0,
                    ));
                }
            }
        }
        candidates.sort_by_key(|candidate| Reverse(candidate.guess));
        self.select(candidates.into_iter(), work, usize::MAX)
    }

    /// The costliest measured ticks, each of another cost, from the top down.
    fn parents(&mut self) -> Vec<Rc<CandidateTick<'a>>> {
        let mut best: Vec<_> = self.best.iter().flatten().collect();
        best.sort_by_key(|(cost, trail)| (Reverse(*cost), trail.work));
        best.dedup_by_key(|(cost, _)| *cost);
        let mut earlier = std::mem::take(&mut self.replayed);
        let parents = best.into_iter().take(PARENTS).map(|(_, trail)| {
            let key = trail.fingerprint();
            let replay = || Rc::new(CandidateTick::ending(self.search.space, trail));
            let candidate = earlier.remove(&key).unwrap_or_else(replay);
            self.replayed.insert(key, candidate.clone());
            candidate
        });
        parents.collect()
    }

    fn variations(&mut self, work: u64) -> Vec<SharedHistory> {
        let (search, parents) = (self.search, self.parents());
        if parents.is_empty() {
            return Vec::new();
        }
        let mut mutator = search.mutator(&mut self.rng);
        let stop_at = search.end_of_round();
        let tries = (0..16 * TICKS_A_ROUND).take_while(|_| search.space.spent() < stop_at);
        let variations = tries.filter_map(|_| {
            let rng = &mut mutator.rng;
            let favoured = (0..2).fold(parents.len() - 1, |last, _| rng.usize(..=last));
            let parent = &parents[if rng.u8(..4) == 0 {
                rng.usize(..parents.len())
            } else {
                favoured
            }];
            let other = match rng.bool() {
                true => search.any(rng),
                false => parents[rng.usize(..parents.len())].clone(),
            };
            let is_short = parent.trail.steps + other.trail.steps <= LONGEST_GRAFT;
            let candidate = match rng.u8(..8) {
                0 | 1 if parent.trail.steps <= LONGEST_GRAFT => mutator.rewrite(parent, &other),
                2 if is_short => {
                    let branch = mutator.visited(&other);
                    mutator.graft(parent, &other, branch)
                }
                _ => mutator.vary(parent, &other).0,
            };
            let worthwhile = candidate.guess as f64 >= parent.guess as f64 * WORTHWHILE;
            worthwhile.then(|| Rc::new(candidate))
        });
        self.select(variations, work, TICKS_A_ROUND)
    }
}
