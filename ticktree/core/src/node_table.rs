//! The one table of the nodes: their names, settings, defaults and numbers of children.
//!
//! The `tree!` macro, the XML loader and the test of `docs/nodes.md` all read [`NODE_KINDS`], so a
//! node has the same name and defaults everywhere. What a node *does* is its rule, in `rules/`.
//! The engine itself uses only [`Node`] and [`Node::arity`], so the names take no flash.
//!
//! To add a node, add it to `plain` below. This entry declares `Node::Repeat { num_cycles }` with
//! one child, and lets users write `Repeat(num_cycles = 3)` and `<Repeat num_cycles="3">`:
//!
//! ```text
//! Repeat { num_cycles: Number = required("3"), }: DECORATOR;
//! ```
//!
//! `required` gives an example for error messages, and `default` gives the value of a setting that
//! is left out. A field may have any type that implements `SettingField`.

use core::fmt::Display;
use core::str::FromStr;

use crate::Status;
use crate::node::{Arity, ControlId, LeafId, Number, ScriptId};
use crate::script::Type;

const LEAF: Arity = Arity::range(0, 0);
const DECORATOR: Arity = Arity::range(1, 1);
const CONTROL: Arity = Arity::range(1, u16::MAX);

/// Declares [`Node`] and [`NODE_KINDS`] from one list in three parts:
///
/// - `plain`: variants that users write by their own names, with a setting for each field.
/// - `with_ids`: variants that only a compiler makes, such as those that hold ids.
/// - `in_files`: the names by which a tree file asks for those.
macro_rules! nodes {
    (
        plain {$(
            $(#[$doc:meta])* $name:ident $({$(
                $(#[$field_doc:meta])* $field:ident: $type:ty = $need:ident($value:literal),
            )*})?: $arity:expr;
        )*}
        with_ids {$(
            $(#[$id_doc:meta])* $id_name:ident $(($id:ty))? $({$($fields:tt)*})?: $id_arity:expr;
        )*}
        in_files {$($tag:ident($($setting:literal = $needed:ident($text:literal)),*): $form:expr;)*}
    ) => {
        /// A kind of node, with its settings. `docs/nodes.md` gives each one's rule.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        pub enum Node {
            $($(#[$id_doc])* $id_name $(($id))? $({$($fields)*})?,)*
            $($(#[$doc])* $name $({$($(#[$field_doc])* $field: $type,)*})?,)*
        }

        impl Node {
            /// How many children this node takes.
            pub const fn arity(&self) -> Arity {
                match self {
                    $(Self::$id_name { .. } => $id_arity,)*
                    $(Self::$name { .. } => $arity,)*
                }
            }
        }

        /// Every node that users can write by name.
        pub static NODE_KINDS: &[NodeKind] = &[
            $(NodeKind {
                name: stringify!($name),
                settings: &[$($(NodeSetting::$need(stringify!($field), $value)),*)?],
                form: NodeForm::Plain,
            },)*
            $(NodeKind {
                name: stringify!($tag),
                settings: &[$(NodeSetting::$needed($setting, $text)),*],
                form: { use NodeForm::*; $form },
            },)*
        ];

        /// Makes the [plain](NodeForm::Plain) node of this name, if there is one.
        pub fn read_node<R: SettingReader>(name: &str, reader: &mut R) -> Result<Option<Node>, R::Error> {
            Ok(Some(match name {
                $(stringify!($name) => Node::$name {$($(
                    $field: <$type>::read(reader, NodeSetting::$need(stringify!($field), $value))?,
                )*)?},)*
                _ => return Ok(None),
            }))
        }

        /// The reverse of [`read_node`]: hands over each setting, and returns the node's name.
        /// Returns `None` if the node holds an id.
        pub fn write_node(node: &Node, mut setting: impl FnMut(&str, &dyn Display)) -> Option<&'static str> {
            match node {
                $(Node::$name { $($($field),*)? } => {
                    $($(setting(stringify!($field), $field.literal()?);)*)?
                    Some(stringify!($name))
                })*
                _ => None,
            }
        }
    };
}

nodes! {
    plain {
        /// Succeeds.
        AlwaysSuccess: LEAF;
        /// Fails.
        AlwaysFailure: LEAF;
        /// Runs until its time has passed.
        Sleep {
            /// How long. Zero succeeds at once.
            msec: Number = required("500"),
        }: LEAF;
        /// Ticks its children in order until one does not succeed, and resumes at a running one.
        Sequence: CONTROL;
        /// A `Sequence` with success and failure exchanged.
        Fallback: CONTROL;
        /// A `Sequence` that yields after each child that succeeds at once.
        AsyncSequence: CONTROL;
        /// A `Fallback` that yields after each child that fails at once.
        AsyncFallback: CONTROL;
        /// An `AsyncSequence` that keeps its place through failures and halts.
        SequenceWithMemory: CONTROL;
        /// A sequence that starts from its first child on every tick.
        ReactiveSequence: CONTROL;
        /// A fallback that starts from its first child on every tick.
        ReactiveFallback: CONTROL;
        /// Ticks all its children on every tick.
        ReactiveParallel {
            /// How many must succeed, from 1 to the number of children.
            threshold: u16 = required("1"),
        }: CONTROL;
        /// Ticks its unfinished children, and decides after each.
        Parallel {
            /// How many must succeed. A negative count is taken from the end: -1 means all.
            success_count: Number = default("-1"),
            /// How many must fail, counted in the same way.
            failure_count: Number = default("1"),
        }: CONTROL;
        /// Ticks its unfinished children, and decides when all have finished.
        ParallelAll {
            /// How many failures make it fail. A negative count is taken from the end.
            max_failures: Number = default("1"),
        }: CONTROL;
        /// Runs its first child, then the branch that the result picks.
        IfThenElse: Arity::range(2, 3);
        /// Ticks its first child on every tick, and the branch that the result picks.
        WhileDoElse: Arity::range(2, 3);
        /// Runs all but its last child as a sequence, and the last if that fails.
        TryCatch {
            /// Whether a halt ticks the last child once.
            catch_on_halt: bool = default("false"),
        }: Arity::range(2, u16::MAX);
        /// Exchanges success and failure.
        Inverter: DECORATOR;
        /// Turns failure into success.
        ForceSuccess: DECORATOR;
        /// Turns success into failure.
        ForceFailure: DECORATOR;
        /// Passes its child's answer on.
        SubTree: DECORATOR;
        /// Runs its child again after each success.
        KeepRunningUntilFailure: DECORATOR;
        /// Runs its child until it has succeeded so many times.
        Repeat {
            /// How many times. -1 means for ever.
            num_cycles: Number = required("3"),
        }: DECORATOR;
        /// Runs its child until it has failed so many times.
        RetryUntilSuccessful {
            /// How many times. -1 means for ever.
            num_attempts: Number = required("3"),
        }: DECORATOR;
        /// Ticks its child once a tick, until it has succeeded so many times.
        RepeatPerTick {
            /// How many times. 0 means for ever.
            count: u32 = required("3"),
        }: DECORATOR;
        /// Runs its child to its end once.
        RunOnce {
            /// Whether it is skipped afterwards. If not, it repeats the result.
            then_skip: bool = default("true"),
        }: DECORATOR;
        /// Halts its child and fails if the child runs for too long.
        Timeout {
            /// How long. Zero means no limit.
            msec: Number = required("500"),
        }: DECORATOR;
        /// Waits, then runs its child.
        Delay {
            /// How long.
            delay_msec: Number = required("500"),
        }: DECORATOR;
    }
    with_ids {
        /// Calls the user's action.
        Action(LeafId): LEAF;
        /// Calls the user's condition.
        Condition(LeafId): LEAF;
        /// Runs a script and succeeds, whatever its value.
        Script(ScriptId): LEAF;
        /// Succeeds if a script is true.
        ScriptCondition(ScriptId): LEAF;
        /// Ticks the child that a script picks.
        Switch {
            /// Gives the child's position, from 0. Any other value picks the last child.
            select: ScriptId,
        }: Arity::range(2, u16::MAX);
        /// Runs its child to its end once a script is true.
        Precondition {
            /// The script.
            test: ScriptId,
            /// The answer while it is false. Not `Idle`.
            otherwise: Status,
        }: DECORATOR;
        /// `SkipUnlessUpdated` and `WaitValueUpdate`: ticks its child if it is running or a script is true.
        WhenUpdated {
            /// True if the entry was written since this script last ran.
            updated: ScriptId,
            /// The answer if it was not. Not `Idle`.
            otherwise: Status,
        }: DECORATOR;
        /// `LoopInt` and its kin: runs its child once for each item of a queue.
        Loop {
            /// Prepares the queue, at each start from idle.
            start: ScriptId,
            /// Takes the next item. False if there is none.
            pop: ScriptId,
            /// The answer when there is none. Not `Idle`.
            if_empty: Status,
        }: DECORATOR;
        /// Nav2's sequence that keeps ticking its earlier children while a later one runs.
        PipelineSequence: CONTROL;
        /// Nav2's retry: after each failure of its first child, it runs the second and tries again.
        RecoveryNode {
            /// How often it may recover and try again.
            number_of_retries: i32,
        }: Arity::range(2, 2);
        /// Nav2's fallback that starts each run at the child after the one that last succeeded.
        RoundRobin {
            /// Whether the first child follows the last. If not, the end of the last fails the node.
            wrap_around: bool,
        }: CONTROL;
        /// Nav2's decorator that starts its child at most once a period.
        RateController {
            /// The least time from a success of the child to its next start. Less than 1 counts as 1.
            period_msec: i32,
        }: DECORATOR;
        /// A control node or decorator that the user wrote.
        Custom(ControlId): CONTROL;
    }
    in_files {
        Script("code" = required("speed := 2")): Script;
        ScriptCondition("code" = required("speed == 2")): ScriptCondition;
        Precondition("if" = required("speed == 2"), "else" = default("FAILURE")): Precondition;
        SetBlackboard("output_key" = required("speed"), "value" = required("2")): SetEntry;
        UnsetBlackboard("key" = required("speed")): UnsetEntry;
        WasEntryUpdated("entry" = required("goal")): WasUpdated;
        SkipUnlessUpdated("entry" = required("goal")): WhenUpdated(Status::Skipped);
        WaitValueUpdate("entry" = required("goal")): WhenUpdated(Status::Running);
        Switch2("variable" = required("{mode}"), "case_1" = required("1"), "case_2" = required("2")): Switch;
        Switch3("variable" = required("{mode}"), "case_1" = required("1"), "case_2" = required("2"),
            "case_3" = required("3")): Switch;
        Switch4("variable" = required("{mode}"), "case_1" = required("1"), "case_2" = required("2"),
            "case_3" = required("3"), "case_4" = required("4")): Switch;
        Switch5("variable" = required("{mode}"), "case_1" = required("1"), "case_2" = required("2"),
            "case_3" = required("3"), "case_4" = required("4"), "case_5" = required("5")): Switch;
        Switch6("variable" = required("{mode}"), "case_1" = required("1"), "case_2" = required("2"),
            "case_3" = required("3"), "case_4" = required("4"), "case_5" = required("5"),
            "case_6" = required("6")): Switch;
        LoopInt("queue" = required("1;2"), "value" = default(""),
            "if_empty" = default("SUCCESS")): Loop(Type::Int);
        LoopBool("queue" = required("true;false"), "value" = default(""),
            "if_empty" = default("SUCCESS")): Loop(Type::Bool);
        LoopDouble("queue" = required("0.5;1"), "value" = default(""),
            "if_empty" = default("SUCCESS")): Loop(Type::Real);
        LoopString("queue" = required("a;b"), "value" = default(""),
            "if_empty" = default("SUCCESS")): Loop(Type::Text);
        BlackboardCheckInt("value_A" = required("{a}"), "value_B" = required("{b}")): Equal(Type::Int);
        BlackboardCheckBool("value_A" = required("{a}"), "value_B" = required("{b}")): Equal(Type::Bool);
        BlackboardCheckDouble("value_A" = required("{a}"), "value_B" = required("{b}")): Equal(Type::Real);
        BlackboardCheckString("value_A" = required("{a}"), "value_B" = required("{b}")): Equal(Type::Text);
        PipelineSequence(): Nav2;
        RecoveryNode("number_of_retries" = default("1")): Nav2;
        RoundRobin("wrap_around" = default("false")): Nav2;
        RateController("hz" = default("10.0")): Nav2;
    }
}

/// A node as users write it: one entry of [`NODE_KINDS`].
#[derive(Debug, PartialEq, Eq)]
pub struct NodeKind {
    /// Its name in a tree file and in `tree!`.
    pub name: &'static str,
    /// What it takes besides its children.
    pub settings: &'static [NodeSetting],
    /// What it becomes.
    pub form: NodeForm,
}

/// One setting of a [`NodeKind`], which is an attribute in a tree file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeSetting {
    /// Its name.
    pub name: &'static str,
    /// Its default, or an example if it is required.
    pub value: &'static str,
    /// Whether it must be given.
    pub is_required: bool,
}

impl NodeSetting {
    const fn required(name: &'static str, value: &'static str) -> Self {
        Self {
            is_required: true,
            ..Self::default(name, value)
        }
    }

    const fn default(name: &'static str, value: &'static str) -> Self {
        Self {
            name,
            value,
            is_required: false,
        }
    }
}

/// How a [`NodeKind`] becomes a [`Node`]. All but `Plain` exist only in tree files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeForm {
    /// [`read_node`] makes it from its settings.
    Plain,
    /// Runs a script for its assignments.
    Script,
    /// Tests a script.
    ScriptCondition,
    /// Tests a script before it runs its child.
    Precondition,
    /// Writes an entry.
    SetEntry,
    /// Removes an entry's value.
    UnsetEntry,
    /// Tests whether an entry was written.
    WasUpdated,
    /// Runs its child if an entry was written, and gives this answer if not.
    WhenUpdated(Status),
    /// Picks the child whose case matches.
    Switch,
    /// Runs its child for each item, of this type, of a queue.
    Loop(Type),
    /// Compares two values of this type.
    Equal(Type),
    /// A control node of Nav2.
    Nav2,
}

/// Reads the settings of one node from where a user wrote them: a macro's input or a tree file.
pub trait SettingReader {
    /// Why a setting is refused.
    type Error;

    /// Reads a number that a tree file may also take from the blackboard.
    fn number(&mut self, setting: NodeSetting) -> Result<Number, Self::Error>;

    /// Reads `true` or `false`.
    fn boolean(&mut self, setting: NodeSetting) -> Result<bool, Self::Error>;

    /// Reads a whole number from 0 to `max`.
    fn unsigned<N>(&mut self, setting: NodeSetting, max: N) -> Result<N, Self::Error>
    where
        N: FromStr + Into<i64> + TryFrom<i64>;
}

/// The type of a field of a plain node.
trait SettingField: Sized {
    fn read<R: SettingReader>(reader: &mut R, setting: NodeSetting) -> Result<Self, R::Error>;

    /// The value as a user writes it, unless it comes from a script.
    fn literal(&self) -> Option<&dyn Display>;
}

impl SettingField for Number {
    fn read<R: SettingReader>(reader: &mut R, setting: NodeSetting) -> Result<Self, R::Error> {
        reader.number(setting)
    }

    fn literal(&self) -> Option<&dyn Display> {
        match self {
            Self::Fixed(number) => Some(number),
            Self::Script(_) => None,
        }
    }
}

macro_rules! literal_fields {
    ($($type:ty: $read:ident($($max:expr)?);)*) => {$(
        impl SettingField for $type {
            fn read<R: SettingReader>(reader: &mut R, setting: NodeSetting) -> Result<Self, R::Error> {
                reader.$read(setting, $($max)?)
            }

            fn literal(&self) -> Option<&dyn Display> {
                Some(self)
            }
        }
    )*};
}

literal_fields! {
    bool: boolean();
    u16: unsigned(u16::MAX);
    u32: unsigned(u32::MAX);
}
