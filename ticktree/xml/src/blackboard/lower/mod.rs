//! Script lowering: turns each script's syntax into typed steps.
//!
//! BehaviorTree.CPP computes with reals, which a Cortex-M0 has to do in software. The aim here is to
//! give the same answers with integers wherever that is possible. A real that can only be whole is kept
//! as an `i32`, and one that can only be 0 or 1 as a `bool`. Thus `n * 3 > 2.5` on a whole `n` becomes
//! an integer multiplication and the test `2 < n * 3`. Each value remembers whether BehaviorTree.CPP
//! would hold a real, because a real prints as `6.000000`.
//!
//! # How it works
//!
//! Each entry starts with the narrowest storage of its kind. A write that needs more widens the entry:
//! after `a := true`, the write `a = n + 1` turns `a` from a `bool` into an `i32`. Steps that were
//! made for the narrower entry are then wrong, so the scripts that name it are lowered again. Storage
//! only grows and has a limit, so this ends.
//!
//! All the files here add methods to one `StepEmitter`. `emit` collects steps and folds constants,
//! `convert` changes types and stores values, `expression` and `compare` have the operators, and `task`
//! has the scripts behind built-in nodes such as `Switch2`.

mod compare;
mod convert;
mod emit;
mod expression;
mod layout;
mod task;

use std::collections::BTreeSet;

use self::emit::StepEmitter;
pub(crate) use self::layout::{OPEN_TEXT_BYTES, TypedEntry};
use crate::Result;
use crate::blackboard::step::TypedScript;
use crate::blackboard::untyped::UntypedProgram;

/// Lowers every task, and widens `layouts` until they hold all that is written to them.
pub(crate) fn lower(
    untyped: &UntypedProgram,
    layouts: &mut [TypedEntry],
) -> Result<Vec<TypedScript>> {
    let mut scripts = Vec::with_capacity(untyped.tasks.len());
    let mut users = vec![BTreeSet::new(); layouts.len()];
    let mut stale: BTreeSet<_> = (0..untyped.tasks.len()).collect();
    // Whole sweeps in tree order, so that many writes to one entry cause one more sweep at most.
    while !stale.is_empty() {
        let mut changed = BTreeSet::new();
        for index in std::mem::take(&mut stale) {
            let (task, origin) = &untyped.tasks[index];
            let mut emitter = StepEmitter::new(untyped, layouts, origin);
            let result = emitter.task(task)?;
            changed.extend(emitter.changed.iter().copied());
            for entry in &emitter.used {
                users[entry.index()].insert(index);
            }
            let script = emitter.finish(result);
            match scripts.get_mut(index) {
                Some(earlier) => *earlier = script,
                None => scripts.push(script),
            }
        }
        stale.extend(changed.iter().flat_map(|entry| &users[entry.index()]));
    }
    Ok(scripts)
}
