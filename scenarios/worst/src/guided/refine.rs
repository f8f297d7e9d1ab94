//! The last part of the climb, on the board, whose costs differ from the guesses in detail.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::rc::Rc;

use fastrand::Rng;
use tickbench_model::trace::Act;

use super::moment::{Moment, Origin};
use super::vary::Varier;
use super::{Archive, Costed};
use crate::ledger::Ledger;
use crate::{Step, Stopwatch};

const ROUNDS: u64 = 10;
const TICKS_A_ROUND: usize = 120;
/// How many of the costliest measured ticks are varied.
const PARENTS: usize = 6;
/// A variation whose guess is below this share of its parent's is not worth measuring.
const WORTHWHILE: f64 = 0.85;

impl<'a> Archive<'a> {
    pub fn measure<S: Stopwatch>(&self, ledger: &mut Ledger<S>) -> Result<(), S::Error> {
        let allowance = ledger.budget.guided_calls / ROUNDS;
        let mut seen = HashSet::new();
        let mut is_new = |moment: &Rc<Moment>| {
            let steps = moment.trail.backwards();
            seen.insert(
                steps
                    .map(|step| {
                        (
                            step.advance,
                            step.act,
                            step.answers.clone(),
                            format!("{:?}", step.set),
                        )
                    })
                    .collect::<Vec<_>>(),
            )
        };
        let mut elites: Vec<_> = self
            .filled
            .iter()
            .filter_map(|&slot| self.elites[slot].clone())
            .collect();
        elites.sort_by_key(|moment| (Reverse(moment.guess), moment.trail.work));
        elites.dedup_by(|one, other| Rc::ptr_eq(one, other));
        let mut first: Vec<_> = self
            .champion
            .iter()
            .chain(&self.plain)
            .filter(|moment| is_new(moment))
            .cloned()
            .collect();
        first.extend(affordable(
            elites.into_iter().filter(&mut is_new),
            2 * allowance,
        ));
        let mut parents = self.time_all(&first, ledger)?;

        let mut varier = Varier {
            subject: self.subject,
            plans: &self.plans,
            rng: Rng::with_seed(1),
        };
        let tries = (ledger.budget.host_visits / 32 / ROUNDS) as usize
            / (self.subject.shape.places().len() + 64);
        for _ in 2..ROUNDS {
            parents.sort_by_key(|(cost, moment)| (Reverse(*cost), moment.trail.work));
            parents.dedup_by_key(|(cost, _)| *cost);
            parents.truncate(PARENTS);
            if parents.is_empty() {
                break;
            }
            let variations = (0..tries).filter_map(|_| {
                let favoured = varier.rng.usize(..parents.len());
                let parent = &parents[varier.rng.usize(..=favoured)].1;
                let other = self.any(&mut varier.rng);
                let (moment, _) = varier.vary(parent, &other);
                let worthwhile = moment.guess as f64 >= parent.guess as f64 * WORTHWHILE;
                (worthwhile && self.fits(&moment)).then(|| Rc::new(moment))
            });
            let round = affordable(variations.filter(&mut is_new), allowance);
            parents.extend(self.time_all(&round, ledger)?);
        }
        Ok(())
    }

    /// Measures the histories one after another, with a reset after each.
    fn time_all<S: Stopwatch>(
        &self,
        moments: &[Rc<Moment<'a>>],
        ledger: &mut Ledger<S>,
    ) -> Result<Vec<Costed<'a>>, S::Error> {
        if moments.is_empty() {
            return Ok(Vec::new());
        }
        let (mut steps, mut spans) = (Vec::new(), Vec::new());
        for moment in moments {
            spans.push((steps.len()..steps.len() + moment.trail.steps, moment));
            steps.extend(moment.trail.to_vec());
            steps.push(self.reset_after(moment));
        }
        let costs = ledger.time(&steps)?;
        let mut timed = Vec::new();
        for (span, moment) in spans {
            for end in span.clone() {
                if let Some(cost) = costs[end] {
                    ledger.offer(cost, || steps[span.start..=end].to_vec());
                }
            }
            timed.extend(costs[span.end - 1].map(|cost| (cost, moment.clone())));
        }
        Ok(timed)
    }

    /// A reset may call leaves too, through a `TryCatch`.
    fn reset_after(&self, moment: &Moment<'a>) -> Step {
        let mut origin = Origin::clone(&moment.origin);
        origin.take(self.subject, &moment.intent, Act::Tick);
        let intent = super::Intent {
            wait: super::Wait::Not,
            set: Vec::new(),
            policy: moment.intent.policy.clone(),
        };
        origin.take(self.subject, &intent, Act::Reset);
        origin
            .trail
            .backwards()
            .next()
            .expect("a step was just taken")
            .clone()
    }
}

/// The first of these ticks whose histories the board can run within `calls`.
fn affordable<'a>(
    moments: impl Iterator<Item = Rc<Moment<'a>>>,
    mut calls: u64,
) -> Vec<Rc<Moment<'a>>> {
    let within = moments.map_while(|moment| {
        calls = calls.checked_sub(moment.trail.work)?;
        Some(moment)
    });
    within.take(TICKS_A_ROUND).collect()
}
