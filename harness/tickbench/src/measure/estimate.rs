//! The worst tick of a tree with the user's real leaves, whose answers cannot be chosen.
//!
//! The tree is searched with benchmark leaves, in an image of ours. Each call on a path is then
//! charged the most that the real leaf cost in the user's scenarios.

use std::collections::HashMap;

use tickbench_model::trace::Event;
use tickbench_model::worst::{Budget, LeafCosts, Search, Subject};
use tickbench_reports::{self as reports, Coverage, Engine};
use ticktree::LeafId;
use ticktree_xml::{Definition, printable};

use super::{Bench, worst};
use crate::board::Setback;
use crate::drive::{Form, Observed};
use crate::tree::{Outline, Tree};
use crate::workshop::{Needs, Workshop};

/// A search that waits for its image.
pub struct Estimate {
    name: String,
    engine: Engine,
    tree: Tree,
    leaf_costs: LeafCosts,
    /// Leaves that no scenario called.
    unmeasured: Vec<String>,
}

/// All that is known with no search: the costliest tick that was measured.
pub fn seen(benchmark: &reports::Benchmark) -> reports::Worst {
    reports::Worst {
        cycles: benchmark.tick.max.max(benchmark.tick.first),
        coverage: Coverage::Found,
        ticks: None,
        path: Vec::new(),
        witness: None,
    }
}

/// Builds the images that the searches need, and runs them. A tree that cannot be searched on this
/// board keeps the figure that was [`seen`].
pub fn make_all(
    estimates: &[Estimate],
    bench: &mut Bench<'_>,
    workshop: &Workshop,
) -> Result<(), Setback> {
    let made = workshop.for_each(estimates, Estimate::needs, |estimate, firmware| {
        let made = firmware.and_then(|firmware| {
            let (session, results) = (&mut *bench.session, &mut *bench.results);
            estimate.make(&mut Bench {
                session,
                firmware,
                method: bench.method,
                results,
            })
        });
        match made {
            Ok(()) => (estimate.caveat().into_iter())
                .for_each(|caveat| bench.results.warn(&estimate.name, caveat)),
            Err(Setback::Unfit(reason)) => {
                let warning = format!("there is no estimate of its worst tick: {reason}");
                bench.results.warn(&estimate.name, warning);
            }
            Err(setback) => return Err(setback.into()),
        }
        Ok(())
    });
    Ok(made?)
}

impl Estimate {
    /// From the steps of a run with timed leaves. `None` if only the user's firmware can run the
    /// tree, or no leaf was called.
    pub fn new<'a>(
        benchmark: &reports::Benchmark,
        definition: &Definition,
        outline: &Outline,
        steps: impl Iterator<Item = &'a Observed>,
    ) -> Option<Self> {
        let tree = Tree::new(definition.clone()).ok()?;
        let (mut calls, mut halts) = (HashMap::new(), HashMap::new());
        for (&(leaf, event), timing) in steps.flat_map(|step| step.calls.iter().zip(&step.timings))
        {
            let costs = if event == Event::Halted {
                &mut halts
            } else {
                &mut calls
            };
            let most = costs.entry(outline.leaf_name(leaf)).or_insert(0);
            *most = timing.leaf.max(*most);
        }
        let names = || {
            tree.definition()
                .leaves()
                .iter()
                .map(|leaf| leaf.name.as_str())
        };
        let by_leaf = |costs: &HashMap<&str, u32>| {
            let dearest = costs.values().copied().max().unwrap_or(0);
            (0..)
                .map(LeafId)
                .zip(names().map(|name| costs.get(name).copied().unwrap_or(dearest)))
                .collect()
        };
        let leaf_costs = LeafCosts {
            calls: by_leaf(&calls),
            halts: by_leaf(&halts),
        };
        let mut unmeasured: Vec<String> = names()
            .filter(|name| !calls.contains_key(name))
            .map(|name| printable(name).to_string())
            .collect();
        unmeasured.sort();
        unmeasured.dedup();
        (!calls.is_empty()).then(|| Self {
            name: benchmark.tree.clone(),
            engine: benchmark.engine,
            tree,
            leaf_costs,
            unmeasured,
        })
    }

    /// What the image must hold.
    fn needs(&self) -> Needs<'_> {
        let is_table = self.engine == Engine::Table;
        Needs {
            counted: (!is_table).then_some(&self.tree),
            tables: is_table,
            speed: true,
            ..Needs::default()
        }
    }

    /// What the user should know before trusting the figure.
    fn caveat(&self) -> Option<String> {
        (!self.unmeasured.is_empty()).then(|| {
            format!(
                "No scenario of {} calls {}. The estimate of its worst tick charges each as the costliest leaf that was called.",
                printable(&self.name),
                self.unmeasured.join(", ")
            )
        })
    }

    /// Replaces the `worst` of the tree's entry in the results.
    fn make(&self, bench: &mut Bench<'_>) -> Result<(), Setback> {
        let mut entries = bench.results.benchmarks.iter();
        let Some(at) = entries.position(|it| it.tree == self.name && it.engine == self.engine)
        else {
            return Ok(());
        };
        let mut benchmark = bench.results.benchmarks[at].clone();
        let subject = Subject::new(self.tree.definition(), self.leaf_costs.clone());
        worst::add(
            bench,
            &Search::new(&subject, Budget::USUAL),
            Form::of(&self.tree, self.engine),
            &mut benchmark,
        )?;
        // The search's own figures are those of another image, with other leaves.
        bench.results.benchmarks[at].worst = benchmark.worst;
        Ok(())
    }
}
