//! The interpreter trusts a table, so only `validate` makes one, and its words cannot change after.

use ticktree::table::{Table, Word};

fn change_after_the_check(words: &mut [Word]) -> usize {
    let table = Table::validate(words).unwrap();
    words[0] = Word::default();
    table.cells()
}

fn reach_inside(table: Table) {
    let _ = table.start();
    let _ = table.words()[0].0;
}

fn main() {}
