//! The tree and the interrupts that both examples use.
#![no_std]

use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;

use cortex_m::interrupt::InterruptNumber;
use cortex_m::peripheral::NVIC;
use panic_halt as _;
use ticktree::{Answer, tree};
use ticktree_scheduler::Event;

/// The rate at which the chip's start-up leaves the core.
pub const CORE_HZ: u32 = 125_000_000;

/// An event, and the number of the interrupt that posts it.
#[derive(Clone, Copy, PartialEq)]
pub enum Input {
    EmergencyStop = 0,
    Button = 1,
}

impl Event for Input {
    const URGENT: &'static [Self] = &[Self::EmergencyStop];
}

// SAFETY: each variant has a number of its own, which never changes.
unsafe impl InterruptNumber for Input {
    fn number(self) -> u16 {
        self as u16
    }
}

impl Input {
    /// With a HAL, each interrupt has a handler of its own and this is not needed.
    pub fn of_interrupt(number: i16) -> Self {
        match number {
            0 => Self::EmergencyStop,
            _ => Self::Button,
        }
    }

    pub fn enable_interrupts() {
        for input in [Self::EmergencyStop, Self::Button] {
            // SAFETY: no critical section here relies on masking a single interrupt.
            unsafe { NVIC::unmask(input) };
        }
    }
}

tree! {
    /// A press of the button opens a valve for 25 ms.
    pub struct Dose for Pump {
        ReactiveFallback {
            condition(is_stopped),
            Sequence {
                condition(was_pressed),
                Timeout(msec = 25) { action(open_valve, halt = close_valve) },
            },
        }
    }
}

/// Stands for an output pin. The tests find it, the counter and the first leaf by name.
#[unsafe(no_mangle)]
static VALVE: AtomicU32 = AtomicU32::new(0);

#[unsafe(no_mangle)]
static PRESSES: AtomicU32 = AtomicU32::new(0);

#[derive(Default)]
pub struct Pump {
    is_stopped: bool,
    was_pressed: bool,
}

impl Pump {
    pub fn note(&mut self, input: Input) {
        match input {
            Input::EmergencyStop => self.is_stopped = true,
            Input::Button => {
                self.was_pressed = true;
                PRESSES.store(PRESSES.load(Relaxed).wrapping_add(1), Relaxed);
            }
        }
    }
}

#[unsafe(no_mangle)]
#[inline(never)]
fn is_stopped(pump: &mut Pump) -> bool {
    core::hint::black_box(pump).is_stopped
}

fn was_pressed(pump: &mut Pump) -> bool {
    core::mem::take(&mut pump.was_pressed)
}

fn open_valve(_: &mut Pump) -> Answer {
    VALVE.store(1, Relaxed);
    Answer::Running
}

fn close_valve(_: &mut Pump) {
    VALVE.store(0, Relaxed);
}
