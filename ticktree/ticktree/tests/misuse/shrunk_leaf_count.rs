//! A subtype can have bindings of its own. If a tree could be coerced to it, the tree would run
//! with a `LEAF_COUNT` that its table was never checked against.

use ticktree::table::TableTree;

struct Bound<T>(T);

type Wide = Bound<for<'a> fn(&'a ())>;
type Narrow = Bound<fn(&'static ())>;

fn swap_bindings(tree: TableTree<(), Wide, [u64; 1]>) -> TableTree<(), Narrow, [u64; 1]> {
    tree
}

fn swap_cells(tree: TableTree<(), (), Wide>) -> TableTree<(), (), Narrow> {
    tree
}

fn main() {}
