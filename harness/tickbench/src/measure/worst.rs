//! Runs the worst-tick search on the board. `docs/worst-tick.md` gives the method.

use tickbench_model::Step;
use tickbench_model::worst::{
    Coverage as Searched, Search, SearchBudget, SearchSpace, TickTimer, WorstTick,
};
use tickbench_reports::{self as reports, Coverage, Engine, HistoryCost};
use tickbench_rig::Machine;
use ticktree_xml::Definition;

use super::{MeasureContext, figures};
use crate::board::{AttemptError, Client, ItemError};
use crate::execute::{BoardSubject, count, repeat};
use crate::verdicts;

/// The operating system may interrupt any one reading on `host`, so the least of these counts.
const READINGS_ON_HOST: usize = 3;

/// Searches one form of a tree that has been measured, and fills in its `worst`. Its stack
/// becomes the deepest of the search's too.
pub fn add(
    context: &mut MeasureContext<'_>,
    search: &Search<'_>,
    definition: &Definition,
    subject: BoardSubject<'_>,
    benchmark: &mut reports::Benchmark,
) -> Result<(), ItemError> {
    let name = format!("{} ({})", benchmark.tree, benchmark.engine);
    let label = format!("the worst tick of {name}");
    let on_host = context.session.board().machine == Machine::Host;
    let readings = if on_host { READINGS_ON_HOST } else { 1 };
    let hand_written = (benchmark.engine == Engine::IfElse && !definition.blackboard().is_empty())
        .then(|| SearchSpace::for_hand_written(definition));
    let own_search = hand_written
        .as_ref()
        .map(|it| Search::new(it, SearchBudget::USUAL));
    let search = own_search.as_ref().unwrap_or(search);
    let (found, stack_bytes) = context.attempt(&label, |client| {
        let mut board = BoardTimer::new(client, subject, readings);
        let found = search.measure(&mut board)?;
        Ok((found, board.stack_bytes.map(u64::from)))
    })?;
    let Some(found) = found else {
        benchmark.worst = Some(figures::slowest_seen(benchmark));
        return Ok(());
    };
    benchmark.stack_bytes = benchmark.stack_bytes.max(stack_bytes);
    benchmark.histories.push(HistoryCost {
        name: "search".into(),
        id: "search".into(),
        mean: None,
        max: found.cost,
        stack_bytes,
    });
    let mut worst = report(found, definition, name);
    // Hand-written code has states of its own that the search cannot see, and a time is no bound.
    let can_be_exhaustive = benchmark.engine != Engine::IfElse && !on_host;
    // A cache can make a tick cost more than it did when the search met it.
    let seen = if on_host { 0 } else { benchmark.tick.max };
    if worst.coverage == Coverage::Exhaustive && (!can_be_exhaustive || seen > worst.cycles) {
        worst.coverage = Coverage::Found;
    }
    worst.cycles = worst.cycles.max(seen);
    benchmark.worst = Some(worst);
    Ok(())
}

fn report(mut worst: WorstTick, definition: &Definition, name: String) -> reports::Worst {
    let call =
        |&(node, event)| verdicts::call(&definition.node(node).name, Some(node.index()), event);
    worst.witness.id = name;
    reports::Worst {
        cycles: worst.cost,
        coverage: match worst.coverage {
            Searched::Exhaustive => Coverage::Exhaustive,
            Searched::Found => Coverage::Found,
            Searched::Estimate => Coverage::Estimate,
        },
        ticks: Some(worst.ticks() as u64),
        path: worst.path.iter().map(call).collect(),
        witness: Some(serde_json::to_value(&worst.witness).expect("a case is JSON")),
    }
}

/// Times the search's histories on a board.
struct BoardTimer<'a> {
    client: &'a mut Client,
    subject: BoardSubject<'a>,
    readings: usize,
    /// The deepest stack so far, if the board can tell.
    stack_bytes: Option<u32>,
}

impl<'a> BoardTimer<'a> {
    fn new(client: &'a mut Client, subject: BoardSubject<'a>, readings: usize) -> Self {
        Self {
            client,
            subject,
            readings,
            stack_bytes: None,
        }
    }
}

impl TickTimer for BoardTimer<'_> {
    type Error = AttemptError;

    fn time(&mut self, steps: &[Step]) -> Result<Vec<u32>, AttemptError> {
        let counted = count(self.client, self.subject, steps)?;
        self.stack_bytes = self.stack_bytes.max(counted.stack_bytes);
        let mut least = counted.ticks;
        for _ in 1..self.readings {
            let again = count(self.client, self.subject, steps)?.ticks;
            least = least.iter().zip(again).map(|(&a, b)| a.min(b)).collect();
        }
        Ok(least)
    }

    fn slowest_uncollected(&mut self, steps: &[Step]) -> Result<Option<u32>, AttemptError> {
        if self.readings > 1 {
            // One reading would be noise.
            return Ok(None);
        }
        let once = count(self.client, self.subject, steps)?;
        // A repeat reports nothing between its ticks, and so collects no fault.
        let bins = repeat(self.client, self.subject, steps, &once, 1)?;
        let is_whole = bins.values().sum::<u64>() == once.ticks.len() as u64;
        Ok(bins.into_keys().max().filter(|_| is_whole))
    }
}

#[cfg(test)]
mod tests;
