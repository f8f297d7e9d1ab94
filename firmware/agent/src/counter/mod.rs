//! Counts what one call costs, in time and in stack.

#[cfg(target_os = "none")]
mod chip;
#[cfg(not(target_os = "none"))]
mod host;
#[cfg(target_os = "none")]
mod stack;

use core::marker::PhantomData;

use tickbench_leaves::Tape;

#[cfg(not(target_os = "none"))]
pub use host::{Meter, PaintedStack, Stopwatch, undisturbed};
#[cfg(target_os = "none")]
pub use {
    chip::{Meter, Stopwatch, undisturbed},
    stack::PaintedStack,
};

/// What the firmware knows of the core's clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Clock {
    /// The rate of the core and of SysTick.
    pub hz: Option<u32>,
    /// Under QEMU's `-icount`, the time that every instruction takes. Counts are then instructions.
    pub instruction_ns: Option<u32>,
}

type Erased = unsafe extern "C" fn(*mut (), *mut (), u32);

/// A function with its arguments, ready to be counted.
pub struct Call<'a> {
    function: Erased,
    first: *mut (),
    second: *mut (),
    third: u32,
    borrows: PhantomData<&'a mut ()>,
}

impl<'a> Call<'a> {
    /// `R` is dropped, so it has to be returned in a register.
    pub fn new<A, B, R>(
        function: extern "C" fn(&mut A, &mut B, u32) -> R,
        first: &'a mut A,
        second: &'a mut B,
        third: u32,
    ) -> Self {
        const { assert!(size_of::<R>() <= size_of::<u32>()) };
        Self {
            // SAFETY: in the C ABI a reference is passed as a pointer is, and a caller may ignore
            // a result in a register.
            function: unsafe {
                core::mem::transmute::<extern "C" fn(&mut A, &mut B, u32) -> R, Erased>(function)
            },
            first: (&raw mut *first).cast(),
            second: (&raw mut *second).cast(),
            third,
            borrows: PhantomData,
        }
    }

    /// A call of a function that takes nothing.
    pub fn bare(function: extern "C" fn()) -> Self {
        Self {
            // SAFETY: in the C ABI a callee may ignore arguments in registers.
            function: unsafe { core::mem::transmute::<extern "C" fn(), Erased>(function) },
            first: core::ptr::null_mut(),
            second: core::ptr::null_mut(),
            third: 0,
            borrows: PhantomData,
        }
    }

    /// A call of a benchmark leaf.
    pub fn leaf<R>(leaf: fn(&mut Tape) -> R, tape: &'a mut Tape) -> Self {
        #[cfg(target_os = "none")]
        // SAFETY: on a chip these leaves are assembly, and keep to the C ABI as well.
        let (function, second) = (
            unsafe { core::mem::transmute::<fn(&mut Tape) -> R, Erased>(leaf) },
            core::ptr::null_mut(),
        );
        #[cfg(not(target_os = "none"))]
        let (function, second) = {
            unsafe extern "C" fn call<R>(tape: *mut (), leaf: *mut (), _: u32) {
                // SAFETY: these are the leaf and the tape that were given above.
                unsafe {
                    core::mem::transmute::<*mut (), fn(&mut Tape) -> R>(leaf)(&mut *tape.cast())
                };
            }
            (call::<R> as Erased, leaf as *mut ())
        };
        Self {
            function,
            first: (&raw mut *tape).cast(),
            second,
            third: 0,
            borrows: PhantomData,
        }
    }

    pub fn address(&self) -> u32 {
        address_on_chip(self.function as *const ())
    }

    /// Makes the call without counting it.
    pub fn run(self) {
        // SAFETY: the constructors match the arguments to the function, and borrow them for 'a.
        unsafe { (self.function)(self.first, self.second, self.third) }
    }
}

/// A function's address without its Thumb bit, or 0 on a host.
pub fn address_on_chip(function: *const ()) -> u32 {
    if cfg!(target_os = "none") {
        function.addr() as u32 & !1
    } else {
        0
    }
}
