//! The start-up code of the firmware images that Tickbench builds.
//!
//! An image is a list of subjects in [`main!`]. The harness supplies the board: a `memory.x`, and
//! a file of Rust that the variable `TICKBENCH_BOARD_FILE` names.
#![cfg_attr(target_os = "none", no_std)]

#[cfg(target_os = "none")]
pub mod board;
#[cfg(target_os = "none")]
pub mod fixtures;
#[cfg(target_os = "none")]
mod links;
#[cfg(target_os = "none")]
mod registers;

#[doc(hidden)]
pub use tickbench_agent as agent;

/// Defines a `main` that serves these lists of subjects, and a panic handler that tells the host.
///
/// With `tables;` first, the image also runs tables that are sent to it.
#[macro_export]
macro_rules! main {
    (tables; $($subjects:expr),* $(,)?) => {
        $crate::main!(@define |agent| agent.with_tables(), $($subjects),*);
    };
    (@define $configure:expr, $($subjects:expr),*) => {
        const TICKBENCH_SUBJECTS: &[&[&dyn $crate::agent::Subject]] = &[$($subjects),*];

        #[cfg(not(target_os = "none"))]
        fn main() -> ::std::io::Result<()> {
            $crate::agent::host::serve_stdio(|| TICKBENCH_SUBJECTS)
        }

        #[cfg(target_os = "none")]
        mod tickbench_board {
            use $crate::board::*;

            include!(env!("TICKBENCH_BOARD_FILE", "this image is built by `tickbench hil`"));

            /// cortex-m-rt calls it once RAM is ready.
            #[unsafe(no_mangle)]
            extern "C" fn main() -> ! {
                // SAFETY: this runs once, and the harness wrote the board for this very chip.
                unsafe { BOARD.serve($configure, super::TICKBENCH_SUBJECTS) }
            }

            #[panic_handler]
            fn panic(info: &::core::panic::PanicInfo<'_>) -> ! {
                $crate::agent::report_panic(info)
            }
        }
    };
    ($($subjects:expr),* $(,)?) => {
        $crate::main!(@define |agent| agent, $($subjects),*);
    };
}

/// The bundled benchmarks.
#[cfg(feature = "benchmarks")]
pub use tickbench_suite::benchmarks::{BASELINES, SUBJECTS as BENCHMARKS};
/// The bundled case studies.
#[cfg(feature = "studies")]
pub use tickbench_suite::studies::SUBJECTS as STUDIES;
