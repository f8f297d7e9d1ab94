//! What a client learns of its goal.

use ticktree::{Inspect, NodeId};

/// One run of a workflow. No two of 2³² in a row are alike, so a late cancel finds no other goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct GoalId(pub u32);

/// How far a goal has come, from 0 to 100.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Percent(pub u8);

/// How a goal ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum End {
    /// The tree succeeded.
    Succeeded,
    /// The tree failed, or was skipped as a whole.
    Failed,
    /// It never started.
    Rejected(Rejection),
    /// It was cancelled or the server was shut down, and the stop was confirmed.
    Cancelled,
    /// Its deadline passed, and the stop was confirmed.
    DeadlinePassed,
    /// It was halted, and the stop was not confirmed in time. The device may still be at work.
    SafeStop,
}

/// Why a goal was not started.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Rejection {
    /// The name is not on the allowlist.
    NotAllowed,
    /// Another goal is running or stopping.
    Busy,
    /// The last goal ended in a safe stop, which has not been cleared.
    SafeStop,
    /// The server was shut down.
    ShutDown,
}

impl From<Rejection> for End {
    fn from(rejection: Rejection) -> Self {
        Self::Rejected(rejection)
    }
}

/// What one [`Server::poll`](crate::Server::poll) did.
#[derive(Debug)]
#[must_use]
pub enum Update<'a> {
    /// There is no goal.
    Idle,
    /// The tree was ticked and is still running.
    Running(Feedback<'a>),
    /// The tree has been halted, and an action has yet to confirm its stop.
    Stopping(GoalId),
    /// The goal is over. This is reported once.
    Ended(GoalId, End),
}

/// Where a running goal stands.
pub struct Feedback<'a> {
    /// The goal.
    pub goal: GoalId,
    pub(crate) progress: Option<Percent>,
    pub(crate) tree: &'a dyn Inspect,
    pub(crate) node_names: &'static [&'static str],
}

impl Feedback<'_> {
    /// Every running node with its name, parents first.
    pub fn active_nodes(&self) -> impl Iterator<Item = (NodeId, &'static str)> {
        let nodes = (0..=u16::MAX)
            .map(NodeId)
            .zip(self.node_names.iter().copied());
        nodes.filter(|&(node, _)| self.tree.is_running(node))
    }

    /// What the workflow's `progress` function gives, or else the share of the tree's nodes that
    /// come before the last running one.
    pub fn progress(&self) -> Percent {
        self.progress.unwrap_or_else(|| {
            let last = self.active_nodes().last();
            let before = last.map_or(0, |(node, _)| node.index());
            Percent((100 * before / self.node_names.len().max(1)) as u8)
        })
    }
}

impl core::fmt::Debug for Feedback<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Feedback")
            .field("goal", &self.goal)
            .finish_non_exhaustive()
    }
}
