//! Tells the host of a panic.

use core::fmt;
use core::panic::Location;

use tickbench_wire::Reply;

use crate::outbox::{BoundedText, Outbox};

crate::scoped::slot!(OUTBOX);

/// The most bytes of a message or a path that are sent.
const TEXT_BYTES: usize = 160;

/// Runs `work`, during which a panic is reported through `outbox`.
pub fn reporting_to<'a, R>(outbox: &mut Outbox<'a>, work: impl FnOnce(&mut Outbox<'a>) -> R) -> R {
    let outbox = &raw mut *outbox;
    // SAFETY: the pointer was just made from a unique reference, which outlives the call.
    OUTBOX.with(|slot| slot.lend(outbox.cast(), || work(unsafe { &mut *outbox })))
}

/// Sends a panic's message and place to the host, and stops. Call it from the panic handler.
#[cfg(target_os = "none")]
pub fn report_panic(info: &core::panic::PanicInfo<'_>) -> ! {
    cortex_m::interrupt::disable();
    // SAFETY: this function never returns.
    unsafe { report(format_args!("{}", info.message()), info.location()) };
    loop {
        core::hint::spin_loop();
    }
}

/// # Safety
/// The code that panicked must never use its outbox again.
pub unsafe fn report(message: fmt::Arguments<'_>, location: Option<&Location<'_>>) {
    OUTBOX.with(|slot| {
        // SAFETY: the slot holds a live outbox or null, and its borrower does not go on.
        let Some(outbox) = (unsafe { slot.get().cast::<Outbox<'_>>().as_mut() }) else {
            return;
        };
        let file = location.map_or("", Location::file);
        // With the slot empty, a second panic cannot come back here.
        slot.lend(core::ptr::null_mut(), || {
            outbox.send(&Reply::Panicked {
                message: BoundedText::<TEXT_BYTES>::new(message).as_str(),
                file: file
                    .get(file.ceil_char_boundary(file.len().saturating_sub(TEXT_BYTES))..)
                    .unwrap_or_default(),
                line: location.map_or(0, Location::line),
            });
            outbox.flush();
        });
    });
}
