//! The kinds of node. `docs/nodes.md` gives each one's rule.

use crate::Status;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        pub struct $name(pub u16);

        impl $name {
            /// The id as an index.
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// A node, counted from 0 in the order in which nodes were added.
    NodeId;
    /// One of the user's actions or conditions. Several nodes may call one leaf.
    LeafId;
    /// A compiled script. It gives a whole number, of which zero is false, or it faults.
    ScriptId;
    /// One use of a control node or decorator that the user wrote.
    ControlId;
}

/// A count, a threshold or a time in milliseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Number {
    /// Known when the tree is built.
    Fixed(i32),
    /// Read from the blackboard.
    Script(ScriptId),
}

impl From<i32> for Number {
    fn from(value: i32) -> Self {
        Self::Fixed(value)
    }
}

/// A kind of node, with its settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Node {
    /// Calls the user's action.
    Action(LeafId),
    /// Calls the user's condition.
    Condition(LeafId),
    /// Succeeds.
    AlwaysSuccess,
    /// Fails.
    AlwaysFailure,
    /// Runs until its time has passed.
    Sleep {
        /// How long. Zero succeeds at once.
        msec: Number,
    },
    /// Runs a script and succeeds, whatever its value.
    Script(ScriptId),
    /// Succeeds if a script is true.
    ScriptCondition(ScriptId),

    /// Ticks its children in order until one does not succeed, and resumes at a running one.
    Sequence,
    /// A `Sequence` with success and failure exchanged.
    Fallback,
    /// A `Sequence` that yields after each child that succeeds at once.
    AsyncSequence,
    /// A `Fallback` that yields after each child that fails at once.
    AsyncFallback,
    /// An `AsyncSequence` that keeps its place through failures and halts.
    SequenceWithMemory,
    /// A sequence that starts from its first child on every tick.
    ReactiveSequence,
    /// A fallback that starts from its first child on every tick.
    ReactiveFallback,
    /// Ticks all its children on every tick.
    ReactiveParallel {
        /// How many must succeed, from 1 to the number of children.
        threshold: u16,
    },
    /// Ticks its unfinished children, and decides after each.
    Parallel {
        /// How many must succeed. A negative count is taken from the end: -1 means all.
        success_count: Number,
        /// How many must fail, counted in the same way.
        failure_count: Number,
    },
    /// Ticks its unfinished children, and decides when all have finished.
    ParallelAll {
        /// How many failures make it fail. A negative count is taken from the end.
        max_failures: Number,
    },
    /// Runs its first child, then the branch that the result picks.
    IfThenElse,
    /// Ticks its first child on every tick, and the branch that the result picks.
    WhileDoElse,
    /// Runs all but its last child as a sequence, and the last if that fails.
    TryCatch {
        /// Whether a halt ticks the last child once.
        catch_on_halt: bool,
    },
    /// Ticks the child that a script picks.
    Switch {
        /// Gives the child's position, from 0. Any other value picks the last child.
        select: ScriptId,
    },

    /// Exchanges success and failure.
    Inverter,
    /// Turns failure into success.
    ForceSuccess,
    /// Turns success into failure.
    ForceFailure,
    /// Passes its child's answer on.
    SubTree,
    /// Runs its child again after each success.
    KeepRunningUntilFailure,
    /// Runs its child until it has succeeded so many times.
    Repeat {
        /// How many times. -1 means for ever.
        num_cycles: Number,
    },
    /// Runs its child until it has failed so many times.
    RetryUntilSuccessful {
        /// How many times. -1 means for ever.
        num_attempts: Number,
    },
    /// Ticks its child once a tick, until it has succeeded so many times.
    RepeatPerTick {
        /// How many times. 0 means for ever.
        count: u32,
    },
    /// Runs its child to its end once.
    RunOnce {
        /// Whether it is skipped afterwards. If not, it repeats the result.
        then_skip: bool,
    },
    /// Halts its child and fails if the child runs for too long.
    Timeout {
        /// How long. Zero means no limit.
        msec: Number,
    },
    /// Waits, then runs its child.
    Delay {
        /// How long.
        delay_msec: Number,
    },
    /// Runs its child to its end once a script is true.
    Precondition {
        /// The script.
        test: ScriptId,
        /// The answer while it is false. Not `Idle`.
        otherwise: Status,
    },
    /// `SkipUnlessUpdated` and `WaitValueUpdate`: ticks its child if it is running or a script is true.
    WhenUpdated {
        /// True if the entry was written since this script last ran.
        updated: ScriptId,
        /// The answer if it was not. Not `Idle`.
        otherwise: Status,
    },
    /// `LoopInt` and its kin: runs its child once for each item of a queue.
    Loop {
        /// Prepares the queue, at each start from idle.
        start: ScriptId,
        /// Takes the next item. False if there is none.
        pop: ScriptId,
        /// The answer when there is none. Not `Idle`.
        if_empty: Status,
    },

    /// A control node or decorator that the user wrote.
    Custom(ControlId),
}

/// How many children a kind of node takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Arity {
    /// The fewest.
    pub min: u16,
    /// The most. `u16::MAX` means any number.
    pub max: u16,
}

impl Node {
    /// How many children this node takes.
    pub const fn arity(&self) -> Arity {
        use Node::*;
        let (min, max) = match self {
            Action(_) | Condition(_) | AlwaysSuccess | AlwaysFailure | Sleep { .. } => (0, 0),
            Script(_) | ScriptCondition(_) => (0, 0),
            Sequence | Fallback | AsyncSequence | AsyncFallback | SequenceWithMemory => {
                (1, u16::MAX)
            }
            ReactiveSequence | ReactiveFallback | ReactiveParallel { .. } => (1, u16::MAX),
            Parallel { .. } | ParallelAll { .. } | Custom(_) => (1, u16::MAX),
            IfThenElse | WhileDoElse => (2, 3),
            TryCatch { .. } | Switch { .. } => (2, u16::MAX),
            Inverter | ForceSuccess | ForceFailure | SubTree | KeepRunningUntilFailure => (1, 1),
            Repeat { .. } | RetryUntilSuccessful { .. } | RepeatPerTick { .. } => (1, 1),
            RunOnce { .. } | Timeout { .. } | Delay { .. } => (1, 1),
            Precondition { .. } | WhenUpdated { .. } | Loop { .. } => (1, 1),
        };
        Arity { min, max }
    }
}

/// The scripts that any node may carry: BehaviorTree.CPP's pre- and post-conditions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Hooks {
    /// `_failureIf`
    pub failure_if: Option<ScriptId>,
    /// `_successIf`
    pub success_if: Option<ScriptId>,
    /// `_skipIf`
    pub skip_if: Option<ScriptId>,
    /// `_while`
    pub run_while: Option<ScriptId>,
    /// `_onSuccess`
    pub on_success: Option<ScriptId>,
    /// `_onFailure`
    pub on_failure: Option<ScriptId>,
    /// `_post`
    pub post: Option<ScriptId>,
    /// `_onHalted`
    pub on_halted: Option<ScriptId>,
}

impl Hooks {
    /// No script at all.
    pub const NONE: Self = Self {
        failure_if: None,
        success_if: None,
        skip_if: None,
        run_while: None,
        on_success: None,
        on_failure: None,
        post: None,
        on_halted: None,
    };
}
