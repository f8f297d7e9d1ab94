//! The worst tick of a tree with the user's real leaves, whose answers cannot be chosen.
//!
//! The tree is searched with benchmark leaves, in an image of ours. Each call on a path is then
//! charged the most that the real leaf cost in the user's scenarios.

use std::collections::{BTreeSet, HashMap};

use tickbench_model::CallEvent;
use tickbench_model::worst::{LeafCosts, Search, SearchBudget, SearchSpace};
use tickbench_reports::{self as reports, Engine};
use ticktree::LeafId;
use ticktree_xml::{Definition, printable};

use super::{MeasureContext, worst};
use crate::Error;
use crate::board::ItemError;
use crate::execute::{BoardSubject, ObservedStep};
use crate::image_builder::{ImageBuilder, ImageNeeds};
use crate::tree::{LoadedTree, TreeNames};

/// A search that waits for its image.
pub struct Estimate {
    name: String,
    engine: Engine,
    tree: LoadedTree,
    leaf_costs: LeafCosts,
    /// Leaves that no scenario called.
    unmeasured: Vec<String>,
}

/// Builds the images that the searches need, and runs them. A tree that cannot be searched on this
/// board keeps the figure of its slowest measured tick.
pub fn make_all(
    estimates: &[Estimate],
    context: &mut MeasureContext<'_>,
    builder: &ImageBuilder,
) -> Result<(), Error> {
    builder.for_each(estimates, Estimate::needs, |estimate, firmware| {
        let made = firmware.and_then(|firmware| {
            let (session, results) = (&mut *context.session, &mut *context.results);
            estimate.make(&mut MeasureContext {
                session,
                firmware,
                options: context.options,
                results,
            })
        });
        match made {
            Ok(()) => (estimate.caveat().into_iter())
                .for_each(|caveat| context.results.warn(&estimate.name, caveat)),
            Err(ItemError::Unfit(reason)) => {
                let warning = format!("there is no estimate of its worst tick: {reason}");
                context.results.warn(&estimate.name, warning);
            }
            Err(item_error) => return Err(item_error.into()),
        }
        Ok(())
    })
}

impl Estimate {
    /// From the steps of a run with timed leaves. `None` if only the user's firmware can run the
    /// tree, or no leaf was called.
    pub fn new<'a>(
        benchmark: &reports::Benchmark,
        definition: &Definition,
        names: &TreeNames,
        steps: impl Iterator<Item = &'a ObservedStep>,
    ) -> Option<Self> {
        let tree = LoadedTree::new(definition.clone()).ok()?;
        let (mut calls, mut halts) = (HashMap::new(), HashMap::new());
        for (&(leaf, event), timing) in steps.flat_map(|step| step.calls.iter().zip(&step.timings))
        {
            let costs = if event == CallEvent::Halted {
                &mut halts
            } else {
                &mut calls
            };
            let most = costs.entry(names.leaf_name(leaf)).or_insert(0);
            *most = timing.leaf.max(*most);
        }
        let leaf_names = || definition.leaves().iter().map(|leaf| leaf.name.as_str());
        let by_leaf = |costs: &HashMap<&str, u32>| {
            let slowest = costs.values().max().unwrap_or(&0);
            let costs = leaf_names().map(|name| *costs.get(name).unwrap_or(slowest));
            (0..).map(LeafId).zip(costs).collect()
        };
        let leaf_costs = LeafCosts {
            calls: by_leaf(&calls),
            halts: by_leaf(&halts),
        };
        let unmeasured = leaf_names().filter(|name| !calls.contains_key(name));
        let unmeasured: BTreeSet<String> = unmeasured.map(printable).collect();
        (!calls.is_empty()).then(|| Self {
            name: benchmark.tree.clone(),
            engine: benchmark.engine,
            tree,
            leaf_costs,
            unmeasured: Vec::from_iter(unmeasured),
        })
    }

    /// What the image must hold.
    fn needs(&self) -> ImageNeeds<'_> {
        let is_table = self.engine == Engine::Table;
        ImageNeeds {
            counted: (!is_table).then_some(&self.tree),
            tables: is_table,
            speed: true,
            ..ImageNeeds::default()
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
    fn make(&self, context: &mut MeasureContext<'_>) -> Result<(), ItemError> {
        let mut entries = context.results.benchmarks.iter();
        let Some(at) = entries.position(|it| it.tree == self.name && it.engine == self.engine)
        else {
            return Ok(());
        };
        let mut benchmark = context.results.benchmarks[at].clone();
        let definition = self.tree.definition();
        let space = SearchSpace::new(definition, self.leaf_costs.clone());
        let search = Search::new(&space, SearchBudget::USUAL);
        let subject = BoardSubject::of(&self.tree, self.engine);
        worst::add(context, &search, definition, subject, &mut benchmark)?;
        // The search's own figures are those of another image, with other leaves.
        context.results.benchmarks[at].worst = benchmark.worst;
        Ok(())
    }
}
