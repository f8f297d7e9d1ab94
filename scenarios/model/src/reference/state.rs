//! What the model keeps between ticks.

use ticktree::{Instant, Millis, NodeId, Status};

use crate::ModelTree;

#[derive(Clone, Debug)]
pub struct ModelState {
    pub memory: Vec<NodeMemory>,
    pub status: Status,
    pub wake: Option<Millis>,
    pub visits: Vec<Visit>,
    pub most_visits: usize,
}

/// One tick of one node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Visit {
    /// The node.
    pub node: NodeId,
    /// Its answer.
    pub status: Status,
}

/// What one node keeps between ticks. Each kind uses only a few of the fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NodeMemory {
    /// Never `Skipped`: most nodes that answer so stay `Running`, until their parent resets them.
    pub state: Status,
    /// Whether its last answer really was `Running`.
    pub answered_running: bool,
    /// The child to resume at.
    pub position: usize,
    /// Children skipped in this run.
    pub skips: usize,
    /// Rounds done in this run.
    pub rounds: i64,
    /// How it finished, for a parent that ticks only unfinished children.
    pub tallied: Option<Status>,
    /// The result that a `RunOnce` keeps.
    pub kept: Option<Status>,
    /// Whether a `Precondition` has passed its test and its child has not finished since.
    pub admitted: bool,
    /// Whether a finished action was running before it finished.
    pub had_run: bool,
    pub timer: NodeTimer,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NodeTimer {
    #[default]
    Off,
    Until(Instant),
    Over,
}

impl NodeTimer {
    /// The time to the deadline, if there is one that still lies ahead.
    #[inline]
    pub fn left(self, now: Instant) -> Option<Millis> {
        let Self::Until(deadline) = self else {
            return None;
        };
        // Deadlines lie within 2³¹ ms of the clock, which may have wrapped in between.
        let left = deadline.0.wrapping_sub(now.0);
        (1..=1 << 31).contains(&left).then_some(Millis(left))
    }
}

/// A script had no value to give.
pub struct NoValue;

impl ModelState {
    pub fn new(tree: &ModelTree) -> Self {
        Self {
            memory: vec![NodeMemory::default(); tree.nodes().len()],
            status: Status::Idle,
            wake: None,
            visits: Vec::new(),
            most_visits: usize::MAX,
        }
    }

    pub fn wake_after(&mut self, time: Millis) {
        self.wake = Some(self.wake.map_or(time, |other| other.min(time)));
    }
}
