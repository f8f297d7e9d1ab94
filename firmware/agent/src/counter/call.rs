//! A call with its types erased, so that one piece of assembly can count any.

use core::hint::black_box;
use core::marker::PhantomData;
use core::mem::{MaybeUninit, needs_drop, transmute};
use core::ptr;

use crate::leaves::Tape;
use tickbench_wire::Status;

/// In the C ABI a reference is passed as a pointer is, a callee may ignore arguments in registers,
/// and a caller may ignore the result register. So every function below can be called as this.
pub(super) type Erased = unsafe extern "C" fn(*mut (), *mut (), u32) -> MaybeUninit<Status>;

/// A function with its arguments, ready to be counted.
pub struct ErasedCall<'a> {
    pub(super) function: Erased,
    pub(super) first: *mut (),
    pub(super) second: *mut (),
    pub(super) third: u32,
    /// Where the result goes, if the function has one.
    status: Option<&'a mut Status>,
    borrows: PhantomData<&'a mut ()>,
}

impl<'a> ErasedCall<'a> {
    /// A tick, whose answer goes to `status`.
    pub fn tick<T, C>(
        function: extern "C" fn(&mut T, &mut C, u32) -> Status,
        arguments: (&'a mut T, &'a mut C, u32),
        status: &'a mut Status,
    ) -> Self {
        Self {
            status: Some(status),
            // SAFETY: the arguments are the function's, and it returns a status.
            ..unsafe { Self::on_tree(function as _, arguments) }
        }
    }

    /// A halt or a reset.
    pub fn halt<T, C>(
        function: extern "C" fn(&mut T, &mut C, u32),
        arguments: (&'a mut T, &'a mut C, u32),
    ) -> Self {
        // SAFETY: the arguments are the function's.
        unsafe { Self::on_tree(function as _, arguments) }
    }

    /// # Safety
    /// As for [`erase`](Self::erase).
    unsafe fn on_tree<T, C>(
        function: *const (),
        (tree, context, now): (&'a mut T, &'a mut C, u32),
    ) -> Self {
        let (tree, context) = (ptr::from_mut(tree).cast(), ptr::from_mut(context).cast());
        Self {
            third: now,
            // SAFETY: the caller vouches for it.
            ..unsafe { Self::erase(function, tree, context) }
        }
    }

    /// A call of a function whose result is dropped.
    pub fn new<A, B>(
        function: extern "C" fn(&mut A, &mut B) -> MaybeUninit<u32>,
        first: &'a mut A,
        second: &'a mut B,
    ) -> Self {
        // SAFETY: the arguments are the function's.
        unsafe {
            Self::erase(
                function as _,
                ptr::from_mut(first).cast(),
                ptr::from_mut(second).cast(),
            )
        }
    }

    /// A call of a function that takes nothing.
    pub fn bare(function: extern "C" fn()) -> Self {
        // SAFETY: it takes no arguments.
        unsafe { Self::erase(function as _, ptr::null_mut(), ptr::null_mut()) }
    }

    /// A call of a benchmark leaf.
    #[cfg(target_os = "none")]
    pub fn leaf<R>(leaf: fn(&mut Tape) -> R, tape: &'a mut Tape) -> Self {
        // SAFETY: on a chip these leaves are assembly, which keeps to the C ABI as well.
        unsafe { Self::erase(leaf as _, ptr::from_mut(tape).cast(), ptr::null_mut()) }
    }

    /// A call of a benchmark leaf.
    #[cfg(not(target_os = "none"))]
    pub fn leaf<R>(leaf: fn(&mut Tape) -> R, tape: &'a mut Tape) -> Self {
        extern "C" fn call<R>(tape: &mut Tape, leaf: *mut ()) {
            // SAFETY: this is the leaf that was given above.
            (unsafe { transmute::<*mut (), fn(&mut Tape) -> R>(leaf) })(tape);
        }
        // SAFETY: the arguments are the function's.
        unsafe { Self::erase(call::<R> as _, ptr::from_mut(tape).cast(), leaf as _) }
    }

    /// # Safety
    /// It must be a function of the C ABI, which can be called with these arguments for `'a`.
    unsafe fn erase(function: *const (), first: *mut (), second: *mut ()) -> Self {
        Self {
            // SAFETY: see `Erased`.
            function: unsafe { transmute::<*const (), Erased>(function) },
            first,
            second,
            third: 0,
            status: None,
            borrows: PhantomData,
        }
    }

    pub fn address(&self) -> u32 {
        address_on_chip(self.function as _)
    }

    /// Makes the call without counting it.
    pub fn run(self) {
        // SAFETY: the constructors match the arguments to the function, and the result is its own.
        unsafe {
            let result = (self.function)(self.first, self.second, self.third);
            self.finish(result);
        }
    }

    /// # Safety
    /// `result` must be what the function returned.
    pub(super) unsafe fn finish(self, result: MaybeUninit<Status>) {
        if let Some(status) = self.status {
            // SAFETY: only `tick` gives a place for the status, and its function returns one.
            *status = unsafe { result.assume_init() };
        }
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

/// An unused result would let the compiler drop the work. One that fits a register is returned in
/// it, which costs nothing.
#[inline(never)]
pub extern "C" fn counted<S, R, F: Fn(&mut S) -> R>(
    state: &mut S,
    call: &mut &F,
) -> MaybeUninit<u32> {
    let result = call(state);
    let mut register = MaybeUninit::<u32>::uninit();
    if size_of::<R>() <= size_of::<u32>() && !needs_drop::<R>() {
        // SAFETY: the result fits.
        unsafe { register.as_mut_ptr().cast::<R>().write_unaligned(result) };
    } else {
        black_box(result);
    }
    register
}
