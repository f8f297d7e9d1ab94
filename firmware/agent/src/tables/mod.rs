//! Runs tables that arrive over the link, so that a new tree needs no new image.
//!
//! The host sends a table in pieces, perhaps with its scripts, and then selects
//! it. Only then is it validated, and joined with leaves: stand-ins, which report each call, or
//! benchmark leaves, whose ticks are counted.
//!
//! All that a tick runs is generic or inline, so it takes the image's optimisation level.

mod bindings;

mod upload;

use crate::leaves::Tape;
use tickbench_wire::{Choice, Refusal, Status};
use ticktree::table::{Bindings, Leaf, Leaves, Table, TableTree};

use crate::data::{NO_TAPE, tape_over};
use crate::subject::BuiltTree;
use crate::{Context, StandIns, SubjectSession};
use bindings::{StandInLeaves, TableBindings};

pub use upload::TableUpload;

crate::leaves! {
    condition 0 tape_condition;
    action 1 tape_action;
    halt 1 tape_halt;
}

/// What a table on the tape calls: leaf 0 for every condition, and leaf 1 for every action. A table
/// calls its leaves through pointers, so one function of each kind costs what many would.
static LEAVES: Leaves<Tape, 2> = Leaves::new([
    Leaf::condition(tape_condition),
    Leaf::haltable(tape_action, tape_halt),
]);

/// State of up to this many cells lies in the tree itself, as that of a table in flash does. The
/// fields behind it are then still within one load of a Cortex-M0, so the two cost the same. More
/// state lies behind a pointer, which moves a tick by a few cycles.
const INLINE_CELLS: usize = 56;

/// The RAM that a table with the benchmark leaves is reported to take on a chip, when it is sent.
///
/// `blackboard_words` is `None` for a table that has no script program.
pub fn table_ram_bytes(cells: usize, blackboard_words: Option<usize>) -> usize {
    let cell_bytes = cells * size_of::<u16>();
    if blackboard_words.is_none() && cells <= INLINE_CELLS {
        return (cell_bytes + PLAIN_TREE_BYTES).next_multiple_of(size_of::<u32>());
    }
    let blackboard = blackboard_words.unwrap_or(0) * size_of::<u32>();
    FULL_TREE_BYTES + cell_bytes + blackboard
}

/// The two kinds of `TableTree` on a chip, without their cells.
const PLAIN_TREE_BYTES: usize = 8;
const FULL_TREE_BYTES: usize = 60;

#[cfg(target_os = "none")]
const _: () = {
    type TapeLeaves = &'static Leaves<Tape, 2>;
    let _: [(); PLAIN_TREE_BYTES] = [(); size_of::<TableTree<Tape, TapeLeaves, [u16; 0]>>()];
    let _: [(); FULL_TREE_BYTES] =
        [(); size_of::<TableTree<Tape, TableBindings<TapeLeaves>, &mut [u16]>>()];
};

/// Validates the table that was sent, joins it with the leaves of this choice, and serves it.
#[inline]
pub fn serve(
    upload: &mut TableUpload<'_>,
    choice: Choice,
    session: SubjectSession<'_, '_>,
) -> Result<(), Refusal> {
    const { assert!(cfg!(target_endian = "little")) };
    let [table, program] = upload.parts()?;
    let words = bytemuck::try_cast_slice(table).map_err(|_| Refusal::BadTable)?;
    let table = Table::validate(words).map_err(|_| Refusal::BadTable)?;
    if choice == Choice::TableOnStandIns {
        serve_full(table, program, StandInLeaves, StandIns, session)
    } else if program.is_empty() && table.cells() <= INLINE_CELLS {
        serve_plain(table, session)
    } else {
        serve_full(table, program, &LEAVES, tape_over(NO_TAPE), session)
    }
}

/// Runs a table with the very code that runs one in flash.
#[inline]
fn serve_plain(table: Table<'_>, session: SubjectSession<'_, '_>) -> Result<(), Refusal> {
    let tree = TableTree::<Tape, _, _>::new(table, &LEAVES, [0; INLINE_CELLS]);
    let tree = &mut tree.map_err(|_| Refusal::BadTable)?;
    let unused = (INLINE_CELLS - table.cells()) * size_of::<u16>();
    let ram_bytes = (size_of_val(tree) - unused).next_multiple_of(align_of_val(tree));
    session.serve(&mut BuiltTree {
        tree,
        context: tape_over(NO_TAPE),
        status: Status::Idle,
        node_names: &[],
        ram_bytes: ram_bytes as u32,
        table_bytes: size_of_val(table.words()) as u32,
        entries: None,
    })
}

fn serve_full<C: Context, L: Bindings<C>>(
    table: Table<'_>,
    program: &[u8],
    leaves: L,
    context: C,
    mut session: SubjectSession<'_, '_>,
) -> Result<(), Refusal> {
    let cells = session.arena.slice(table.cells(), 0)?;
    let bindings = TableBindings::new(leaves, program, &mut session.arena)?;
    let state_bytes = size_of_val(cells) + bindings.state_bytes();
    let tree = &mut TableTree::new(table, bindings, cells).map_err(|_| Refusal::BadTable)?;
    session.serve(&mut BuiltTree {
        ram_bytes: (size_of_val(tree) + state_bytes) as u32,
        tree,
        context,
        status: Status::Idle,
        node_names: &[],
        table_bytes: (size_of_val(table.words()) + program.len()) as u32,
        entries: None,
    })
}
