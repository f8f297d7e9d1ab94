//! The control nodes that run several children at once.

use ticktree::Status::{Failure, Running, Skipped, Success};
use ticktree::table::Bindings;
use ticktree::{NodeId, Number, Status};

use super::state::NoValue;
use super::walk::{ModelWalk, is_finished, verdict};

impl<C, B: Bindings<C>> ModelWalk<'_, C, B> {
    pub fn reactive_parallel(&mut self, id: NodeId, threshold: usize) -> Status {
        self.enter(id);
        let mut answers = Vec::new();
        for &child in self.children(id) {
            let status = self.tick(child);
            if status != Running {
                self.reset(child);
            }
            answers.push(status);
        }
        let count = |status| answers.iter().filter(|&&answer| answer == status).count();
        if count(Skipped) == answers.len() {
            self.finish(id, Skipped)
        } else if count(Success) + count(Skipped) >= threshold {
            self.finish(id, Success)
        } else if count(Failure) > answers.len() - threshold {
            self.finish(id, Failure)
        } else {
            Running
        }
    }

    pub fn parallel(
        &mut self,
        id: NodeId,
        success_count: Number,
        failure_count: Number,
    ) -> Result<Status, NoValue> {
        let children = self.children(id);
        let (success_count, failure_count) =
            (self.number(success_count)?, self.number(failure_count)?);
        let needed = threshold(success_count, children.len())?;
        let fatal = threshold(failure_count, children.len())?;
        self.enter(id);
        let (mut successes, mut failures) = (self.tally(id, Success), self.tally(id, Failure));
        let mut skips = 0;
        for &child in children {
            match self.tick_unfinished(child) {
                Some(Success) => successes += 1,
                Some(Failure) => failures += 1,
                Some(Skipped) => skips += 1,
                _ => {}
            }
            if successes >= needed || (success_count < 0 && successes + skips >= needed) {
                return Ok(self.finish(id, Success));
            }
            if failures == fatal || children.len() - failures < needed {
                return Ok(self.finish(id, Failure));
            }
        }
        Ok(if skips == children.len() {
            Skipped
        } else {
            Running
        })
    }

    pub fn parallel_all(&mut self, id: NodeId, max_failures: Number) -> Result<Status, NoValue> {
        let children = self.children(id);
        let fatal = threshold(self.number(max_failures)?, children.len())?;
        self.enter(id);
        let answers: Vec<_> = children
            .iter()
            .map(|&child| self.tick_unfinished(child))
            .collect();
        Ok(if answers.iter().all(|&answer| answer == Some(Skipped)) {
            Skipped
        } else if answers.contains(&Some(Running)) {
            Running
        } else {
            let status = verdict(self.tally(id, Failure) < fatal);
            self.finish(id, status)
        })
    }

    fn tick_unfinished(&mut self, child: NodeId) -> Option<Status> {
        if self.memory(child).tallied.is_some() {
            return None;
        }
        let status = self.tick(child);
        self.memory(child).tallied = is_finished(status).then_some(status);
        Some(status)
    }

    fn tally(&mut self, id: NodeId, status: Status) -> usize {
        let children = self.children(id).iter();
        children
            .filter(|&&child| self.memory(child).tallied == Some(status))
            .count()
    }
}

/// A negative count is taken from the end. One above the number of children can never be met.
fn threshold(count: i64, children: usize) -> Result<usize, NoValue> {
    let children = children as i64;
    match count {
        ..0 => Ok((children + count + 1).max(0) as usize),
        _ if count <= children => Ok(count as usize),
        _ => Err(NoValue),
    }
}
