//! Lets a leaf that takes no arguments cost what one with ports would.

/// Puts a value in a register, as for an argument, and does nothing with it.
#[inline(always)]
pub fn pass(value: i32) {
    #[cfg(target_arch = "arm")]
    // SAFETY: there is no instruction. `black_box` would add a store that a real call does not make.
    unsafe {
        core::arch::asm!("/* {} */", in(reg) value, options(nomem, nostack, preserves_flags));
    }
    #[cfg(not(target_arch = "arm"))]
    core::hint::black_box(value);
}

/// Passes a real: two registers.
#[inline(always)]
pub fn pass_real(value: f64) {
    pass(value.to_bits() as i32);
    pass((value.to_bits() >> 32) as i32);
}

/// Passes a reference.
#[inline(always)]
pub fn pass_address<T: ?Sized>(value: &T) {
    pass(core::ptr::from_ref(value).addr() as i32);
}

/// Passes a text: its address and its length.
#[inline(always)]
pub fn pass_text(value: &str) {
    pass_address(value);
    pass(value.len() as i32);
}
