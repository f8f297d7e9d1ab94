//! The messages and frames between Tickbench and a board. `docs/wire-format.md` is the prose.
//!
//! The host sends one frame of [`Request`]s, then listens until [`Reply::Done`]. It never sends
//! while the board works, so a polled UART loses nothing. With the `std` feature, `Batch` packs
//! requests into frames and `Conversation` checks what comes back. Neither does any I/O.
#![cfg_attr(not(feature = "std"), no_std)]

#[cfg(feature = "std")]
mod batch;
#[cfg(feature = "std")]
mod conversation;
pub mod frame;
mod refusal;
mod reply;
mod request;
mod value;

#[cfg(feature = "std")]
pub use batch::{Batch, TooLong};
#[cfg(feature = "std")]
pub use conversation::{Conversation, LinkError};
pub use refusal::Refusal;
pub use reply::{
    BuildId, Count, Counter, Hello, LeafSource, Measured, Reply, Selected, SubjectInfo,
    SubjectKind, Timing,
};
pub use request::{Choice, Observe, Request, Segment, Step};
pub use ticktree::script::Incident;
pub use ticktree::{Answer, LeafId, NodeId, Status};
pub use value::{Key, Value};

/// Changes whenever a message does. Both ends must have the same.
pub const PROTOCOL: u16 = 3;

/// The symbol of the eight bytes in an image that the harness stamps with its [`BuildId`].
pub const BUILD_ID_SYMBOL: &str = "TICKBENCH_BUILD_ID";

/// The start of every benchmark leaf's symbol on a chip, by which flash sizes leave them out.
pub const LEAF_SYMBOL_PREFIX: &str = "tickbench_leaf.";
