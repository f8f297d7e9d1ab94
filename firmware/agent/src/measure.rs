//! Runs a plan many times, and keeps the exact cost of every tick in a few bins.

use tickbench_wire::{Count, Measured, Refusal, Reply, Step};

use crate::counter::PaintedStack;
use crate::data::SubjectData;
use crate::executor::Executor;
use crate::outbox::Outbox;

/// After steps that cost this much, the host hears of them, so that it does not take them for a hang.
const LONGEST_SILENCE: Count = 1_000_000;

/// The distinct counts seen lately. When one more turns up, they go to the host, which adds them up.
struct Bins {
    bins: [(Count, u32); 24],
    used: usize,
}

impl Bins {
    fn add(&mut self, count: Count, outbox: &mut Outbox<'_>) {
        if let Some(bin) = self.bins[..self.used].iter_mut().find(|bin| bin.0 == count) {
            bin.1 += 1;
            return;
        }
        if self.used == self.bins.len() {
            self.send(outbox);
        }
        self.bins[self.used] = (count, 1);
        self.used += 1;
    }

    fn send(&mut self, outbox: &mut Outbox<'_>) {
        for &(count, ticks) in &self.bins[..core::mem::take(&mut self.used)] {
            outbox.send(&Reply::Bin { count, ticks });
        }
    }
}

impl Executor<'_, '_> {
    pub fn measure(
        &mut self,
        rounds: u32,
        each: bool,
        store: &mut SubjectData<'_>,
    ) -> Result<(), Refusal> {
        if self.is_traced() {
            return Err(Refusal::Unsupported);
        }
        let answers = store.tape().1;
        let mut bins = Bins {
            bins: [(0, 0); _],
            used: 0,
        };
        let mut totals = Measured::default();
        let mut unreported: Count = 0;
        let stack = PaintedStack::paint();
        for round in 0..rounds {
            let mut plan = store.plan();
            if let Some(tape) = self.target.tape() {
                tape.seek(0);
            }
            while !plan.is_empty() {
                let step;
                (step, plan) = postcard::take_from_bytes(plan).map_err(|_| Refusal::BadSegment)?;
                if !matches!(step, Step::Tick | Step::Halt | Step::Reset) {
                    self.plain_step(step, answers)?;
                    continue;
                }
                let before = self.tape_position();
                let count = self.counted_step(step, stack.as_ref(), answers)?;
                let after = self.tape_position();
                totals.calls = totals.calls.wrapping_add(after.0.wrapping_sub(before.0));
                totals.halts = totals.halts.wrapping_add(after.1.wrapping_sub(before.1));
                if step == Step::Tick {
                    match totals.ticks {
                        0 => totals.first = count,
                        _ => bins.add(count, self.outbox),
                    }
                    totals.ticks += 1;
                }
                if each && round == 0 {
                    self.send_state((step == Step::Tick).then_some(count));
                }
                unreported = unreported.saturating_add(count);
                if unreported > LONGEST_SILENCE {
                    bins.send(self.outbox);
                    self.outbox.flush();
                    unreported = 0;
                }
            }
        }
        totals.stack_bytes = stack.map_or(Ok(None), |stack| stack.used_bytes())?;
        bins.send(self.outbox);
        self.outbox.send(&Reply::Measured(totals));
        Ok(())
    }

    /// The benchmark leaves' counts of calls and of halts.
    fn tape_position(&mut self) -> (u32, u32) {
        let tape = self.target.tape();
        tape.map_or((0, 0), |tape| (tape.calls() as u32, tape.halts() as u32))
    }
}
