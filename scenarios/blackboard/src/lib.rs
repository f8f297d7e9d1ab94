//! Resolves, types and compiles the entries and scripts of a tree.
