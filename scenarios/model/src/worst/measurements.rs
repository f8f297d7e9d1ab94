//! Measures histories, and keeps the costliest tick.

use crate::Step;
use crate::worst::SearchSpace;
use crate::worst::space::replay;

/// A board on which one form of the tree is ready to run, with benchmark leaves.
pub trait TickTimer {
    /// Why the board could not measure.
    type Error;

    /// Builds the tree afresh, takes the steps, and gives the cost of each tick among them.
    fn time(&mut self, steps: &[Step]) -> Result<Vec<u32>, Self::Error>;

    /// The same, but it leaves the scripts' faults uncollected, and gives only the costliest tick.
    /// `None` if the board cannot take these steps in that way.
    fn slowest_uncollected(&mut self, steps: &[Step]) -> Result<Option<u32>, Self::Error>;
}

/// The measurements of one form of the tree.
pub struct Measurements<'a, S> {
    pub space: &'a SearchSpace<'a>,
    pub timer: &'a mut S,
    /// The highest cost so far, and the history that ends with it.
    pub worst: Option<(u64, Vec<Step>)>,
}

impl<S: TickTimer> Measurements<'_, S> {
    /// The cost of each step from a fresh tree, with the real leaves' share. Only ticks have one.
    pub fn time(&mut self, steps: &[Step]) -> Result<Vec<Option<u64>>, S::Error> {
        let mut ticks = self.timer.time(steps)?.into_iter().map(u64::from);
        let mut next_tick = || ticks.next().expect("every tick is timed");
        let mut costs: Vec<_> = steps
            .iter()
            .map(|it| it.is_tick().then(&mut next_tick))
            .collect();
        if !self.space.leaf_costs.is_empty() {
            let mut run = self.space.start();
            for (step, cost) in steps.iter().zip(&mut costs) {
                let events = replay(&mut run, step).into_iter();
                let extra = events
                    .map(|(node, event)| self.space.leaf_costs.of(self.space.leaf(node), event));
                *cost = cost.map(|cost| cost + extra.sum::<u64>());
            }
        }
        Ok(costs)
    }

    /// Keeps a history of so many steps whose last cost this much, if that is the most so far. Of
    /// two that are equal, the shorter is easier to read.
    pub fn offer(&mut self, cost: u64, steps: usize, history: impl FnOnce() -> Vec<Step>) {
        let beats = |(worst, kept): &(u64, Vec<Step>)| (cost, kept.len()) > (*worst, steps);
        if self.worst.as_ref().is_none_or(beats) {
            self.worst = Some((cost, history()));
        }
    }
}
