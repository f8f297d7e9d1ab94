//! What can be known of each node before the first tick, so that no op or slot is spent on the
//! impossible.
//!
//! BehaviorTree.CPP stores a state in every node. Here a whole *region* of the tree shares one
//! slot, its *cursor*, which names the *point* at which the region was left running. A node joins
//! its parent's region unless it needs a state of its own; then it is the *head* of a new one.

use crate::builder::RightToLeft;
use crate::{Entry, Hooks, Node, NodeId, Number, Status};

/// How a node goes on when it is ticked while it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    /// It goes straight to the running child, so a tick can jump there at once.
    Resumes,
    /// It starts from its first child, and only one child runs at a time.
    Restarts,
    /// It only passes answers on, and fits a region of either style.
    Either,
    /// It is one point of its region. Each of its children is a head.
    Opaque,
}

/// What a parent asks of one of its children.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Plain,
    /// The parent can be left running just before this child, which takes a point.
    AfterPause,
    /// The parent ticks it again after it has finished, without a reset.
    AskedAgain,
    /// The parent reads its last answer from its cursor.
    Remembered,

    /// It is ticked from more than one place, so its tick is a routine.
    Routine,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Facts {
    pub style: Style,
    pub role: Role,
    /// The points of the node and of the descendants that share its cursor.
    pub points: u16,
    pub is_head: bool,
    pub can_skip: bool,
    /// Whether all the children that count towards a skip can skip.
    pub all_can_skip: bool,
    pub any_can_skip: bool,
    /// It can answer Skipped and stay started, and it shows whether it is then halted.
    pub lingers: bool,
    /// Having finished, it acts otherwise until it is reset.
    pub sticks: bool,
    /// Some children may need a reset although they are not running.
    pub tidies: bool,
    /// It, or a descendant, can ask for a tick.
    pub wakes: bool,
}

impl Facts {
    pub const UNKNOWN: Self = Self {
        style: Style::Either,
        role: Role::Plain,
        points: 0,
        is_head: false,
        can_skip: false,
        all_can_skip: true,
        any_can_skip: false,
        lingers: false,
        sticks: false,
        tidies: false,
        wakes: false,
    };

    pub fn can_run(&self) -> bool {
        self.points > 0
    }

    pub fn needs_reset(&self) -> bool {
        self.lingers || self.sticks
    }

    /// The points that it takes in its parent's region, not counting a pause before it.
    pub fn outer_points(&self) -> u16 {
        if self.is_head {
            self.can_run().into()
        } else {
            self.points
        }
    }
}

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
    pub(crate) fn style(&self) -> Style {
        use Node::*;
        match self {
            Action(_) | Condition(_) | AlwaysSuccess | AlwaysFailure | Script(_) => Style::Either,
            ScriptCondition(_) | Inverter | ForceSuccess | ForceFailure | SubTree => Style::Either,
            ReactiveSequence | ReactiveFallback => Style::Restarts,
            Sequence | Fallback | AsyncSequence | AsyncFallback | SequenceWithMemory => {
                Style::Resumes
            }
            IfThenElse | TryCatch { .. } | KeepRunningUntilFailure | RunOnce { .. } => {
                Style::Resumes
            }
            Repeat { .. } | RetryUntilSuccessful { .. } | RepeatPerTick { .. } => Style::Resumes,
            Delay { .. } | Precondition { .. } | WhenUpdated { .. } | Loop { .. } => Style::Resumes,
            ReactiveParallel { .. } | Parallel { .. } | ParallelAll { .. } => Style::Opaque,
            WhileDoElse | Switch { .. } | Timeout { .. } | Sleep { .. } | Custom(_) => {
                Style::Opaque
            }
        }
    }

    /// Whether it reads a count on every tick, before it goes on where it stopped.
    pub(crate) fn reads_before_resuming(&self) -> bool {
        matches!(
            self,
            Node::Repeat {
                num_cycles: Number::Script(_)
            } | Node::RetryUntilSuccessful {
                num_attempts: Number::Script(_)
            }
        )
    }

    fn role_of(&self, position: u16, children: u16) -> Role {
        use Node::*;
        match self {
            AsyncSequence | AsyncFallback | SequenceWithMemory if position > 0 => Role::AfterPause,
            Repeat { .. } | RetryUntilSuccessful { .. } | RepeatPerTick { .. } => Role::AfterPause,
            KeepRunningUntilFailure | Delay { .. } | Loop { .. } => Role::AfterPause,
            Precondition {
                otherwise: Status::Running,
                ..
            } => Role::AfterPause,
            WhenUpdated {
                otherwise: Status::Running,
                ..
            } => Role::AfterPause,
            WhileDoElse if position == 0 => Role::AskedAgain,
            IfThenElse if position == 0 && children == 2 => Role::AskedAgain,
            Parallel { .. } | ParallelAll { .. } => Role::Remembered,

            TryCatch {
                catch_on_halt: true,
            } if position + 1 == children => Role::Routine,
            Custom(_) => Role::Routine,
            _ => Role::Plain,
        }
    }

    fn can_skip(&self, children: &Facts) -> bool {
        use Node::*;
        match *self {
            Action(_) | Condition(_) | AlwaysSuccess | AlwaysFailure | Sleep { .. } => false,
            Script(_) | ScriptCondition(_) | KeepRunningUntilFailure => false,
            IfThenElse | WhileDoElse | Switch { .. } => children.any_can_skip,
            RunOnce { then_skip: true } | Custom(_) => true,
            Precondition {
                otherwise: Status::Skipped,
                ..
            } => true,
            WhenUpdated {
                otherwise: Status::Skipped,
                ..
            } => true,
            Loop { if_empty, .. } => if_empty == Status::Skipped,
            _ => children.all_can_skip,
        }
    }

    /// Whether a halt after a skip changes what it does.
    fn keeps_state_when_skipped(&self) -> bool {
        use Node::*;
        matches!(
            self,
            Repeat { .. }
                | RetryUntilSuccessful { .. }
                | RepeatPerTick { .. }
                | Timeout { .. }
                | Delay { .. }
                | Loop { .. }
                | TryCatch {
                    catch_on_halt: true
                }
        )
    }

    fn wakes(&self, children: u16) -> bool {
        use Node::*;
        match self {
            AsyncSequence | AsyncFallback | SequenceWithMemory => children > 1,
            Repeat { .. } | RetryUntilSuccessful { .. } | Custom(_) => true,
            Timeout { .. } | Delay { .. } | Sleep { .. } => true,
            _ => false,
        }
    }
}

/// Fills in the facts of a node and all below it.
pub(crate) fn gather(entries: &mut [Entry], id: NodeId, role: Role) {
    let entry = &entries[id.index()];
    let (node, hooks, count) = (entry.node, entry.hooks, entry.children);
    let style = node.style();
    let mut facts = Facts {
        style,
        role,
        wakes: node.wakes(count),
        ..Facts::UNKNOWN
    };

    let mut children = RightToLeft::new(entry);
    while let Some((position, child)) = children.next(entries) {
        gather(entries, child, node.role_of(position, count));
        let child = &mut entries[child.index()].facts;
        child.is_head |= match (style, child.style) {
            (Style::Opaque, _) => true,
            (Style::Resumes, Style::Restarts) | (Style::Restarts, Style::Resumes) => {
                child.can_run()
            }
            _ => false,
        };
        if style == Style::Either && !child.is_head && child.style != Style::Opaque {
            facts.style = child.style;
        }
        facts.points += child.outer_points() + u16::from(child.role == Role::AfterPause);
        let is_catch = matches!(node, Node::TryCatch { .. }) && position + 1 == count;
        facts.all_can_skip &= child.can_skip || is_catch;
        facts.any_can_skip |= child.can_skip;
        // A node that restarts resets a skipped child at once.
        facts.tidies |= child.needs_reset() && style != Style::Restarts;
        facts.wakes |= child.wakes;
    }

    let is_action = matches!(node, Node::Action(_) | Node::Sleep { .. });
    if is_action || style == Style::Opaque {
        facts.points = 1;
    }
    let halt_shows = hooks.has_preconditions()
        || hooks.on_halted.is_some()
        || node.keeps_state_when_skipped()
        || facts.tidies;
    let skips_itself = node.can_skip(&facts);
    facts.lingers = skips_itself && halt_shows;
    facts.can_skip = skips_itself || hooks.skip_if.or(hooks.run_while).is_some();
    facts.sticks = match node {
        Node::Custom(_) => matches!(role, Role::AskedAgain | Role::Routine),
        _ => role == Role::AskedAgain && (is_action || hooks.has_preconditions()),
    };
    facts.is_head = facts.needs_reset()
        || facts.tidies
        || hooks != Hooks::NONE
        || role == Role::Routine
        || node.reads_before_resuming()
        || node
            == Node::TryCatch {
                catch_on_halt: true,
            };
    entries[id.index()].facts = facts;
}
