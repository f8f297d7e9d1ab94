//! What the board answers.

use core::fmt;

use serde::{Deserialize, Serialize};

use crate::{Answer, Incident, LeafId, NodeId, Refusal, Status, Value};

/// A length of time, in the unit of the board's [`Counter`].
pub type Count = u32;

/// One message from the board. `S` is `&str` on the board and `String` on the host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply<S> {
    /// The answer to the handshake.
    Hello(Hello),
    /// Every request of the frame has been served. The host may send the next.
    Done,
    /// The firmware has started and has had no handshake.
    Booted,
    /// The firmware has panicked, and cannot go on until it is reset. No `Done` follows.
    Panicked {
        /// The start of the message.
        message: S,
        /// The end of the source file's path.
        file: S,
        /// The line.
        line: u32,
    },
    /// A request was refused.
    Refused(Refusal),
    /// One of the image's subjects.
    Subject(SubjectInfo<S>),
    /// The subject is ready.
    Selected(Selected),
    /// The id of the subject's description, which is in the image's file.
    Description(u64),
    /// The name of the next leaf, counting from 0.
    LeafName(S),
    /// The name of the next node, counting from 0, of a tree that has no description.
    NodeName(S),
    /// A leaf was called.
    Called {
        /// The leaf.
        leaf: LeafId,
        /// Its answer.
        answer: Answer,
    },
    /// An action was halted.
    Halted(LeafId),
    /// In a profiling run, the cost of the call or halt that comes next, or of the step's end.
    Timing(Timing),
    /// A node is running after the step.
    Active(NodeId),
    /// A blackboard entry.
    Entry {
        /// Its index in the tree's program.
        index: u16,
        /// Its value.
        value: Value<S>,
    },
    /// The first fault of a script during the step. Each entry with a value comes before it.
    ScriptFault(Incident),
    /// A tick, halt or reset has ended.
    Stepped {
        /// The tree's status.
        status: Status,
        /// What a tick cost. `None` for halts, resets and ticks whose leaves report their calls.
        count: Option<Count>,
    },
    /// So many ticks cost exactly so much. A count may come in several bins: add them up.
    Bin {
        /// The cost.
        count: Count,
        /// How many ticks.
        ticks: u32,
    },
    /// A measurement has ended.
    Measured(Measured),
    /// A named value of a context or a case study.
    Value {
        /// Its name.
        name: S,
        /// Its value.
        value: Value<S>,
    },
    /// Something that a case study saw happen, or why an update is refused.
    Log(S),
    /// A named value that this board cannot give.
    Unavailable {
        /// Its name.
        name: S,
        /// Why not.
        reason: S,
    },
    /// A command has ended: well, or with the study's reason for turning it down.
    Completed(Result<(), S>),
    /// The frame counts of this conversation.
    Finished {
        /// Frames that the board has taken, with the one that asked.
        received: u32,
        /// Frames that it sent before this one.
        sent: u32,
    },
}

/// Names one image: the start of a hash of what is flashed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BuildId(pub [u8; 8]);

impl fmt::Display for BuildId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

/// Who answers. The first two fields keep their place in every protocol version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hello {
    /// The board's [`PROTOCOL`](crate::PROTOCOL).
    pub protocol: u16,
    /// The host's nonce.
    pub nonce: u64,
    /// The image that is running. All zeros on the host.
    pub build_id: BuildId,
    /// What counts ticks. `None` if no counter advances.
    pub counter: Option<Counter>,
    /// The core's clock, if the firmware knows it.
    pub clock_hz: Option<u32>,
    /// Room for a table, its state, answer scripts, a tape and a plan.
    pub memory_bytes: u32,
    /// The free stack, all of which a measurement paints. 0 on the host.
    pub stack_bytes: u32,
    /// Whether the image runs tables that are sent to it.
    pub tables: bool,
}

/// What counts the cost of a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Counter {
    /// Cycles, from DWT CYCCNT.
    Dwt,
    /// Cycles, from SysTick.
    SysTick,
    /// Instructions, from SysTick under QEMU's `-icount`.
    Instructions,
    /// Nanoseconds, from the host's clock.
    HostClock,
}

/// Something in an image that can be run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SubjectInfo<S> {
    /// The name of the tree, chart, function or study.
    pub name: S,
    /// What runs it. For a tree: `if-else`, `compiled` or `table`.
    pub engine: S,
    /// What it is.
    pub kind: SubjectKind,
    /// Which leaves it calls.
    pub leaves: LeafSource,
}

/// The sorts of subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SubjectKind {
    /// A tree, or its if-else.
    Tree,
    /// A function, which each tick calls.
    Function,
    /// A case study, which takes commands.
    Study,
}

/// The sorts of leaf.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LeafSource {
    /// Benchmark leaves, which answer from the tape. For counting.
    Tape,
    /// Stand-ins, which answer from scripts and report their calls. For behaviour.
    StandIns,
    /// The firmware's own. For counting.
    Own,
    /// The firmware's own, wrapped so that they report their calls. For behaviour.
    OwnTraced,
}

/// The size and place of the selected subject.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Selected {
    /// Every byte that it keeps between ticks, without its context and its table.
    pub ram_bytes: u32,
    /// The size of its table, if it is a table.
    pub table_bytes: u32,
    /// The address of the function that is counted. 0 on the host.
    pub tick_address: u32,
    /// The address of the function that halts it, or 0.
    pub halt_address: u32,
}

/// Where time went in a profiling run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timing {
    /// In the engine, since the step began or the last leaf returned.
    pub engine: Count,
    /// In the leaf. For a stand-in, what a benchmark leaf costs. 0 at the step's end.
    pub leaf: Count,
}

/// The totals of a measurement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Measured {
    /// The cost of the first tick, which is in no bin.
    pub first: Count,
    /// How many ticks there were, with the first.
    pub ticks: u32,
    /// How many answers benchmark leaves took from the tape.
    pub calls: u32,
    /// How many halts benchmark leaves had.
    pub halts: u32,
    /// The most painted stack that a tick, halt or reset overwrote. `None` on the host.
    pub stack_bytes: Option<u32>,
}
