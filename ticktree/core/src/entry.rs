//! What is kept for each node while a tree is built.
//!
//! Building uses no heap, so every pass writes its results into the caller's array of [`Entry`]s.
//! The builder links the nodes, [`facts`](crate::facts) fills in each one's [`NodeFacts`], and the
//! [lowering](mod@crate::lower) its [`GraphLayout`]. `facts` also explains regions, heads and points.

use crate::stored::FIRST_POINT;
use crate::{Hooks, Label, Node, NodeId, ResumePoint, StateSlot};

/// The storage for one node while a tree is built.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub(crate) node: Node,
    pub(crate) hooks: Hooks,
    pub(crate) children: u16,
    // Graphs are made last op first, so children are linked from right to left.
    pub(crate) last_child: Option<NodeId>,
    pub(crate) previous: Option<NodeId>,
    pub(crate) depth: u16,
    pub(crate) facts: NodeFacts,
    pub(crate) layout: GraphLayout,
}

impl Entry {
    /// Unused storage.
    pub const EMPTY: Self = Self {
        node: Node::AlwaysSuccess,
        hooks: Hooks::NONE,
        children: 0,
        last_child: None,
        previous: None,
        depth: 0,
        facts: NodeFacts::UNKNOWN,
        layout: GraphLayout::UNSET,
    };
}

/// The children of a node, from right to left. It borrows nothing between steps.
#[derive(Clone, Copy)]
pub(crate) struct RightToLeft {
    next: Option<NodeId>,
    left: u16,
}

impl RightToLeft {
    pub(crate) fn new(parent: &Entry) -> Self {
        Self {
            next: parent.last_child,
            left: parent.children,
        }
    }

    /// The next child and its position.
    pub(crate) fn next(&mut self, entries: &[Entry]) -> Option<(u16, NodeId)> {
        let child = self.next?;
        self.next = entries[child.index()].previous;
        self.left -= 1;
        Some((self.left, child))
    }
}

/// How a node goes on when it is ticked while it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ResumeStyle {
    /// It goes straight to the running child, so a tick can jump there at once.
    Resumes,
    /// It starts from its first child, and only one child runs at a time.
    Restarts,
    /// It only passes answers on, and fits a region of either style.
    Either,
    /// Its region cannot see into it: it is one point there, and each of its children is a head.
    Opaque,
}

/// What a parent asks of one of its children.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ChildRole {
    Plain,
    /// The parent can be left running just before this child. That pause takes a point.
    AfterPause,
    /// The parent ticks it again after it has finished, without a reset.
    AskedAgain,
    /// The parent asks whether it counts as started, even after it was skipped.
    Watched,
    /// The parent reads its last answer from its cursor.
    Remembered,
    /// It is ticked from more than one place, so its tick is a routine.
    Routine,
}

/// What is known of a node before the first tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NodeFacts {
    pub style: ResumeStyle,
    pub role: ChildRole,
    /// How many points the node has, with the descendants that share its cursor.
    pub points: u16,
    /// Whether it has a cursor of its own.
    pub is_head: bool,
    pub can_skip: bool,
    /// Whether all the children that count towards a skip can skip.
    pub all_can_skip: bool,
    pub any_can_skip: bool,
    /// It can answer Skipped and still count as started, and a later halt then has an effect. A
    /// `Repeat` whose child is skipped keeps its count until it is halted.
    pub stays_started_after_skip: bool,
    /// It acts differently when it has finished than when it is idle, and its parent may tick it
    /// again without a reset. An action that ran before it finished then repeats its answer.
    pub keeps_result_until_reset: bool,
    /// One of the two above is true of some child. So when this node finishes or is halted, it
    /// has to reset children that are not running.
    pub must_reset_children: bool,
    /// It, or a descendant, can ask for a tick.
    pub wakes: bool,
}

impl NodeFacts {
    pub const UNKNOWN: Self = Self {
        style: ResumeStyle::Either,
        role: ChildRole::Plain,
        points: 0,
        is_head: false,
        can_skip: false,
        all_can_skip: true,
        any_can_skip: false,
        stays_started_after_skip: false,
        keeps_result_until_reset: false,
        must_reset_children: false,
        wakes: false,
    };

    pub fn can_run(&self) -> bool {
        self.points > 0
    }

    pub fn needs_reset(&self) -> bool {
        self.stays_started_after_skip || self.keeps_result_until_reset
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

/// Where a node's state and ops are.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GraphLayout {
    /// The head of the region that holds the node's own points: the node itself, if it is one.
    pub head: NodeId,
    /// The first of those points.
    pub low: ResumePoint,
    /// The first point that the node takes in its parent's region. A pause comes just before.
    pub outer_low: ResumePoint,
    /// A head's cursor, if it has anything to keep.
    pub cursor: Option<StateSlot>,
    /// The counters of a `Parallel` or `ParallelAll`. Its children's cursors take the next cells.
    pub counters: Option<[StateSlot; 2]>,
    /// What a `RoundRobin` or `RecoveryNode` keeps from one run to the next, until it is halted.
    pub memory: Option<StateSlot>,
    /// Where the tick goes on if the node is a point.
    pub resume: Label,
    /// Where the tick goes on from the pause before the node.
    pub after_pause: Label,
    /// What the node's parent, or its region's head, keeps here until it makes a case list.
    pub case: Label,
    /// The routine that halts all below a head or an opaque node.
    pub stop: Label,
    /// The routine that halts such a node itself.
    pub halt: Label,
    /// The routine that ticks a [`ChildRole::Routine`] child.
    pub routine: Label,
    /// The routine with which a `Switch` halts the child that it leaves.
    pub switching: Label,
}

impl GraphLayout {
    pub const UNSET: Self = Self {
        head: NodeId(0),
        low: FIRST_POINT,
        outer_low: FIRST_POINT,
        cursor: None,
        counters: None,
        memory: None,
        resume: Label::UNSET,
        after_pause: Label::UNSET,
        case: Label::UNSET,
        stop: Label::UNSET,
        halt: Label::UNSET,
        routine: Label::UNSET,
        switching: Label::UNSET,
    };
}
