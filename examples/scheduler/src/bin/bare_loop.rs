//! An event-driven tree in a bare loop. The core sleeps between ticks.
#![no_std]
#![no_main]

use cortex_m_rt::{entry, exception};
use ticktree::{Instant, Tree};
use ticktree_examples::{CORE_HZ, Dose, Input, Pump};
use ticktree_scheduler::systick::{self, SysTickClock};
use ticktree_scheduler::{Events, Mode, Scheduler};

static EVENTS: Events<Input, 8> = Events::new();

#[entry]
fn main() -> ! {
    let core = cortex_m::Peripherals::take().unwrap();
    let mut clock = SysTickClock::start(core.SYST, CORE_HZ, Instant::ZERO);
    let mut scheduler = Scheduler::new(&EVENTS, Mode::on_events());
    let (mut tree, mut pump) = (Dose::new(), Pump::default());
    Input::enable_interrupts();
    loop {
        let now = scheduler.wait(&mut clock, |input| pump.note(input));
        tree.tick(&mut pump, now);
        scheduler.follow(&tree);
    }
}

#[exception]
fn SysTick() {
    systick::on_interrupt();
}

#[exception]
unsafe fn DefaultHandler(interrupt: i16) {
    // A press that finds the queue full adds nothing to the eight that are waiting.
    let _ = EVENTS.post(Input::of_interrupt(interrupt));
}
