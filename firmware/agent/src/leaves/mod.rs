//! Benchmark leaves: never inlined, of known cost, and with answers that no compiler can foresee.
//!
//! Each call takes the next answer from a [`Tape`], so one set of leaves serves every history.
//! On a Cortex-M a call is five instructions (9 cycles on an M0+) and a halt is four (7 cycles).
//!
//! ```
//! use tickbench_agent::leaves::{Answer, Tape, TapeCell};
//! use tickbench_agent::leaves;
//!
//! leaves! {
//!     action 0 drive;
//!     halt 0 brake;
//!     condition 1 is_clear;
//! }
//!
//! let mut tape = Tape::new(&[TapeCell::SUCCESS, TapeCell::new(Answer::Running)]);
//! assert!(is_clear(&mut tape));
//! assert_eq!(drive(&mut tape), Answer::Running);
//! brake(&mut tape);
//! assert_eq!((tape.calls(), tape.halts()), (2, 1));
//! ```
//!
//! On a chip a leaf has no cycle to spare for checking its place on the tape. So only the agent can
//! make a tape there, or move one:
//!
//! ```compile_fail,E0624
//! tickbench_agent::leaves::Tape::new(&[]).seek(1_000_000);
//! ```

#[cfg(target_os = "none")]
mod chip;
#[cfg(not(target_os = "none"))]
mod host;
mod ports;

#[cfg(target_os = "none")]
pub use chip::Tape;
#[cfg(not(target_os = "none"))]
pub use host::{LeafEvent, Tape};
pub use ports::{Opaque, PortArgument};
pub use ticktree::Answer;

/// One answer, as an action and as a condition give it, so that neither has to convert it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct TapeCell {
    /// An [`Answer`], which a leaf widens as it loads it.
    answer: u8,
    truth: bool,
}

impl TapeCell {
    /// Success, or true.
    pub const SUCCESS: Self = Self::new(Answer::Success);

    /// A cell with this answer. A condition is true for `Success` alone.
    pub const fn new(answer: Answer) -> Self {
        let truth = matches!(answer, Answer::Success);
        let answer = answer as u8;
        Self { answer, truth }
    }

    /// The cell as it lies in memory.
    pub const fn to_bytes(self) -> [u8; 2] {
        [self.answer, self.truth as u8]
    }
}

/// Defines public leaves, each a function of its own, from lines of `KIND ID NAME;`.
///
/// The kind is `action`, `condition` or `halt`. The id names the leaf in the host's event log.
#[macro_export]
macro_rules! leaves {
    ($($kind:ident $id:literal $name:ident;)*) => {
        $($crate::leaf!($kind $id $name);)*
    };
}
