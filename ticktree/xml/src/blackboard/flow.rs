//! Drops the checks that an entry has a value, wherever it is sure to have one.
//!
//! Lowering puts a check before every read. A check costs cycles, and its entry needs a flag in RAM.
//! In `Sequence { Script(n := 1), ScriptCondition(n > 0) }` it can never fail, so both go.
//!
//! [`crate::dataflow`] follows the paths between scripts, and this module the paths inside each. An
//! entry is known to have a value after a write, and also after a check that passed. An entry that
//! something can unset is never known.

use ticktree_codegen::Graph;
use ticktree_core::Op;
use ticktree_core::script::EntryId;

use crate::blackboard::step::{BranchTest, ScriptStep, TypedScript};
use crate::blackboard::untyped::UntypedEntry;
use crate::dataflow::{self, EntrySet};

/// `starts_set` says of each entry whether it has a value before the first tick.
pub(crate) fn drop_needless_checks(
    scripts: &mut [TypedScript],
    graph: &Graph,
    entries: &[UntypedEntry],
    starts_set: &[bool],
) {
    if entries.is_empty() {
        return;
    }
    let known_if = |holds: fn(&UntypedEntry) -> bool| {
        let entries = entries.iter().zip(starts_set);
        EntrySet::new(entries.map(|(entry, &set)| (set || holds(entry)) && !entry.can_be_unset))
    };

    let mut before = vec![None; scripts.len()];
    dataflow::analyse(graph, &known_if(|_| false), |op, known| {
        let (mut end, mut at_fault) = (known.clone(), None);
        if let Op::Script { script, .. } = op {
            known.merge_into(&mut before[script.index()]);
            follow(
                &scripts[script.index()].steps,
                &mut end,
                &mut at_fault,
                entries,
            );
            return [Some(end.clone()), Some(end), at_fault];
        }
        [(); 3].map(|()| Some(known.clone()))
    });

    // A script that never runs needs no checks. One stays on each entry that no script writes, because
    // that is what makes such an entry an input of the tree.
    let mut in_dead_code = known_if(|entry| entry.tree_writes);
    for (script, mut known) in scripts.iter_mut().zip(before) {
        let known = known.as_mut().unwrap_or(&mut in_dead_code);
        script.steps = follow(&script.steps, known, &mut None, entries);
    }
}

/// Takes `known` to the end of the steps, and returns them without the checks that cannot fail.
/// `at_fault` gathers what is known wherever a step can fault.
fn follow(
    steps: &[ScriptStep],
    known: &mut EntrySet,
    at_fault: &mut Option<EntrySet>,
    entries: &[UntypedEntry],
) -> Vec<ScriptStep> {
    let learn = |known: &mut EntrySet, entry: EntryId| {
        if !entries[entry.index()].can_be_unset {
            known.insert(entry);
        }
    };
    let mut kept = Vec::with_capacity(steps.len());
    for step in steps {
        let is_needless = step.checks().is_some_and(|entry| known.contains(entry));
        if step.can_fault() && !is_needless {
            known.merge_into(at_fault);
        }
        match step {
            ScriptStep::Require(_) if is_needless => {}
            ScriptStep::If { then, .. } if is_needless => {
                kept.extend(follow(then, known, at_fault, entries))
            }
            ScriptStep::If {
                test,
                then,
                otherwise,
            } => {
                let mut other = known.clone();
                if let BranchTest::IsSet(entry) = *test {
                    learn(known, entry);
                }
                kept.push(ScriptStep::If {
                    test: test.clone(),
                    then: follow(then, known, at_fault, entries),
                    otherwise: follow(otherwise, &mut other, at_fault, entries),
                });
                *known = known.intersection(&other);
            }
            &(ScriptStep::Wrote(entry) | ScriptStep::Require(entry)) => {
                learn(known, entry);
                kept.push(step.clone());
            }
            _ => kept.push(step.clone()),
        }
    }
    kept
}
