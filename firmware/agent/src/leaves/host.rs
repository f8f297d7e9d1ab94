//! The leaves in portable Rust. They also log who was called, so that tests can compare trees.

use crate::leaves::{Answer, TapeCell};

/// How many events a tape remembers.
const LOG_LENGTH: usize = 256;

/// A call or a halt of the leaf with this id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeafEvent {
    /// An action or a condition was called.
    Called(u16),
    /// An action was halted.
    Halted(u16),
}

/// The context of the benchmark leaves: a place among their answers.
#[derive(Clone, Debug)]
pub struct Tape {
    cells: Vec<TapeCell>,
    calls: usize,
    halts: usize,
    log: [LeafEvent; LOG_LENGTH],
}

impl Tape {
    /// A tape at the first of these answers. Past the last, every leaf succeeds.
    pub fn new(cells: &[TapeCell]) -> Self {
        Self {
            cells: cells.to_vec(),
            calls: 0,
            halts: 0,
            log: [LeafEvent::Called(0); LOG_LENGTH],
        }
    }

    /// Goes back to the first answer, and forgets the calls and halts.
    #[inline]
    pub fn rewind(&mut self) {
        (self.calls, self.halts) = (0, 0);
    }

    /// Moves to this answer, as if so many had been taken.
    pub(crate) fn seek(&mut self, answer: usize) {
        self.calls = answer;
    }

    /// How many answers have been taken.
    pub fn calls(&self) -> usize {
        self.calls
    }

    /// How many halts there have been.
    pub fn halts(&self) -> usize {
        self.halts
    }

    /// The last 256 calls and halts, oldest first.
    pub fn events(&self) -> impl Iterator<Item = LeafEvent> {
        let end = self.calls + self.halts;
        (end.saturating_sub(LOG_LENGTH)..end).map(|index| self.log[index % LOG_LENGTH])
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn action(&mut self, id: u16) -> Answer {
        match self.take(id).answer {
            byte if byte == Answer::Success as u8 => Answer::Success,
            byte if byte == Answer::Failure as u8 => Answer::Failure,
            _ => Answer::Running,
        }
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn condition(&mut self, id: u16) -> bool {
        self.take(id).truth
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn halt(&mut self, id: u16) {
        self.record(LeafEvent::Halted(id));
        self.halts += 1;
    }

    #[inline(always)]
    fn take(&mut self, id: u16) -> &TapeCell {
        self.record(LeafEvent::Called(id));
        self.calls += 1;
        self.cells.get(self.calls - 1).unwrap_or(&TapeCell::SUCCESS)
    }

    #[inline(always)]
    fn record(&mut self, event: LeafEvent) {
        self.log[(self.calls + self.halts) % LOG_LENGTH] = event;
    }
}

#[doc(hidden)]
#[macro_export]
macro_rules! leaf {
    (action $id:literal $name:ident) => {
        $crate::leaf!(@define action $id $name -> $crate::leaves::Answer);
    };
    (condition $id:literal $name:ident) => {
        $crate::leaf!(@define condition $id $name -> bool);
    };
    (halt $id:literal $name:ident) => {
        $crate::leaf!(@define halt $id $name -> ());
    };
    (@define $kind:ident $id:literal $name:ident -> $answer:ty) => {
        /// A benchmark leaf.
        #[inline(never)]
        pub fn $name(tape: &mut $crate::leaves::Tape) -> $answer {
            tape.$kind($id)
        }
    };
}
