//! Lets a benchmark leaf, which takes no arguments, cost what a leaf with ports would.

use ticktree::script::Output;

/// An argument of a leaf.
pub trait PortArgument {
    /// Puts it in registers, as a call would, and does nothing with it.
    fn pass(self);
}

/// Stands in for a type of the user's own. It takes no room.
#[derive(Clone, Copy, Debug, Default)]
pub struct Opaque;

impl From<&str> for Opaque {
    fn from(_: &str) -> Self {
        Self
    }
}

#[inline(always)]
fn in_register(value: usize) {
    #[cfg(target_arch = "arm")]
    // SAFETY: there is no instruction. `black_box` would add a store that a real call does not make.
    unsafe {
        core::arch::asm!("/* {} */", in(reg) value, options(nomem, nostack, preserves_flags));
    }
    #[cfg(not(target_arch = "arm"))]
    core::hint::black_box(value);
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl PortArgument for $type {
            #[inline(always)]
            fn pass(self) {
                in_register(self as usize);
                if size_of::<Self>() > size_of::<u32>() {
                    in_register((self as u64 >> 32) as usize);
                }
            }
        }
    )*};
}

numbers!(bool, u8, i8, u16, i16, u32, i32, u64, i64);

impl PortArgument for f32 {
    #[inline(always)]
    fn pass(self) {
        self.to_bits().pass();
    }
}

impl PortArgument for f64 {
    #[inline(always)]
    fn pass(self) {
        self.to_bits().pass();
    }
}

impl PortArgument for &str {
    #[inline(always)]
    fn pass(self) {
        in_register(self.as_ptr().expose_provenance());
        in_register(self.len());
    }
}

impl PortArgument for &Opaque {
    #[inline(always)]
    fn pass(self) {
        in_register(core::ptr::from_ref(self).expose_provenance());
    }
}

impl<T: PortArgument> PortArgument for Option<T> {
    #[inline(always)]
    fn pass(self) {
        self.is_some().pass();
        if let Some(value) = self {
            value.pass();
        }
    }
}

/// The compiler must then allow for a write by the leaf, as it must with a real one.
impl<T> PortArgument for Output<'_, T> {
    #[inline(always)]
    fn pass(self) {
        // SAFETY: it is a reference and an optional reference, and `transmute` checks the size.
        let pointers: [*mut u8; 2] = unsafe { core::mem::transmute(self) };
        in_register(pointers[0].expose_provenance());
        in_register(pointers[1].expose_provenance());
    }
}
