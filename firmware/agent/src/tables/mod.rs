//! Runs tables that arrive over the link, so that a new tree needs no new image.
//!
//! The host sends a table in pieces, and then selects it. Only then is it validated, and joined with
//! leaves: stand-ins, which report each call, or benchmark leaves, whose ticks are counted. For the
//! latter it is the file that `tickbench table` writes, and goes through the loader that firmware uses.
//!
//! All that a tick runs is generic or inline, so it takes the image's optimisation level.

mod bindings;
mod upload;

use tickbench_wire::{Choice, Refusal};
use ticktree::table::interface::Interface;
use ticktree::table::{Link, LoadedTree, Table, TableTree};

use crate::data::{NO_TAPE, tape_over};
use crate::subject::BuiltTree;
use crate::{StandIns, SubjectSession};
use bindings::{StandInLeaves, TapeFirmware};

pub use upload::TableUpload;

/// The least RAM that a table from a file takes on a chip: a pointer to it, its cells, and a link for
/// each leaf and control node.
pub fn table_ram_bytes(table: Table<'_>) -> usize {
    /// A cell, a link, and the pointer with its padding are all of one size.
    const UNIT_BYTES: usize = 8;
    #[cfg(target_os = "none")]
    let _: [(); 3 * UNIT_BYTES] =
        [(); size_of::<LoadedTree<(), (), [u64; 1], [Link<(), ()>; 1]>>()];
    UNIT_BYTES * (1 + table.cells() + link_count(table))
}

fn link_count(table: Table<'_>) -> usize {
    Interface::of(table).node_counts().iter().sum()
}

/// Validates the table that was sent, joins it with the leaves of this choice, and serves it.
#[inline]
pub fn serve(
    bytes: &[u8],
    choice: Choice,
    mut session: SubjectSession<'_, '_>,
) -> Result<(), Refusal> {
    let table = Table::from_bytes(bytes).map_err(|_| Refusal::BadTable)?;
    let cells = session.arena.slice(table.cells(), 0)?;
    if choice == Choice::TableOnStandIns {
        let tree =
            &mut TableTree::new(table, StandInLeaves, cells).map_err(|_| Refusal::BadTable)?;
        return session.serve(&mut BuiltTree::of_table(tree, StandIns, table));
    }
    let links = session.arena.slice(link_count(table), Link::EMPTY)?;
    let tree = &mut LoadedTree::<_, TapeFirmware, _, _>::bind(table, cells, links)
        .map_err(|_| Refusal::BadTable)?;
    session.serve(&mut BuiltTree::of_table(tree, tape_over(NO_TAPE), table))
}
