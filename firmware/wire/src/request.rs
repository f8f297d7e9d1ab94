//! What the host asks.

use serde::{Deserialize, Serialize};

use crate::{Key, LeafId, Value};

/// One request. A frame holds as many as fit, and a refused one cancels the rest of its frame.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request<'a> {
    /// Starts a conversation, whatever came before. Answered by `Hello`.
    Hello {
        /// A number that the host has not used before.
        nonce: u64,
    },
    /// Asks for one `Subject` for each subject in the image.
    List,
    /// Replaces a segment. `Piece`s then fill it.
    Begin {
        /// Which one.
        segment: Segment,
        /// Its whole length on the wire.
        bytes: u32,
    },
    /// The next bytes of the segment that was last begun.
    Piece(&'a [u8]),
    /// Builds a subject afresh, at time 0, with no scripts, tape or plan. Answered by `Selected`.
    Select {
        /// Which one.
        choice: Choice,
        /// How many stand-in leaves it has. Each succeeds until it is bound.
        leaves: u16,
        /// How many answer scripts they have between them.
        scripts: u16,
    },
    /// Asks for the subject's `Description` or else its `NodeName`s, its `LeafName`s, and every named `Value`.
    Describe,
    /// Makes a stand-in leaf answer from a script. Leaves that share one share its position.
    Bind {
        /// The leaf.
        leaf: LeafId,
        /// The number of a [`Segment::Script`].
        script: u16,
    },
    /// Chooses what later steps report. `Select` leaves it as it is.
    Observe(Observe),
    /// Takes one step. A tick, halt or reset is answered by its events and then `Stepped`.
    Step(#[serde(borrow)] Step<'a>),
    /// Asks for one `Entry` or `Value`.
    Get(#[serde(borrow)] Key<'a>),
    /// Runs the [`Segment::Plan`] and counts every tick. Answered by `Bin`s and then `Measured`.
    ///
    /// The tape is rewound before each round. The subject and the time carry on.
    Measure {
        /// How many times to run the plan.
        rounds: u32,
        /// Whether each tick, halt and reset of the first round also sends `Stepped`.
        each: bool,
    },
    /// Gives a case study a command. Answered by `Value`s and `Log`s, and then `Completed`.
    Command {
        /// Its name.
        name: &'a str,
        /// Its text argument.
        text: &'a str,
        /// Its numbers.
        numbers: [Option<i32>; 4],
    },
    /// Asks how many frames have passed. Answered by `Finished`.
    Finish,
}

/// Data that may be longer than a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Segment {
    /// A table. Ends the current subject.
    Table,
    /// One script of stand-in answers, an `Answer` a byte. It starts at its first and wraps round.
    /// A condition is true for `Success` alone. Sent after `Select`, like the next two.
    Script(u16),
    /// The benchmark leaves' answers in the order of their calls, an `Answer` a byte. Halts take
    /// none. Drops the plan.
    Tape,
    /// The [`Step`] messages that `Measure` runs.
    Plan,
}

/// A subject to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Choice {
    /// One that was built into the image, by its place in the list.
    Listed(u16),
    /// The table that was sent, with stand-in leaves.
    TableOnStandIns,
    /// The table that was sent, with benchmark leaves. It must name its leaves, as a table file does.
    TableOnTape,
    /// The table that was sent, on the leaves of the tree at this place in the list.
    Update(u16),
}

/// One thing done to the selected subject.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Step<'a> {
    /// Ticks a tree, or calls a function.
    Tick,
    /// Halts the tree.
    Halt,
    /// Resets the tree.
    Reset,
    /// Sets the time that the tree is given, in milliseconds.
    At(u32),
    /// Moves that time on.
    Advance(u32),
    /// Moves to this answer of the tape.
    Seek(u32),
    /// Writes a value.
    Set(#[serde(borrow)] Key<'a>, #[serde(borrow)] Value<&'a str>),
}

/// What a step reports besides `Stepped`. Calls, halts and script faults are always reported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Observe {
    /// An `Active` for each running node.
    pub active: bool,
    /// An `Entry` for each blackboard entry that has a value.
    pub entries: bool,
    /// A `Timing` before each call and halt, and one at the end: the profiling run.
    pub timing: bool,
    /// How many entries the tree has. Only its description knows that.
    pub entry_count: u16,
}
