//! A goal's life: started, ticked, perhaps halted, and ended.

use ticktree::{Instant, Millis, NodeId, Status};

use crate::allowlist::HookMask;
use crate::{Allowlist, End, Feedback, GoalId, Rejection, Update};

/// The clock can tell no longer time from one that has passed.
const LONGEST: Millis = Millis(i32::MAX as u32);

/// Runs one goal at a time, from an allowlist.
#[derive(Debug)]
pub struct Server<A> {
    allowlist: A,
    stop_within: Millis,
    last_id: GoalId,
    goal: Option<ActiveGoal>,
    /// Why no goal may start, even when there is none.
    closed: Option<Rejection>,
}

#[derive(Clone, Copy, Debug)]
struct ActiveGoal {
    workflow: usize,
    /// The goal's deadline while it runs, and the stop's after that.
    deadline: Option<Instant>,
    /// The hooks of the actions that have been Running, and have not confirmed a stop. An action
    /// that the tree halted by itself may be stopping still, so finished ones stay in the set.
    unconfirmed: HookMask,
    /// Once the tree has been halted: the end, should the stop be confirmed.
    stopping: Option<End>,
}

impl<A: Allowlist> Server<A> {
    /// A server that waits `stop_within` for halted actions to confirm their stop.
    pub const fn new(allowlist: A, stop_within: Millis) -> Self {
        Self {
            allowlist,
            stop_within,
            last_id: GoalId(0),
            goal: None,
            closed: None,
        }
    }

    /// Starts a workflow from a reset tree. Its first tick is at the next [`poll`](Self::poll).
    ///
    /// # Errors
    /// A rejected goal changes nothing.
    pub fn start(
        &mut self,
        name: &str,
        finish_within: Option<Millis>,
        context: &mut A::Context,
        now: Instant,
    ) -> Result<GoalId, Rejection> {
        let workflow = (A::WORKFLOWS.iter())
            .position(|workflow| workflow.name == name)
            .ok_or(Rejection::NotAllowed)?;
        if let Some(rejection) = self.closed.or(self.goal.map(|_| Rejection::Busy)) {
            return Err(rejection);
        }
        let tree = self.allowlist.tree(workflow);
        tree.ok_or(Rejection::NotAllowed)?.reset(context, now);
        self.goal = Some(ActiveGoal {
            workflow,
            deadline: finish_within.map(|time| now + time.min(LONGEST)),
            unconfirmed: 0,
            stopping: None,
        });
        self.last_id = GoalId(self.last_id.0.wrapping_add(1));
        Ok(self.last_id)
    }

    /// Ticks the goal's tree, or asks its halted actions whether they have stopped.
    pub fn poll(&mut self, context: &mut A::Context, now: Instant) -> Update<'_> {
        let is_overdue = |goal: &ActiveGoal| goal.deadline.is_some_and(|end| now.has_reached(end));
        if self.goal.as_ref().is_some_and(is_overdue) {
            self.halt(End::DeadlinePassed, context, now);
        }
        let id = self.last_id;
        let Some(goal) = &mut self.goal else {
            return Update::Idle;
        };
        let Some((workflow, tree)) =
            (A::WORKFLOWS.get(goal.workflow)).zip(self.allowlist.tree(goal.workflow))
        else {
            return Update::Idle;
        };
        let end = if let Some(end) = goal.stopping {
            for (bit, has_stopped) in workflow.hooks.iter().enumerate() {
                if goal.unconfirmed & 1 << bit != 0 && has_stopped(context) {
                    goal.unconfirmed &= !(1 << bit);
                }
            }
            if goal.unconfirmed == 0 {
                end
            } else if is_overdue(goal) {
                self.closed.get_or_insert(Rejection::SafeStop);
                End::SafeStop
            } else {
                return Update::Stopping(id);
            }
        } else {
            match tree.tick(context, now) {
                Status::Running => {
                    for (node, &mask) in (0..=u16::MAX).map(NodeId).zip(workflow.hook_masks) {
                        if mask & !goal.unconfirmed != 0 && tree.is_running(node) {
                            goal.unconfirmed |= mask;
                        }
                    }
                    return Update::Running(Feedback {
                        goal: id,
                        progress: workflow.progress.map(|progress| progress(context)),
                        tree,
                        node_names: workflow.node_names,
                    });
                }
                Status::Success => End::Succeeded,
                _ => End::Failed,
            }
        };
        self.goal = None;
        Update::Ended(id, end)
    }

    /// Halts the goal's tree and returns at once. False if that goal is not running any more.
    pub fn cancel(&mut self, goal: GoalId, context: &mut A::Context, now: Instant) -> bool {
        goal == self.last_id && self.halt(End::Cancelled, context, now)
    }

    /// Cancels the goal, if there is one, and rejects all later ones. Poll until it has ended.
    pub fn shut_down(&mut self, context: &mut A::Context, now: Instant) {
        self.closed = Some(Rejection::ShutDown);
        self.halt(End::Cancelled, context, now);
    }

    /// Accepts goals again after a safe stop, once the device is known to be safe.
    pub fn clear_safe_stop(&mut self) {
        self.closed.take_if(|why| *why == Rejection::SafeStop);
    }

    /// The goal that is running or stopping.
    pub fn goal(&self) -> Option<GoalId> {
        self.goal.map(|_| self.last_id)
    }

    /// How long after the poll at `now` the next is due, for the goal's deadline, the stop's or
    /// one of the tree's.
    pub fn wake_after(&mut self, now: Instant) -> Option<Millis> {
        let goal = self.goal?;
        let own = goal
            .deadline
            .map(|deadline| match now.has_reached(deadline) {
                true => Millis(0),
                false => deadline.since(now),
            });
        let of_tree = self.allowlist.tree(goal.workflow)?.wake_after();
        own.into_iter().chain(of_tree).min()
    }

    /// The first reason to stop stands, and so does its deadline.
    fn halt(&mut self, end: End, context: &mut A::Context, now: Instant) -> bool {
        let Some(goal) = self.goal.as_mut().filter(|goal| goal.stopping.is_none()) else {
            return false;
        };
        goal.stopping = Some(end);
        goal.deadline = Some(now + self.stop_within.min(LONGEST));
        if let Some(tree) = self.allowlist.tree(goal.workflow) {
            tree.halt(context, now);
        }
        true
    }
}
