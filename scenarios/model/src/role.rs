//! The scripts that a node carries.

use ticktree::{Hooks, Node, Number, ScriptId};

/// What a node uses a script for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScriptRole {
    /// True lets the node go on.
    Permit,
    /// True replaces the node's tick.
    Override,
    /// Only what it does matters.
    Effect,
    /// A count, a threshold, a time or a choice of child, with the largest that makes sense.
    Number(i32),
}

/// The scripts among the settings of a node that has so many children.
pub fn own_scripts(node: Node, children: i32) -> [Option<(ScriptId, ScriptRole)>; 2] {
    let read = |number, most| match number {
        Number::Script(script) => Some((script, ScriptRole::Number(most))),
        Number::Fixed(_) => None,
    };
    match node {
        Node::Script(script) => [Some((script, ScriptRole::Effect)), None],
        Node::ScriptCondition(test)
        | Node::Precondition { test, .. }
        | Node::WhenUpdated { updated: test, .. } => [Some((test, ScriptRole::Permit)), None],
        Node::Loop { start, pop, .. } => [
            Some((start, ScriptRole::Effect)),
            Some((pop, ScriptRole::Permit)),
        ],
        Node::Switch { select } => [Some((select, ScriptRole::Number(children))), None],
        Node::Sleep { msec } | Node::Timeout { msec } | Node::Delay { delay_msec: msec } => {
            [read(msec, 6), None]
        }
        Node::Repeat { num_cycles: count }
        | Node::RetryUntilSuccessful {
            num_attempts: count,
        } => [read(count, 3), None],
        Node::Parallel {
            success_count,
            failure_count,
        } => [read(success_count, children), read(failure_count, children)],
        Node::ParallelAll { max_failures } => [read(max_failures, children), None],
        _ => [None, None],
    }
}

/// Every hook, with the name of its attribute in XML.
pub fn hook_slots(hooks: &mut Hooks) -> [(&'static str, ScriptRole, &mut Option<ScriptId>); 8] {
    [
        ("_failureIf", ScriptRole::Override, &mut hooks.failure_if),
        ("_successIf", ScriptRole::Override, &mut hooks.success_if),
        ("_skipIf", ScriptRole::Override, &mut hooks.skip_if),
        ("_while", ScriptRole::Permit, &mut hooks.run_while),
        ("_onSuccess", ScriptRole::Effect, &mut hooks.on_success),
        ("_onFailure", ScriptRole::Effect, &mut hooks.on_failure),
        ("_post", ScriptRole::Effect, &mut hooks.post),
        ("_onHalted", ScriptRole::Effect, &mut hooks.on_halted),
    ]
}

/// The hooks that are set.
pub fn hooks_in_use(
    mut hooks: Hooks,
) -> impl Iterator<Item = (&'static str, ScriptRole, ScriptId)> {
    let slots = hook_slots(&mut hooks).map(|(name, role, script)| Some((name, role, (*script)?)));
    slots.into_iter().flatten()
}
