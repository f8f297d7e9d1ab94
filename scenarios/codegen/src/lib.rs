//! Prints a Ticktree jump graph as Rust.
