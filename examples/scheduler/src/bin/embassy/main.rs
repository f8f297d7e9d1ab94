//! An event-driven tree as an Embassy task. The executor sleeps between ticks.
#![no_std]
#![no_main]

mod time_driver;

use cortex_m_rt::exception;
use embassy_executor::Spawner;
use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::signal::Signal;
use embassy_time::{Duration, with_deadline};
use ticktree::{Instant, Tree};
use ticktree_examples::{Dose, Input, Pump};
use ticktree_scheduler::{Events, Mode, Next, Scheduler};

/// It stays set until the task waits, so a post just before that is not lost.
static POSTED: Signal<CriticalSectionRawMutex, ()> = Signal::new();
static EVENTS: Events<Input, 8> = Events::notifying(|| POSTED.signal(()));

#[embassy_executor::main]
async fn main(_spawner: Spawner) {
    time_driver::start();
    let mut scheduler = Scheduler::new(&EVENTS, Mode::on_events());
    let (mut tree, mut pump) = (Dose::new(), Pump::default());
    Input::enable_interrupts();
    loop {
        let clock = embassy_time::Instant::now();
        // The tree's clock may wrap.
        let now = Instant(clock.as_millis() as u32);
        match scheduler.poll(now, |input| pump.note(input)) {
            Next::Tick => {
                tree.tick(&mut pump, now);
                scheduler.follow(&tree);
                // A tree that keeps yielding must not starve the other tasks.
                embassy_futures::yield_now().await;
            }
            Next::Sleep(None) => POSTED.wait().await,
            Next::Sleep(Some(alarm)) => {
                let deadline = clock + Duration::from_millis(alarm.since(now).0.into());
                let _ = with_deadline(deadline, POSTED.wait()).await;
            }
        }
    }
}

#[exception]
unsafe fn DefaultHandler(interrupt: i16) {
    // A press that finds the queue full adds nothing to the eight that are waiting.
    let _ = EVENTS.post(Input::of_interrupt(interrupt));
}
