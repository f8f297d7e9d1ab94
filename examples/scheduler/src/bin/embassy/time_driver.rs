//! A millisecond time driver on SysTick. An Embassy HAL brings its own, so leave this out there.

use core::cell::RefCell;
use core::task::Waker;

use cortex_m::peripheral::syst::SystClkSource;
use cortex_m_rt::exception;
use embassy_sync::blocking_mutex::CriticalSectionMutex;
use embassy_time_driver::{Driver, time_driver_impl};
use embassy_time_queue_utils::Queue;
use ticktree_examples::CORE_HZ;

struct Clock {
    ms: u64,
    sleepers: Queue,
}

struct SysTickDriver(CriticalSectionMutex<RefCell<Clock>>);

time_driver_impl!(static DRIVER: SysTickDriver = SysTickDriver(CriticalSectionMutex::new(
    RefCell::new(Clock { ms: 0, sleepers: Queue::new() })
)));

impl Driver for SysTickDriver {
    fn now(&self) -> u64 {
        self.0.lock(|clock| clock.borrow().ms)
    }

    fn schedule_wake(&self, at: u64, waker: &Waker) {
        self.0.lock(|clock| {
            let Clock { ms, sleepers } = &mut *clock.borrow_mut();
            sleepers.schedule_wake(at, waker);
            sleepers.next_expiration(*ms);
        });
    }
}

pub fn start() {
    let mut timer = cortex_m::Peripherals::take().unwrap().SYST;
    timer.set_clock_source(SystClkSource::Core);
    timer.set_reload(CORE_HZ / 1000 - 1);
    timer.clear_current();
    timer.enable_interrupt();
    timer.enable_counter();
}

#[exception]
fn SysTick() {
    DRIVER.0.lock(|clock| {
        let Clock { ms, sleepers } = &mut *clock.borrow_mut();
        *ms += 1;
        sleepers.next_expiration(*ms);
    });
}
