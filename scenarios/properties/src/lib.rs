//! Property tests that hold both forms of a tree to the reference model. The library is empty.
//!
//! A table can be made while a test runs, but the compiled form needs the Rust compiler. So `build.rs`
//! grows a batch of random trees from a seed and prints them as Rust, and the tests grow the same
//! trees again for the model.
