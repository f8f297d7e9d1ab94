//! Spells a tree once for both of its forms.

macro_rules! both_forms {
    ($($tree:tt)*) => {
        ticktree::tree! {
            /// The `compiled` form.
            pub struct Compiled for tickbench_agent::leaves::Tape { $($tree)* }
        }
        ticktree::table! {
            /// The `table` form.
            pub static TABLE for tickbench_agent::leaves::Tape { $($tree)* }
        }
    };
}
