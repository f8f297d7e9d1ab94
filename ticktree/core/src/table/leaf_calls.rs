//! The ops that call leaves, which both of the interpreter's loops run in the same way.

use core::hint::cold_path;

use super::format::Opcode;
use super::op_pointer::{OpPointer, cell};
use super::{Bindings, Word};
use crate::{Answer, LeafId};

/// Runs the actions that come next, if any do.
#[inline(always)]
pub(super) fn actions<C, B: Bindings<C>>(
    bindings: &mut B,
    context: &mut C,
    mut op: OpPointer,
) -> OpPointer {
    loop {
        let field = op.field();
        if field >= B::LEAF_COUNT.min(Word::NO_ACTION.into()) {
            return op;
        }
        op = op.by_answer(bindings.action(LeafId(field as u16), context));
    }
}

#[inline(always)]
pub(super) fn condition<C, B: Bindings<C>>(
    bindings: &mut B,
    context: &mut C,
    op: OpPointer,
) -> OpPointer {
    op.by_truth(bindings.condition(op.leaf::<C, B>(), context))
}

/// Runs some `Poll`s and their `Gathered`.
#[inline(always)]
pub(super) fn poll<C, B: Bindings<C>>(
    bindings: &mut B,
    cells: &mut [u16],
    context: &mut C,
    mut op: OpPointer,
) -> OpPointer {
    let mut answers = Answer::Success as u32;
    loop {
        let answer = bindings.action(op.leaf::<C, B>(), context);
        *cell(cells, op.word().n3()) = answer as u16;
        if answer != Answer::Success {
            cold_path();
            answers |= answer as u32;
        }
        op = op.back(1);
        if op.opcode() != Opcode::Poll {
            break;
        }
    }
    match Answer::gathered(answers) {
        Answer::Success => op.next(),
        other => {
            cold_path();
            op.by_answer(other)
        }
    }
}
