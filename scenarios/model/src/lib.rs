//! The reference model of Ticktree, recorded traces and random trees.
