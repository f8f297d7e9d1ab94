//! The jump graph: what rules are written in, and what both forms of a tree are made from.
//!
//! Think of it as the assembly language of a tiny machine. An [`Op`] does one thing, such as calling
//! a leaf or testing a slot, and names the op that comes next for each result by its [`Label`]. The
//! machine's memory is a row of 16-bit *cells*, in which each [`StateSlot`] takes one or two. It has
//! one register, which holds a [`ResumePoint`]. A *routine* is all that can be reached from one op
//! up to a `Return`: the tick is one, and so is each halt.
//!
//! Ops are made last to first, so each names successors that exist already. Only [`Op::Again`]
//! leads the other way. The graph is not stored here: each op goes straight to an [`OpSink`].

use crate::{ControlId, LeafId, NodeId, ScriptId, Status};

/// A place where a tree can be left running: a value of a cursor.
///
/// Every routine also has one register that holds a point. Leaves and [`Op::At`] set it, so that
/// many children can share the ops that record where the tick stopped.
pub type ResumePoint = u16;

/// The value of the wake slot when no node has asked for a tick.
pub const NO_WAKE: i32 = i32::MAX;

/// An op that a [`OpSink`] has taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Label {
    /// The sink's own number for the op.
    pub index: u32,
    pub(crate) point_use: PointUse,
}

/// What the ops from a label on do with the point register.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum PointUse {
    #[default]
    None,
    Reads,
    /// The first of them is [`Op::Passed`].
    HaltsPassed,
}

impl Label {
    /// No op. As a routine, it is one that does nothing.
    pub(crate) const UNSET: Self = Self {
        index: 0,
        point_use: PointUse::None,
    };
}

/// A variable of the tree's state. All start at zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateSlot {
    /// Its first 16-bit cell.
    pub cell: u16,
    /// Whether it is an `i32` in two cells, of which the first is even, or else a `u16`.
    pub wide: bool,
}

impl StateSlot {
    /// The root's cursor.
    pub const ROOT: Self = Self::narrow(0);

    /// The `u16` in this cell.
    #[inline(always)]
    pub const fn narrow(cell: u16) -> Self {
        Self { cell, wide: false }
    }

    /// The `i32` that starts at this cell.
    #[inline(always)]
    pub const fn wide(cell: u16) -> Self {
        Self { cell, wide: true }
    }
}

/// For how long a slot's value matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlotLifetime {
    /// Within one run of one routine.
    Tick,
    /// From tick to tick.
    Tree,
}

/// An operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlotOperand {
    /// This number.
    Const(i32),
    /// What this slot holds.
    Slot(StateSlot),
    /// The clock.
    Now,
    /// The point register.
    Point,
}

/// What [`Op::Assign`] does. Arithmetic wraps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssignOperator {
    /// `=`
    Set,
    /// `+=`
    Add,
    /// `-=`
    Subtract,
}

/// One step of a tick or a halt.
///
/// A *case list* is a run of [`Op::Jump`]s, named by its first case. Each further case has the
/// next lower index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each variant's text explains its fields")]
pub enum Op {
    /// Calls an action, and sets the point register.
    Action {
        leaf: LeafId,
        point: ResumePoint,
        success: Label,
        failure: Label,
        running: Label,
    },
    /// Calls a condition, and sets the point register.
    Condition {
        leaf: LeafId,
        point: ResumePoint,
        yes: Label,
        no: Label,
    },
    /// Calls an action, stores its answer in a cursor, and gathers it in the point register, which
    /// the `first` of a run starts afresh. The op made just before is the next, and is another
    /// `Poll` or a `Gathered`.
    Poll {
        leaf: LeafId,
        cursor: StateSlot,
        first: bool,
        next: Label,
    },
    /// Ends a run of `Poll`s, by [`Answer::gathered`](crate::Answer::gathered).
    Gathered {
        success: Label,
        failure: Label,
        running: Label,
    },
    /// Halts an action.
    Halt { leaf: LeafId, next: Label },
    /// Runs a script, and may keep its value in a wide slot.
    Script {
        script: ScriptId,
        into: Option<StateSlot>,
        yes: Label,
        no: Label,
        fault: Label,
    },
    /// Sets the point register.
    At { point: ResumePoint, next: Label },
    /// Keeps the point register in a narrow slot, for a back end whose routines all share one.
    SavePoint { slot: StateSlot, next: Label },
    /// Takes it back.
    RestorePoint { slot: StateSlot, next: Label },
    /// Changes a slot.
    Assign {
        slot: StateSlot,
        change: AssignOperator,
        value: SlotOperand,
        next: Label,
    },
    /// Zeroes `count` narrow slots in a row.
    Clear {
        first: StateSlot,
        count: u16,
        next: Label,
    },
    /// Tests `slot >= value`.
    AtLeast {
        slot: StateSlot,
        value: SlotOperand,
        yes: Label,
        no: Label,
    },
    /// Tests `low <= slot <= high`, on a narrow slot.
    Between {
        slot: StateSlot,
        low: u16,
        high: u16,
        yes: Label,
        no: Label,
    },
    /// Tests `point register < cursor <= high`: whether the tick passed over what was running.
    Passed {
        cursor: StateSlot,
        high: ResumePoint,
        yes: Label,
        no: Label,
    },
    /// Takes case `slot - first` of a list of `count`, if there is one. The slot is narrow.
    Dispatch {
        slot: StateSlot,
        first: u16,
        count: u16,
        cases: Label,
        otherwise: Label,
    },
    /// Tests whether the clock has reached a wide slot.
    Due {
        deadline: StateSlot,
        yes: Label,
        no: Label,
    },
    /// Asks for a tick no later than the time in a wide slot.
    WakeAt { deadline: StateSlot, next: Label },
    /// Ticks a user's control node, and puts its status in a narrow slot, which until then says
    /// whether it was idle. The case list has two routines for each child: to tick and to halt it.
    Control {
        control: ControlId,
        children: u16,
        cases: Label,
        into: StateSlot,
        next: Label,
    },
    /// Tells a user's control node that it was halted.
    HaltControl { control: ControlId, next: Label },
    /// Runs a routine to its `Return`.
    Call { routine: Label, next: Label },
    /// Goes on elsewhere.
    Jump { to: Label },
    /// Goes to an op that was made later. [`OpSink::close_loop`] says which.
    ///
    /// It is reached at most `most_rounds` times for each start of its loop. With `None`, that is
    /// once in a tick, however often the loop starts.
    Again { to: Label, most_rounds: Option<u32> },
    /// Ends the routine.
    Return { status: Status },
}

impl Op {
    /// The labels that this op names, but for `Again`'s.
    pub fn labels(&self) -> impl Iterator<Item = Label> + use<> {
        let mut op = *self;
        let labels = op.labels_mut().map(|label| label.copied());
        labels.into_iter().flatten()
    }

    /// The same labels, to change.
    pub fn labels_mut(&mut self) -> [Option<&mut Label>; 3] {
        match self {
            Self::Action {
                success: a,
                failure: b,
                running: c,
                ..
            }
            | Self::Gathered {
                success: a,
                failure: b,
                running: c,
            }
            | Self::Script {
                yes: a,
                no: b,
                fault: c,
                ..
            } => [Some(a), Some(b), Some(c)],
            Self::Condition { yes: a, no: b, .. }
            | Self::AtLeast { yes: a, no: b, .. }
            | Self::Between { yes: a, no: b, .. }
            | Self::Passed { yes: a, no: b, .. }
            | Self::Due { yes: a, no: b, .. }
            | Self::Dispatch {
                otherwise: a,
                cases: b,
                ..
            }
            | Self::Control {
                next: a, cases: b, ..
            }
            | Self::Call {
                next: a,
                routine: b,
            } => [Some(a), Some(b), None],
            Self::Halt { next, .. }
            | Self::Poll { next, .. }
            | Self::At { next, .. }
            | Self::SavePoint { next, .. }
            | Self::RestorePoint { next, .. }
            | Self::Assign { next, .. }
            | Self::Clear { next, .. }
            | Self::WakeAt { next, .. }
            | Self::HaltControl { next, .. }
            | Self::Jump { to: next } => [Some(next), None, None],
            Self::Again { .. } | Self::Return { .. } => [None, None, None],
        }
    }
}

/// How to tell that a node is running: its cursor lies in `low..=high`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RunningRange {
    /// The cursor's cell.
    pub cell: u16,
    /// The node's first point.
    pub low: ResumePoint,
    /// The node's last point.
    pub high: ResumePoint,
}

impl RunningRange {
    /// The range of a node that cannot run.
    pub const NEVER: Self = Self {
        cell: 0,
        low: 1,
        high: 0,
    };
}

/// What is known of a graph once it is whole. The root's cursor is always cell 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GraphSummary {
    /// The routine that ticks the tree.
    pub tick: Label,
    /// The routine that halts the tree.
    pub halt: Label,
    /// How many cells the slots take.
    pub cells: u16,
    /// The wide slot that holds the milliseconds to the next wanted tick, if any node has a wish.
    pub wake: Option<StateSlot>,
}

/// How a routine is started.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RoutineKind {
    /// By [`Op::Call`], which has no use for its status.
    Called,
    /// From outside: it is the tick, the halt, or a case of [`Op::Control`].
    Entered,
}

/// Takes a graph as it is made.
pub trait OpSink {
    /// Takes an op and returns its index. The [`Op::Jump`]s of a case list come just before its op.
    fn push(&mut self, op: Op) -> u32;

    /// Gives an [`Op::Again`] its target. Both are indices that `push` returned.
    fn close_loop(&mut self, again: u32, target: u32);

    /// Comes before the ops of each routine. No routine shares an op with another.
    fn begin_routine(&mut self, _kind: RoutineKind) {}

    /// Comes after them, and returns the index by which other ops name the routine.
    fn end_routine(&mut self, start: u32) -> u32 {
        start
    }

    /// Declares a slot. A narrow one never holds more than `max`.
    fn slot(&mut self, slot: StateSlot, max: u16, lifetime: SlotLifetime);

    /// Takes a node's range. Called once for each node, in the order of their ids.
    fn running_range(&mut self, node: NodeId, range: RunningRange);
}
