//! Safe code cannot supply cells whose number changes after the check.

use ticktree::table::Cells;

struct Shrinking(Vec<u64>);

impl Cells for Shrinking {
    fn cells(&self) -> &[u64] {
        &self.0
    }

    fn cells_mut(&mut self) -> &mut [u64] {
        &mut []
    }
}

fn main() {}
