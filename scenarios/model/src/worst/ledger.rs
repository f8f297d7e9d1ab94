//! Measures histories, and keeps the costliest tick.

use crate::trace::Act;

use crate::worst::{Budget, Step, Stopwatch, Subject};

pub struct Ledger<'a, S> {
    subject: &'a Subject<'a>,
    stopwatch: &'a mut S,
    pub budget: Budget,
    worst: Option<(u64, Vec<Step>)>,
}

impl<'a, S: Stopwatch> Ledger<'a, S> {
    pub fn new(subject: &'a Subject<'a>, stopwatch: &'a mut S, budget: Budget) -> Self {
        Self {
            subject,
            stopwatch,
            budget,
            worst: None,
        }
    }

    /// The cost of each step from a fresh tree, with the real leaves' share. Only ticks have one.
    pub fn time(&mut self, steps: &[Step]) -> Result<Vec<Option<u64>>, S::Error> {
        let mut ticks = self.stopwatch.time(steps)?.into_iter().map(u64::from);
        let costs = steps.iter().map(|step| {
            (step.act == Act::Tick).then(|| ticks.next().expect("every tick is timed"))
        });
        let mut costs: Vec<_> = costs.collect();
        if !self.subject.leaf_costs.is_empty() {
            let mut run = self.subject.start();
            for (step, cost) in steps.iter().zip(&mut costs) {
                let events = run.replay(step).into_iter();
                let extra = events.map(|(node, event)| {
                    self.subject.leaf_costs.of(self.subject.leaf(node), event)
                });
                *cost = cost.map(|cost| cost + extra.sum::<u64>());
            }
        }
        Ok(costs)
    }

    /// As [`Stopwatch::slowest_uncollected`].
    pub fn slowest_uncollected(&mut self, steps: &[Step]) -> Result<Option<u64>, S::Error> {
        Ok(self.stopwatch.slowest_uncollected(steps)?.map(u64::from))
    }

    /// Keeps a history of so many steps whose last cost this much, if that is the most so far. Of
    /// two that are equal, the shorter is easier to read.
    pub fn offer(&mut self, cost: u64, steps: usize, history: impl FnOnce() -> Vec<Step>) {
        let beats = |(worst, kept): &(u64, Vec<Step>)| (cost, kept.len()) > (*worst, steps);
        if self.worst.as_ref().is_none_or(beats) {
            self.worst = Some((cost, history()));
        }
    }

    pub fn into_worst(self) -> Option<(u64, Vec<Step>)> {
        self.worst
    }
}
