//! Runs the words of a table.
//!
//! A tick starts in a loop that knows only the commonest ops, and so fits in a Cortex-M0's three
//! spare registers. At the first other op it moves to a [`Run`](super::run), which knows them all.

use core::hint::cold_path;

use crate::table::format::Opcode;

use super::place::{Place, cell};
use super::run::Rest;
use super::{Bindings, Cells, TableTree, Word};
use crate::{Answer, Instant, LeafId, Status};

#[inline(always)]
pub(super) fn tick<C, B: Bindings<C>, S: Cells>(
    tree: &mut TableTree<C, B, S>,
    context: &mut C,
    now: Instant,
) -> Status {
    let (table, bindings, cells) = tree.parts();
    let mut place = actions(bindings, context, Place(table.tick_op()));
    'hot: {
        // Reading the opcode again keeps the tests a chain of comparisons, in this order. That
        // beats a jump table.
        while place.opcode() != Opcode::Finish {
            place = match place.opcode_afresh() {
                Opcode::Condition => condition(bindings, context, place),
                Opcode::Poll => poll(bindings, cells, context, place),
                Opcode::Dispatch => place.dispatch(cells),
                _ if place.opcode() == Opcode::Wait
                    && let Some(status) = place.wait(cells) =>
                {
                    return status;
                }
                _ => break 'hot,
            };
            place = actions(bindings, context, place);
        }
        if let Some(status) = place.finish(cells) {
            return status;
        }
    }
    cold_path();
    rest(tree, context, &now, place)
}

#[inline]
pub(super) fn halt<C, B: Bindings<C>, S: Cells>(
    tree: &mut TableTree<C, B, S>,
    context: &mut C,
    now: Instant,
) {
    rest(tree, context, &now, Place(tree.table().halt_op()));
}

/// The time comes by reference, so that it waits on the stack and takes no register from the loop.
#[inline(never)]
fn rest<C, B: Bindings<C>, S: Cells>(
    tree: &mut TableTree<C, B, S>,
    context: &mut C,
    now: &Instant,
    place: Place,
) -> Status {
    let (table, bindings, cells) = tree.parts();
    bindings.run_rest(Rest {
        table,
        cells,
        context,
        now,
        place,
    })
}

/// Runs the actions that come next, if any do.
#[inline(always)]
pub(super) fn actions<C, B: Bindings<C>>(
    bindings: &mut B,
    context: &mut C,
    mut place: Place,
) -> Place {
    loop {
        let field = place.field();
        if field >= B::LEAF_COUNT.min(Word::NO_ACTION.into()) {
            return place;
        }
        place = place.by_answer(bindings.action(LeafId(field as u16), context));
    }
}

#[inline(always)]
pub(super) fn condition<C, B: Bindings<C>>(
    bindings: &mut B,
    context: &mut C,
    place: Place,
) -> Place {
    place.by_truth(bindings.condition(place.leaf::<C, B>(), context))
}

/// Runs some `Poll`s and their `Gathered`.
#[inline(always)]
pub(super) fn poll<C, B: Bindings<C>>(
    bindings: &mut B,
    cells: &mut [u16],
    context: &mut C,
    mut place: Place,
) -> Place {
    let mut answers = Answer::Success as u32;
    loop {
        let answer = bindings.action(place.leaf::<C, B>(), context);
        *cell(cells, place.word().n3()) = answer as u16;
        if answer != Answer::Success {
            cold_path();
            answers |= answer as u32;
        }
        place = place.back(1);
        if place.opcode() != Opcode::Poll {
            break;
        }
    }
    match Answer::gathered(answers) {
        Answer::Success => place.next(),
        other => {
            cold_path();
            place.by_answer(other)
        }
    }
}
