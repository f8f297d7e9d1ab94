//! The benchmark trees, each beside a hand-written if-else that makes the same calls and halts.
//!
//! Every module has the three forms of one tree: `ByHand`, `Compiled` and `TABLE`. Its `resume`
//! module has those of the twin, which is built from nodes that go on where they stopped.

#[macro_use]
mod forms;

pub mod deep;
mod eight;
pub mod flat;
mod if_else;
pub mod leaves;
pub mod mixed;
pub mod parallel;
pub mod ports;
pub mod selector;
pub mod vacuum;

pub use if_else::{HandWritten, IfElse, Untimed};

/// Calls a macro with each tree's name and module.
#[macro_export]
macro_rules! with_each_tree {
    ($then:ident) => {
        $then! {
            "flat" flat,
            "deep" deep,
            "parallel" parallel,
            "selector" selector,
            "mixed" mixed,
            "flat-resume" flat::resume,
            "deep-resume" deep::resume,
            "parallel-resume" parallel::resume,
            "selector-resume" selector::resume,
            "mixed-resume" mixed::resume
        }
    };
}

macro_rules! subjects {
    ($($name:literal $($module:ident)::+),*) => {
        /// Every form of each small tree, for an image.
        // SAFETY: each makes the calls of its XML file, as a test shows, and the host runs that first.
        pub const SUBJECTS: &[&dyn tickbench_agent::Subject] = unsafe { &[$(
            &tickbench_agent::tree_on_tape($name, "if-else", IfElse::<$($module)::+::ByHand>::default),
            &tickbench_agent::tree_on_tape($name, "compiled", $($module)::+::Compiled::new),
            &tickbench_agent::tree_on_tape($name, "table", || $($module)::+::TABLE.start())
                .table_bytes($($module)::+::TABLE.table().bytes().len()),
        )*] };
    };
}

with_each_tree!(subjects);

/// The if-else of each tree whose other forms are made from its file.
// SAFETY: as for `SUBJECTS`.
pub const BASELINES: &[&dyn tickbench_agent::Subject] = unsafe {
    use tickbench_agent::{Plain, tree_on_tape};
    &[
        &tree_on_tape("ports", "if-else", IfElse::<ports::ByHand>::default).with_entries(0),
        &tree_on_tape("vacuum", "if-else", Plain::<vacuum::ByHand>::default).with_entries(0),
    ]
};
