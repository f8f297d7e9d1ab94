//! The leaves in Thumb assembly: rustc would add a frame pointer, and seven cycles with it.

use crate::leaves::TapeCell;

/// The context of the benchmark leaves: a place among their answers.
#[derive(Debug)]
#[repr(C)]
pub struct Tape {
    /// The cell before the next, since a leaf advances first. Leaves expect it at offset 0.
    cursor: *const TapeCell,
    /// Leaves expect it at offset 4.
    halts: u32,
    start: *const TapeCell,
}

impl Tape {
    /// A tape at the first of these answers.
    ///
    /// # Safety
    /// Leaves check nothing. While they are called, the cells must stay in place and must not
    /// run out.
    pub(crate) unsafe fn over(cells: &[TapeCell]) -> Self {
        let start = cells.as_ptr().wrapping_sub(1);
        Self {
            cursor: start,
            halts: 0,
            start,
        }
    }

    /// Moves to this answer, as if so many had been taken.
    ///
    /// The next leaf reads there unchecked, so this is only for the agent, which knows how many
    /// answers the tape holds and refuses to go past them.
    pub(crate) fn seek(&mut self, answer: usize) {
        self.cursor = self.start.wrapping_add(answer);
    }

    /// How many answers have been taken.
    pub fn calls(&self) -> usize {
        self.cursor.addr().wrapping_sub(self.start.addr()) / size_of::<TapeCell>()
    }

    /// How many halts there have been.
    pub fn halts(&self) -> usize {
        self.halts as usize
    }
}

#[doc(hidden)]
#[macro_export]
macro_rules! leaf {
    (action $id:literal $name:ident) => {
        $crate::leaf!(@define $name -> $crate::leaves::Answer,
            "ldr r1, [r0]; adds r1, 2; str r1, [r0]; ldrb r0, [r1]");
    };
    (condition $id:literal $name:ident) => {
        $crate::leaf!(@define $name -> bool,
            "ldr r1, [r0]; adds r1, 2; str r1, [r0]; ldrb r0, [r1, 1]");
    };
    (halt $id:literal $name:ident) => {
        $crate::leaf!(@define $name -> (), "ldr r1, [r0, 4]; adds r1, 1; str r1, [r0, 4]");
    };
    (@symbol $name:ident) => {
        concat!("tickbench_leaf.", env!("CARGO_CRATE_NAME"), ".", line!(), ".", stringify!($name))
    };
    (@define $name:ident -> $answer:ty, $body:literal) => {
        ::core::arch::global_asm!(
            concat!(".pushsection .text.", $crate::leaf!(@symbol $name), ",\"ax\",%progbits"),
            concat!(".global ", $crate::leaf!(@symbol $name)),
            concat!(".type ", $crate::leaf!(@symbol $name), ",%function"),
            ".p2align 2",
            ".thumb_func",
            concat!($crate::leaf!(@symbol $name), ":"),
            $body,
            "bx lr",
            concat!(".size ", $crate::leaf!(@symbol $name), ", . - ", $crate::leaf!(@symbol $name)),
            ".popsection",
        );
        // A naked function must have the C ABI, and a table of Rust function pointers would then
        // need a wrapper round it. For one pointer in and one byte out the two ABIs are the same.
        // The reads are in bounds by the contract of `Tape::over`: the agent loads as many answers as
        // a rehearsal of the same tree took. Nothing stops a tree that calls far more leaves later.
        unsafe extern "Rust" {
            /// A benchmark leaf.
            #[link_name = $crate::leaf!(@symbol $name)]
            pub safe fn $name(tape: &mut $crate::leaves::Tape) -> $answer;
        }
    };
}
