//! Turns syntax into typed steps.
//!
//! BehaviorTree.CPP computes in reals. Here a real that can only be whole is kept as an `i32`, and
//! one that can only be 0 or 1 as a `bool`. Each entry starts with the narrowest storage of its
//! sort; a write that needs more widens it, and the scripts that name it are lowered again.

mod convert;
mod emit;
mod expression;
mod job;
mod layout;

use std::collections::BTreeSet;

use self::emit::Emitter;
pub(crate) use self::layout::{OPEN_TEXT_BYTES, Shape};
use crate::Result;
use crate::blackboard::draft::Draft;
use crate::blackboard::step::Script;

/// Lowers every job, and widens `shapes` until they hold all that is written to them.
pub(crate) fn lower(draft: &Draft, shapes: &mut [Shape]) -> Result<Vec<Script>> {
    let mut scripts = Vec::with_capacity(draft.jobs.len());
    let mut users = vec![BTreeSet::new(); shapes.len()];
    let mut stale: BTreeSet<_> = (0..draft.jobs.len()).collect();
    // Whole sweeps in tree order, so that many writes to one entry cause one more sweep at most.
    while !stale.is_empty() {
        let mut changed = BTreeSet::new();
        for index in std::mem::take(&mut stale) {
            let (job, origin) = &draft.jobs[index];
            let mut emitter = Emitter::new(draft, shapes, origin);
            let result = emitter.job(job)?;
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
