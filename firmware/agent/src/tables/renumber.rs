//! Lets a table with any number of leaves run on two.
//!
//! A table calls its leaves through pointers, so one function of each kind costs what many would.

use crate::leaves::Tape;
use tickbench_wire::Refusal;
use ticktree::LeafId;
use ticktree::table::{Leaf, Leaves, Table, Word};

use crate::SubjectSession;

crate::leaves! {
    action 0 tape_action;
    halt 0 tape_halt;
    condition 1 tape_condition;
}

pub static LEAVES: Leaves<Tape, 2> = Leaves::new([
    Leaf::haltable(tape_action, tape_halt),
    Leaf::condition(tape_condition),
]);

/// Points a table's calls at [`LEAVES`] while `serve` runs.
pub fn with_shared_leaves<'s, 'a>(
    words: &mut [Word],
    mut session: SubjectSession<'s, 'a>,
    serve: impl FnOnce(&[Word], SubjectSession<'s, 'a>) -> Result<(), Refusal>,
) -> Result<(), Refusal> {
    let ops = Table::validate(words)
        .map_err(|_| Refusal::BadTable)?
        .op_range();
    let originals = session.arena.slice(ops.len(), 0)?;
    for (word, original) in words[ops.clone()].iter_mut().zip(&mut *originals) {
        *original = word.a();
        word.set_leaf(LeafId(word.is_condition().into()));
    }
    let served = serve(words, session);
    for (word, original) in words[ops].iter_mut().zip(originals) {
        word.set_leaf(LeafId(*original));
    }
    served
}
