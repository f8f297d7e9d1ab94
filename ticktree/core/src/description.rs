//! How a tree's description gets into the firmware's file without taking flash.
//!
//! The generator that makes a tree also writes down its nodes, entries and scripts. Tools read that
//! text from the ELF, so they never have to guess what the firmware was built from. On a Cortex-M
//! it lies in the section `.ticktree`, which is not loaded. The running tree knows only the number
//! by which to find it.

/// Names the description of one tree in the firmware's file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct DescriptionId(pub u64);

/// A `fn() -> DescriptionId`. Firmware that uses it has `$text` in its file.
///
/// The text is put there by the function and not by an item of its own, because a linker may skip
/// an object file to which nothing refers.
#[doc(hidden)]
#[macro_export]
macro_rules! describe {
    ($id:literal, $text:literal) => {{
        #[inline(never)]
        fn description() -> $crate::DescriptionId {
            #[cfg(all(target_arch = "arm", target_os = "none"))]
            // SAFETY: it has no instruction, and it goes back to the section that it was in.
            unsafe {
                ::core::arch::asm!(
                    ".pushsection .ticktree,\"\",%progbits",
                    ::core::concat!(".ascii \"", $text, "\""),
                    ".popsection",
                    options(nomem, nostack, preserves_flags),
                );
            }
            #[cfg(any(unix, windows))]
            ::core::hint::black_box($text);
            $crate::DescriptionId($id)
        }
        description
    }};
}
