//! What a node is made of: ids, numbers and hooks. The kinds of node are in [`crate::node_table`].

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

/// How many children a kind of node takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Arity {
    /// The fewest.
    pub min: u16,
    /// The most. `u16::MAX` means any number.
    pub max: u16,
}

impl Arity {
    pub(crate) const fn range(min: u16, max: u16) -> Self {
        Self { min, max }
    }
}

/// The scripts that a node may carry: BehaviorTree.CPP's pre- and post-conditions, and the check of
/// its inputs.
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
    /// Runs before each call of a leaf or of a user's control node, to make its inputs ready. If it
    /// faults, the node is not called: it is halted if it runs, and fails.
    pub inputs: Option<ScriptId>,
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
        inputs: None,
    };

    /// Whether there is any pre- or post-condition.
    pub fn has_conditions(&self) -> bool {
        let inputs = None;
        Self { inputs, ..*self } != Self::NONE
    }
}
