//! Every built-in node: its name, its attributes and the [`Node`] that they make.
//!
//! A new kind of node needs one line in the table below. `outcomes.rs` may know it too, for sharper
//! warnings.

use crate::blackboard::Type;
use ticktree_core::{Node, Number, Status};

use crate::scripting::Settings;
use crate::sketch::start_tag;
use crate::{Result, setting};

pub(crate) struct Builtin {
    pub name: &'static str,
    pub attributes: &'static [Spec],
    pub read: fn(&mut Settings) -> Result<Node>,
}

/// An attribute that a node takes.
pub(crate) struct Spec {
    pub name: &'static str,
    /// The default, or an example if it has none.
    pub value: &'static str,
    pub is_required: bool,
}

impl Spec {
    const fn required(name: &'static str, example: &'static str) -> Self {
        Self {
            name,
            value: example,
            is_required: true,
        }
    }

    pub const fn default(name: &'static str, value: &'static str) -> Self {
        Self {
            name,
            value,
            is_required: false,
        }
    }
}

/// `plain` nodes have a variant of their own name, with a field for each attribute.
macro_rules! builtins {
    (
        plain { $($plain:ident { $($field:ident: $need:ident $value:literal),* })* }
        scripted { $(
            $name:literal { $($attribute:literal: $needed:ident $example:literal),* } $read:expr;
        )* }
    ) => {
        pub(crate) static ALL: &[Builtin] = &[
            $(Builtin {
                name: stringify!($plain),
                attributes: &[$(Spec::$need(stringify!($field), $value)),*],
                read: |_settings| {
                    Ok(Node::$plain { $($field: Field::read(_settings, stringify!($field))?),* })
                },
            },)*
            $(Builtin {
                name: $name,
                attributes: &[$(Spec::$needed($attribute, $example)),*],
                read: $read,
            },)*
        ];

        /// A node's name and attributes, if it needs no script.
        pub(crate) fn spell(node: Node) -> Option<(&'static str, Vec<(&'static str, String)>)> {
            match node {
                $(Node::$plain { $($field),* } => {
                    Some((stringify!($plain), vec![$((stringify!($field), $field.spell()?)),*]))
                })*
                _ => None,
            }
        }
    };
}

builtins! {
    plain {
        AlwaysSuccess {}
        AlwaysFailure {}
        Sleep { msec: required "500" }

        Sequence {}
        Fallback {}
        AsyncSequence {}
        AsyncFallback {}
        SequenceWithMemory {}
        ReactiveSequence {}
        ReactiveFallback {}
        ReactiveParallel { threshold: required "1" }
        Parallel { success_count: default "-1", failure_count: default "1" }
        ParallelAll { max_failures: default "1" }
        IfThenElse {}
        WhileDoElse {}
        TryCatch { catch_on_halt: default "false" }

        Inverter {}
        ForceSuccess {}
        ForceFailure {}
        KeepRunningUntilFailure {}
        Repeat { num_cycles: required "3" }
        RetryUntilSuccessful { num_attempts: required "3" }
        RepeatPerTick { count: required "3" }
        RunOnce { then_skip: default "true" }
        Timeout { msec: required "500" }
        Delay { delay_msec: required "500" }
    }
    scripted {
        "Script" { "code": required "speed := 2" }
            |node| node.effect(node.get("code")).map(Node::Script);
        "ScriptCondition" { "code": required "speed == 2" }
            |node| node.test(node.get("code")).map(Node::ScriptCondition);
        "Precondition" { "if": required "speed == 2", "else": default "FAILURE" }
            |node| node.precondition();
        "SetBlackboard" { "output_key": required "speed", "value": required "2" }
            |node| node.set_blackboard();
        "UnsetBlackboard" { "key": required "speed" }
            |node| node.unset_blackboard();
        "WasEntryUpdated" { "entry": required "goal" }
            |node| node.updated().map(Node::ScriptCondition);
        "SkipUnlessUpdated" { "entry": required "goal" }
            |node| node.when_updated(Status::Skipped);
        "WaitValueUpdate" { "entry": required "goal" }
            |node| node.when_updated(Status::Running);

        "Switch2" { "variable": required "{mode}", "case_1": required "1", "case_2": required "2" }
            |node| node.switch();
        "Switch3" { "variable": required "{mode}", "case_1": required "1", "case_2": required "2", "case_3": required "3" }
            |node| node.switch();
        "Switch4" { "variable": required "{mode}", "case_1": required "1", "case_2": required "2", "case_3": required "3", "case_4": required "4" }
            |node| node.switch();
        "Switch5" { "variable": required "{mode}", "case_1": required "1", "case_2": required "2", "case_3": required "3", "case_4": required "4", "case_5": required "5" }
            |node| node.switch();
        "Switch6" { "variable": required "{mode}", "case_1": required "1", "case_2": required "2", "case_3": required "3", "case_4": required "4", "case_5": required "5", "case_6": required "6" }
            |node| node.switch();

        "LoopInt" { "queue": required "1;2", "value": default "", "if_empty": default "SUCCESS" }
            |node| node.loop_over(Type::Int);
        "LoopBool" { "queue": required "true;false", "value": default "", "if_empty": default "SUCCESS" }
            |node| node.loop_over(Type::Bool);
        "LoopDouble" { "queue": required "0.5;1", "value": default "", "if_empty": default "SUCCESS" }
            |node| node.loop_over(Type::Real);
        "LoopString" { "queue": required "a;b", "value": default "", "if_empty": default "SUCCESS" }
            |node| node.loop_over(Type::Text);

        "BlackboardCheckInt" { "value_A": required "{a}", "value_B": required "{b}" }
            |node| node.check_equal(Type::Int);
        "BlackboardCheckBool" { "value_A": required "{a}", "value_B": required "{b}" }
            |node| node.check_equal(Type::Bool);
        "BlackboardCheckDouble" { "value_A": required "{a}", "value_B": required "{b}" }
            |node| node.check_equal(Type::Real);
        "BlackboardCheckString" { "value_A": required "{a}", "value_B": required "{b}" }
            |node| node.check_equal(Type::Text);
    }
}

pub(crate) fn find(name: &str) -> Option<&'static Builtin> {
    ALL.iter().find(|builtin| builtin.name == name)
}

/// The start tag of a node with all its attributes, to show the accepted form.
pub(crate) fn form(name: &str, attributes: &[Spec]) -> String {
    start_tag(name, attributes.iter().map(|spec| (spec.name, spec.value))) + ">"
}

/// A type of field in [`Node`].
trait Field: Sized {
    fn read(settings: &mut Settings, attribute: &str) -> Result<Self>;
    fn spell(self) -> Option<String>;
}

impl Field for Number {
    fn read(settings: &mut Settings, attribute: &str) -> Result<Self> {
        settings.number(attribute)
    }

    fn spell(self) -> Option<String> {
        match self {
            Self::Fixed(number) => Some(number.to_string()),
            Self::Script(_) => None,
        }
    }
}

macro_rules! literal_fields {
    ($($type:ty: $read:expr;)*) => {$(
        impl Field for $type {
            fn read(settings: &mut Settings, attribute: &str) -> Result<Self> {
                $read(settings.get(attribute))
            }

            fn spell(self) -> Option<String> {
                Some(self.to_string())
            }
        }
    )*};
}

literal_fields! {
    bool: setting::boolean;
    u16: |value| setting::whole(value, 0, u16::MAX);
    u32: |value| setting::whole(value, 0, u32::MAX);
}
