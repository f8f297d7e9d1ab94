//! Property tests that compare both forms of a tree with the reference model. See `tests`.
