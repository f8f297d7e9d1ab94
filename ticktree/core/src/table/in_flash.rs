//! A table that is checked when the firmware is compiled.

use super::bindings::Needs;
use super::{Leaf, Leaves, Table, TableTree};

/// A table and its leaves, both in flash. The `table!` macro makes one.
#[derive(Debug)]
pub struct StaticTable<C: 'static, const LEAVES: usize, const CELLS: usize> {
    table: Table<'static>,
    leaves: &'static Leaves<C, LEAVES>,
    /// Each node's name, by [`NodeId`](crate::NodeId).
    pub node_names: &'static [&'static str],
}

impl<C, const LEAVES: usize, const CELLS: usize> StaticTable<C, LEAVES, CELLS> {
    /// Checks a table against its leaves and its number of cells.
    ///
    /// # Panics
    ///
    /// If they do not fit. In a `static` or a `const`, that is a compile error.
    pub const fn new(
        bytes: &'static [u8],
        leaves: &'static Leaves<C, LEAVES>,
        node_names: &'static [&'static str],
    ) -> Self {
        let Ok(table) = Table::from_bytes(bytes) else {
            panic!("the bytes are not a table")
        };
        assert!(table.cells() <= CELLS, "the table needs more cells");
        let mut needs = Needs::of(table);
        while let Some(need) = needs.next() {
            assert!(
                Leaf::any_is(&leaves.by_id, need),
                "the table calls something that its leaves lack"
            );
        }
        Self {
            table,
            leaves,
            node_names,
        }
    }

    /// The table.
    pub const fn table(&self) -> Table<'static> {
        self.table
    }

    /// A new, idle tree that runs the table.
    pub const fn start(&self) -> TableTree<'static, C, &'static Leaves<C, LEAVES>, [u64; CELLS]> {
        // SAFETY: `new` checked the cells and the leaf ids.
        unsafe { TableTree::new_unchecked(self.table, self.leaves, [0; CELLS]) }
    }
}
