//! Decides, before the first tick, what state each node needs, so that no op or slot is spent on
//! what cannot happen.
//!
//! # Cursors
//!
//! BehaviorTree.CPP stores a state in every node. Most of those states say the same thing: if the
//! second action of a sequence is running, then so is the sequence. So here a whole *region* of the
//! tree shares one slot, its *cursor*. Each place where the region can be left running is a *point*,
//! and has a number. The cursor holds either the region's last answer (0 to 4, see
//! [`stored`](crate::stored)) or the point at which it stopped (5 and up).
//!
//! A node's points are numbered in a row. So "is this node running?" is a test of a range, and going
//! on after Running is one jump on the cursor, however deep the running action lies.
//!
//! # Heads
//!
//! A node joins its parent's region unless it needs a state of its own. Then it is the *head* of a
//! new region, and counts as a single point in its parent's.
//!
//! ```text
//!                      cursor 0   cursor 1
//! ReactiveSequence     5..=6                  the root is always a head
//! ├─ is_clear                                 a condition never runs, so it has no point
//! ├─ Sequence          5          5..=6       a head: it resumes, and its parent restarts
//! │  ├─ open                      5
//! │  └─ enter                     6
//! └─ park              6
//! ```
//!
//! While `enter` runs, cursor 0 holds 5 and cursor 1 holds 6. A node is a head if:
//!
//! - it resumes and its parent restarts, or the other way round (see [`ResumeStyle`]);
//! - its parent is opaque, such as a parallel node, whose children run at the same time;
//! - it has pre- or post-conditions, or is ticked from more than one place;
//! - it has state that matters while it is not running (see [`NodeFacts`]).
//!
//! [`gather`] works this out from the leaves up, since a parent's facts depend on its children's.

use crate::entry::{ChildRole, NodeFacts, ResumeStyle, RightToLeft};
use crate::{Entry, Hooks, Node, NodeId, Number, Status};

impl Hooks {
    pub(crate) fn has_preconditions(&self) -> bool {
        self.failure_if
            .or(self.success_if)
            .or(self.skip_if)
            .or(self.run_while)
            .is_some()
    }
}

impl Node {
    pub(crate) fn style(&self) -> ResumeStyle {
        use Node::*;
        match self {
            Action(_) | Condition(_) | AlwaysSuccess | AlwaysFailure | Script(_) => {
                ResumeStyle::Either
            }
            ScriptCondition(_) | Inverter | ForceSuccess | ForceFailure | SubTree => {
                ResumeStyle::Either
            }
            ReactiveSequence | ReactiveFallback => ResumeStyle::Restarts,
            Sequence | Fallback | AsyncSequence | AsyncFallback | SequenceWithMemory => {
                ResumeStyle::Resumes
            }
            IfThenElse | TryCatch { .. } | KeepRunningUntilFailure | RunOnce { .. } => {
                ResumeStyle::Resumes
            }
            Repeat { .. } | RetryUntilSuccessful { .. } | RepeatPerTick { .. } => {
                ResumeStyle::Resumes
            }
            Delay { .. } | Precondition { .. } | WhenUpdated { .. } | Loop { .. } => {
                ResumeStyle::Resumes
            }
            ReactiveParallel { .. } | Parallel { .. } | ParallelAll { .. } => ResumeStyle::Opaque,
            WhileDoElse | Switch { .. } | Timeout { .. } | Sleep { .. } | Custom(_) => {
                ResumeStyle::Opaque
            }
            PipelineSequence | RecoveryNode { .. } | RoundRobin { .. } | RateController { .. } => {
                ResumeStyle::Opaque
            }
        }
    }

    /// What a decorator answers when it decides not to tick its child, if that is a setting.
    pub(crate) fn answer_without_child(&self) -> Option<Status> {
        use Node::*;
        match *self {
            Precondition { otherwise, .. } | WhenUpdated { otherwise, .. } => Some(otherwise),
            Loop { if_empty, .. } => Some(if_empty),
            _ => None,
        }
    }

    /// Whether the user writes it, so that it can have ports.
    pub fn takes_ports(&self) -> bool {
        matches!(self, Node::Action(_) | Node::Condition(_) | Node::Custom(_))
    }

    pub(crate) fn catches_on_halt(&self) -> bool {
        matches!(*self, Node::TryCatch { catch_on_halt } if catch_on_halt)
    }

    /// Whether it reads a count on every tick, before it goes on where it stopped.
    pub(crate) fn reads_before_resuming(&self) -> bool {
        match self {
            Node::Repeat { num_cycles } => matches!(num_cycles, Number::Script(_)),
            Node::RetryUntilSuccessful { num_attempts } => {
                matches!(num_attempts, Number::Script(_))
            }
            _ => false,
        }
    }

    fn role_of(&self, position: u16, children: u16) -> ChildRole {
        use Node::*;
        match self {
            AsyncSequence | AsyncFallback | SequenceWithMemory if position > 0 => {
                ChildRole::AfterPause
            }
            Repeat { .. } | RetryUntilSuccessful { .. } | RepeatPerTick { .. } => {
                ChildRole::AfterPause
            }
            KeepRunningUntilFailure | Delay { .. } | Loop { .. } => ChildRole::AfterPause,
            _ if self.answer_without_child() == Some(Status::Running) => ChildRole::AfterPause,
            WhileDoElse if position == 0 => ChildRole::AskedAgain,
            IfThenElse if position == 0 && children == 2 => ChildRole::AskedAgain,
            PipelineSequence | RoundRobin { wrap_around: true } => ChildRole::AskedAgain,
            RateController { .. } => ChildRole::Watched,
            Parallel { .. } | ParallelAll { .. } => ChildRole::Remembered,
            _ if self.catches_on_halt() && position + 1 == children => ChildRole::Routine,
            Custom(_) => ChildRole::Routine,
            _ => ChildRole::Plain,
        }
    }

    fn can_skip(&self, children: &NodeFacts) -> bool {
        use Node::*;
        match *self {
            Action(_) | Condition(_) | AlwaysSuccess | AlwaysFailure | Sleep { .. } => false,
            Script(_) | ScriptCondition(_) | KeepRunningUntilFailure => false,
            IfThenElse | WhileDoElse | Switch { .. } | RecoveryNode { .. } => children.any_can_skip,
            RunOnce { then_skip: true } | Custom(_) => true,
            _ if self.answer_without_child() == Some(Status::Skipped) => true,
            Loop { .. } => false,
            _ => children.all_can_skip,
        }
    }

    /// Whether a halt after a skip changes what it does.
    fn keeps_state_when_skipped(&self) -> bool {
        use Node::*;
        match self {
            Repeat { .. } | RetryUntilSuccessful { .. } | RepeatPerTick { .. } => true,
            Timeout { .. } | Delay { .. } | Loop { .. } | RateController { .. } => true,
            _ => self.catches_on_halt(),
        }
    }

    fn wakes(&self, children: u16) -> bool {
        use Node::*;
        match self {
            AsyncSequence | AsyncFallback | SequenceWithMemory => children > 1,
            Repeat { .. } | RetryUntilSuccessful { .. } | Custom(_) => true,
            Timeout { .. } | Delay { .. } | Sleep { .. } | RateController { .. } => true,
            _ => false,
        }
    }
}

/// Fills in the facts of a node and all below it.
pub(crate) fn gather(entries: &mut [Entry], id: NodeId, role: ChildRole) {
    let entry = &entries[id.index()];
    let (node, hooks, count) = (entry.node, entry.hooks, entry.children);
    let style = node.style();
    let mut facts = NodeFacts {
        style,
        role,
        wakes: node.wakes(count),
        ..NodeFacts::UNKNOWN
    };

    let mut children = RightToLeft::new(entry);
    while let Some((position, child)) = children.next(entries) {
        gather(entries, child, node.role_of(position, count));
        let child = &mut entries[child.index()].facts;
        child.is_head |= match (style, child.style) {
            (ResumeStyle::Opaque, _) => true,
            (ResumeStyle::Resumes, ResumeStyle::Restarts)
            | (ResumeStyle::Restarts, ResumeStyle::Resumes) => child.can_run(),
            _ => false,
        };
        if style == ResumeStyle::Either && !child.is_head && child.style != ResumeStyle::Opaque {
            facts.style = child.style;
        }
        facts.points += child.outer_points() + u16::from(child.role == ChildRole::AfterPause);
        let is_catch = matches!(node, Node::TryCatch { .. }) && position + 1 == count;
        facts.all_can_skip &= child.can_skip || is_catch;
        facts.any_can_skip |= child.can_skip;
        // A node that restarts resets a skipped child at once.
        facts.must_reset_children |= child.needs_reset() && style != ResumeStyle::Restarts;
        facts.wakes |= child.wakes;
    }

    let is_action = matches!(node, Node::Action(_) | Node::Sleep { .. });
    if is_action || style == ResumeStyle::Opaque {
        facts.points = 1;
    }
    let halt_has_effect = hooks.has_preconditions()
        || hooks.on_halted.is_some()
        || node.keeps_state_when_skipped()
        || role == ChildRole::Watched
        || facts.must_reset_children;
    let skips_itself = node.can_skip(&facts);
    facts.stays_started_after_skip = skips_itself && halt_has_effect;
    facts.can_skip = skips_itself || hooks.skip_if.or(hooks.run_while).is_some();
    facts.keeps_result_until_reset = match node {
        Node::Custom(_) | Node::RateController { .. } => {
            matches!(role, ChildRole::AskedAgain | ChildRole::Routine)
        }
        _ => role == ChildRole::AskedAgain && (is_action || hooks.has_preconditions()),
    };
    facts.is_head = facts.needs_reset()
        || facts.must_reset_children
        || hooks.has_conditions()
        || role == ChildRole::Routine
        || node.reads_before_resuming()
        || node.catches_on_halt();
    entries[id.index()].facts = facts;
}
