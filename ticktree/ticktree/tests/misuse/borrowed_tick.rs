//! The rest of a tick must run on the bindings that its tree was checked with.

use ticktree::table::{Bindings, Cells};

fn run_on_other_bindings(other: &mut impl Bindings<()>) {
    other.run_rest(anything());
}

fn anything<T>() -> T {
    unimplemented!()
}

/// Nor can safe code supply cells whose number changes after the check.
struct Shrinking(Vec<u16>);

impl Cells for Shrinking {
    fn cells(&self) -> &[u16] {
        &self.0
    }

    fn cells_mut(&mut self) -> &mut [u16] {
        &mut []
    }
}

fn main() {}
