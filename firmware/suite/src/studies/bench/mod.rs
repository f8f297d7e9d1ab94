//! Runs a study's main loop for as long as a scenario asks, and reports what happened.
//!
//! The board's clock stands still between commands, so the link's speed changes no figure.

#[cfg_attr(target_os = "none", path = "chip.rs")]
#[cfg_attr(not(target_os = "none"), path = "host.rs")]
mod board;
mod journal;
mod report;

use tickbench_agent::{Output, Study};
use ticktree::{Instant, Millis};
use ticktree_scheduler::{Event, Mode, Next, Platform};

use board::StudyBoard;
pub use board::stamp;
pub use journal::Journal;
pub use report::Report;
use report::RunTotals;

/// The clock wraps during every study.
const POWER_ON: Instant = Instant(u32::MAX - 99);
/// The longest run, which keeps every count of cycles within 32 bits.
const LONGEST_RUN: Millis = Millis(5000);

/// What an interrupt posts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    /// The emergency stop was pressed.
    Emergency,
    /// A sensor has a new reading.
    Sample,
}

impl Event for Signal {
    const URGENT: &'static [Self] = &[Self::Emergency];
}

pub type Events = ticktree_scheduler::Events<Signal, 16>;
pub type Scheduler = ticktree_scheduler::Scheduler<'static, Signal, 16>;
/// Nothing, or why a command is refused.
pub type Done = Result<(), &'static str>;

/// A scenario's step that a study carries out by itself.
pub enum Order<'a> {
    /// Changes a value of the context. A truth value is 0 or 1.
    Set(&'a str, i32),
    /// Leaves an event for a state machine.
    Post(&'a str),
    /// Any other command, with its text and numbers.
    Other(&'a str, &'a str, &'a [i32]),
}

/// One study.
pub trait StudyFirmware {
    fn new(now: Instant) -> Self;

    /// When to tick. A change starts a new scheduler.
    fn mode(&self) -> Mode;

    /// Takes note of an interrupt's event, before the tick that serves it.
    fn serve(&mut self, _: Signal) {}

    fn tick(&mut self, scheduler: &mut Scheduler, now: Instant);

    fn obey(&mut self, order: Order, now: Instant) -> Done;

    fn journal(&mut self) -> &mut Journal;

    /// Gives the values that a scenario can expect.
    fn report(&mut self, report: &mut Report);
}

/// Interrupts that the outside world has yet to raise.
#[derive(Clone, Copy)]
struct Stimulus {
    signal: Signal,
    at: Instant,
    times: u32,
    /// Zero raises them back to back.
    every: Millis,
}

/// The earliest of `first` and `others`.
fn earliest(first: Instant, others: [Option<Instant>; 2]) -> Instant {
    let earlier = |a: Instant, b| if a.has_reached(b) { b } else { a };
    others.into_iter().flatten().fold(first, earlier)
}

/// The firmware comes last, as its journal would put the rest beyond Thumb's short offsets.
#[repr(C)]
pub struct StudyRunner<F> {
    scheduler: Scheduler,
    events: &'static Events,
    mode: Mode,
    now: Instant,
    firmware: F,
}

impl<F: StudyFirmware> StudyRunner<F> {
    pub fn new() -> Self {
        let (firmware, events) = (F::new(POWER_ON), board::empty_events());
        let mode = firmware.mode();
        Self {
            firmware,
            events,
            scheduler: Scheduler::new(events, mode),
            mode,
            now: POWER_ON,
        }
    }

    fn run(
        &mut self,
        time: Millis,
        stimulus: Option<Stimulus>,
        output: &mut Output,
    ) -> Result<RunTotals, &'static str> {
        if time > LONGEST_RUN {
            return Err("a step runs for at most 5000 ms");
        }
        let end = self.now + time;
        let mut board = StudyBoard::start(self.events, self.now, end, stimulus, output)?;
        let mut tally = RunTotals::default();
        self.main_loop(&mut board, end, &mut tally);
        board.stop(&mut tally);
        self.now = end;
        Ok(tally)
    }

    /// `Scheduler::wait` and a tick, round and round, with an end.
    #[inline(never)]
    fn main_loop(&mut self, board: &mut StudyBoard, end: Instant, tally: &mut RunTotals) {
        loop {
            let now = board.now();
            if now.has_reached(end) {
                return;
            }
            match self
                .scheduler
                .poll(now, |signal| self.firmware.serve(signal))
            {
                Next::Sleep(alarm) => self.scheduler.sleep(board, now, alarm),
                Next::Tick => {
                    self.firmware.tick(&mut self.scheduler, now);
                    tally.ticks += 1;
                    if let Some(reaction) = self.firmware.journal().take_reaction() {
                        board.note_reaction(reaction, tally);
                    }
                }
            }
        }
    }

    fn obey(&mut self, order: Order) -> Result<RunTotals, &'static str> {
        self.firmware.obey(order, self.now)?;
        if self.firmware.mode() == self.mode {
            self.events.waker().wake();
        } else {
            self.mode = self.firmware.mode();
            self.scheduler = Scheduler::new(self.events, self.mode);
        }
        Ok(RunTotals::default())
    }
}

impl<F: StudyFirmware> Study for StudyRunner<F> {
    fn command(&mut self, name: &str, text: &str, numbers: &[i32], output: &mut Output) -> Done {
        let millis = |number: i32| Millis(number as u32);
        let tally = match (name, numbers) {
            ("run", &[time]) => self.run(millis(time), None, output),
            ("interrupt", &[time, after, times, every]) => {
                let signal = match text {
                    "emergency" => Signal::Emergency,
                    "sample" => Signal::Sample,
                    _ => return Err("the interrupts are `emergency` and `sample`"),
                };
                let stimulus = Stimulus {
                    signal,
                    at: self.now + millis(after),
                    times: times as u32,
                    every: millis(every),
                };
                self.run(millis(time), Some(stimulus), output)
            }
            ("set", &[value]) => self.obey(Order::Set(text, value)),
            ("post", []) => self.obey(Order::Post(text)),
            _ => self.obey(Order::Other(name, text, numbers)),
        }?;
        self.firmware.journal().flush(output)?;
        let report = &mut Report::new(output);
        report.number("time_ms", self.now.since(POWER_ON).0);
        tally.report(report);
        self.firmware.report(report);
        Ok(())
    }
}
