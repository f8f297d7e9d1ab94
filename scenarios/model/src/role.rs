//! The scripts that a node carries.

use ticktree::{Node, Number, ScriptId};

use crate::Place;

/// What a node uses a script for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// True lets the node go on.
    Permit,
    /// True replaces the node's tick.
    Override,
    /// Only what it does matters.
    Effect,
    /// A count, a threshold, a time or a choice of child, with the largest that makes sense.
    Number(i32),
}

impl Place {
    /// Every script that the node carries.
    pub fn scripts(&self) -> Vec<(ScriptId, Role)> {
        let read = |number, most| match number {
            Number::Script(script) => Some((script, Role::Number(most))),
            Number::Fixed(_) => None,
        };
        let all = self.children.len() as i32;
        let own = match self.node {
            Node::Script(script) => [Some((script, Role::Effect)), None],
            Node::ScriptCondition(test)
            | Node::Precondition { test, .. }
            | Node::WhenUpdated { updated: test, .. } => [Some((test, Role::Permit)), None],
            Node::Loop { start, pop, .. } => {
                [Some((start, Role::Effect)), Some((pop, Role::Permit))]
            }
            Node::Switch { select } => [Some((select, Role::Number(all))), None],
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
            } => [read(success_count, all), read(failure_count, all)],
            Node::ParallelAll { max_failures } => [read(max_failures, all), None],
            _ => [None, None],
        };
        let hooks = self.hooks;
        let hooks = [
            (hooks.failure_if, Role::Override),
            (hooks.success_if, Role::Override),
            (hooks.skip_if, Role::Override),
            (hooks.run_while, Role::Permit),
            (hooks.on_success, Role::Effect),
            (hooks.on_failure, Role::Effect),
            (hooks.post, Role::Effect),
            (hooks.on_halted, Role::Effect),
        ];
        let hooks = hooks.map(|(script, role)| Some((script?, role)));
        own.into_iter().chain(hooks).flatten().collect()
    }
}
