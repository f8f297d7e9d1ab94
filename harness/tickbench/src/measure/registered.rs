//! Measures what an image registers with leaves of its own: a user's trees, their if-else, and
//! timed functions.

use std::collections::BTreeMap;

use tickbench_model::trace::spell_calls;
use tickbench_model::{Act, Step};
use tickbench_reports::{self as reports, Engine, Failure, Filters, Outcome, SkippedCheck};
use tickbench_wire::{Count, LeafSource, Observe, SubjectInfo, SubjectKind};
use ticktree::Instant;
use ticktree_xml::Definition;

use super::estimate::Estimate;
use super::figures::NamedHistory;
use super::workload::ticks_and_halts;
use super::{MeasureContext, figures, profile};
use crate::board::{AttemptError, Client, ItemError};
use crate::execute::{BoardSubject, ObservedStep, RunMode, play};
use crate::scenario::{LoadedScenario, ScenarioLog};
use crate::tree::{OwnTree, TreeNames};
use crate::verdicts;

/// Calls of a function, and ticks of a tree that no scenario drives.
const PLAIN_TICKS: usize = 121;

/// What the project says about the firmware's trees.
pub struct Registered<'a> {
    /// Scenarios give a tree the inputs with which it is measured.
    pub scenarios: Vec<&'a LoadedScenario>,
    /// What the image says of its trees, by name.
    pub trees: &'a BTreeMap<String, OwnTree>,
    /// The names to measure.
    pub filters: &'a Filters,
}

/// Measures every wanted subject. One that fails is recorded as failed, and the others go on.
pub fn measure_registered(
    context: &mut MeasureContext<'_>,
    project: &Registered<'_>,
) -> Result<Vec<Estimate>, ItemError> {
    let mut estimates = Vec::new();
    let mut subjects = context.attempt("the list of subjects", |client| {
        Ok(client.subjects().to_vec())
    })?;
    subjects
        .retain(|it| it.leaves == LeafSource::Own && project.filters.allow_registered(&it.name));
    for (index, info) in subjects.iter().enumerate() {
        let earlier = || {
            subjects[..index]
                .iter()
                .filter(|it| it.name == info.name && it.kind == info.kind)
        };
        if earlier().any(|it| it.engine == info.engine) {
            let (name, engine) = (&info.name, &info.engine);
            return Err(ItemError::Unfit(format!(
                "the firmware registers {name:?} twice as {engine:?}: rename one"
            )));
        }
        match info.kind {
            SubjectKind::Tree if earlier().next().is_none() => {
                let measured = measure_tree(context, project, &info.name, &subjects);
                let label = format!("{} (measurement)", info.name);
                let more = verdicts::keep(context.results, &label, measured)?;
                estimates.extend(more.into_iter().flatten());
            }
            SubjectKind::Function => measure_function(context, info)?,
            SubjectKind::Tree | SubjectKind::Study => {}
        }
    }
    Ok(estimates)
}

fn measure_function(
    context: &mut MeasureContext<'_>,
    info: &SubjectInfo<String>,
) -> Result<(), ItemError> {
    let (name, engine) = (&*info.name, &*info.engine);
    let variant = Some(engine).filter(|&engine| engine != "function");
    let label = variant.map_or(name.to_owned(), |variant| format!("{name} ({variant})"));
    let subject = BoardSubject::Built { name, engine };
    let measured = figures::take(context, &label, subject, &[plain_ticks()]);
    if let Some(figures) = verdicts::keep(context.results, &label, measured)? {
        let function = figures.function(name, variant, context.firmware);
        context.results.functions.push(function);
    }
    Ok(())
}

fn plain_ticks() -> NamedHistory {
    NamedHistory::standard(ticks_and_halts(PLAIN_TICKS, false))
}

fn measure_tree(
    context: &mut MeasureContext<'_>,
    project: &Registered<'_>,
    name: &str,
    subjects: &[SubjectInfo<String>],
) -> Result<Vec<Estimate>, ItemError> {
    let mut estimates = Vec::new();
    let engines = engines(name, subjects)?;
    let subject = |engine| BoardSubject::built(name, engine);
    let definition = project
        .trees
        .get(name)
        .and_then(|it| it.definition.as_ref());
    let mut scenarios = project.scenarios.clone();
    scenarios.retain(|it| it.firmware_tree() == Some(name) && !it.is_update());
    // A tree is the standard that its if-else is held to.
    let standard = engines.iter().find(|&&it| it != Engine::IfElse);
    let standard = subject(*standard.unwrap_or(&Engine::IfElse));
    let histories = context.attempt(name, |client| {
        histories(client, &scenarios, standard, definition)
    })?;
    let mut traces = Vec::new();
    for &engine in &engines {
        let trace = |client: &mut Client| TracedForm::take(client, subject(engine), &histories);
        traces.push((engine, context.attempt(name, trace)?));
    }
    // A scenario answers for its own faults.
    let fault = traces.iter().find_map(|it| it.1.fault());
    if let Some(fault) = fault.filter(|_| scenarios.is_empty()) {
        let warning = format!("while it is measured, {fault}; a scenario can give it inputs");
        context.results.warn(name, warning);
    }
    if let Some(only) = context
        .options
        .engine
        .filter(|only| !engines.contains(only))
    {
        let warning = format!("the firmware has no `{only}` form of it to measure");
        context.results.warn(name, warning);
    }
    if let [(Engine::IfElse, if_else), (_, tree), ..] = &traces[..] {
        let result = compare(name, if_else, tree);
        let is_same = result.outcome == Outcome::Passed;
        context.results.scenarios.push(result);
        if !is_same {
            traces.remove(0);
        }
    }
    for (engine, trace) in traces.iter().filter(|it| context.options.includes(it.0)) {
        let label = format!("{name} ({engine})");
        let figures = figures::take(context, &label, subject(*engine), &histories)?;
        let mut benchmark = figures.benchmark(name, *engine, context.firmware);
        if *engine != Engine::IfElse {
            benchmark.nodes = profile::report_nodes(&trace.names);
            if trace.has_calls && context.options.in_depth {
                trace.profile(&figures.each_tick, &mut benchmark);
                let steps = trace.steps.iter().map(|step| &step.1);
                estimates.extend(
                    definition
                        .and_then(|tree| Estimate::new(&benchmark, tree, &trace.names, steps)),
                );
            }
        }
        benchmark.worst = Some(figures::slowest_seen(&benchmark));
        context.results.benchmarks.push(benchmark);
    }
    Ok(estimates)
}

/// The forms that a tree has, with the if-else first.
fn engines(name: &str, subjects: &[SubjectInfo<String>]) -> Result<Vec<Engine>, ItemError> {
    let forms = subjects
        .iter()
        .filter(|it| it.kind == SubjectKind::Tree && it.name == name);
    let engine = |info: &SubjectInfo<String>| {
        let mut known = [Engine::IfElse, Engine::Compiled, Engine::Table].into_iter();
        known
            .find(|&engine| engine.name() == info.engine)
            .ok_or_else(|| {
                ItemError::Unfit(format!(
                    "it is registered as {:?}: write \"compiled\", \"table\" or \"if-else\"",
                    info.engine
                ))
            })
    };
    let mut engines = forms.map(engine).collect::<Result<Vec<_>, _>>()?;
    engines.sort();
    Ok(engines)
}

/// The steps of each scenario that runs the tree, or else plain ticks.
fn histories(
    client: &mut Client,
    scenarios: &[&LoadedScenario],
    subject: BoardSubject<'_>,
    definition: Option<&Definition>,
) -> Result<Vec<NamedHistory>, AttemptError> {
    let mut histories = Vec::new();
    for scenario in scenarios {
        let mut log = ScenarioLog::default();
        // A scenario that fails is reported by its own run. Its steps up to there are as good as any.
        log.play(client, scenario, subject, definition)?;
        histories.push(NamedHistory {
            name: scenario.history_name(),
            id: scenario.history_id(),
            steps: log.history,
        });
    }
    histories.retain(|it| it.steps.iter().any(Step::is_tick));
    if histories.is_empty() {
        histories.push(plain_ticks());
    }
    Ok(histories)
}

/// What one form did in every step of every history.
struct TracedForm {
    names: TreeNames,
    has_calls: bool,
    steps: Vec<(Act, ObservedStep)>,
}

impl TracedForm {
    fn take(
        client: &mut Client,
        subject: BoardSubject<'_>,
        histories: &[NamedHistory],
    ) -> Result<Self, AttemptError> {
        let has_calls = matches!(
            subject.find(client, RunMode::Trace),
            Some((_, LeafSource::OwnTraced))
        );
        let names = subject.select_and_describe(client)?;
        let observe = names.observing(Observe {
            timing: true,
            ..Observe::default()
        });
        let mut steps = Vec::new();
        for history in histories {
            let batch = subject.selecting(client, RunMode::Trace, 0, observe)?;
            let observed = play(client, batch, Instant::ZERO, &history.steps)?;
            steps.extend(history.steps.iter().map(|step| step.act).zip(observed));
        }
        Ok(Self {
            names,
            has_calls,
            steps,
        })
    }

    /// The first script that faulted, in words.
    fn fault(&self) -> Option<String> {
        let fault = self.steps.iter().find_map(|step| step.1.fault.as_ref());
        Some(self.names.explain(fault?))
    }

    fn profile(&self, counted: &[Count], benchmark: &mut reports::Benchmark) {
        let ticks = self.steps.iter().filter(|step| step.0 == Act::Tick);
        let (names, ticks) = (&self.names, ticks.map(|step| &step.1).zip(counted));
        let node_of = |leaf| {
            let name = names.leaf_name(leaf);
            names.nodes().iter().position(|it| it.type_name == name)
        };
        profile::charge(benchmark, names, ticks, node_of);
    }

    fn spell(&self, step: &ObservedStep, with_calls: bool) -> String {
        let calls = if with_calls { &step.calls[..] } else { &[] };
        let calls = spell_calls(&self.names.name_calls(calls));
        format!("{calls} → {:?}", step.status)
    }
}

/// An if-else that does other work than the tree is no baseline for it.
fn compare(name: &str, if_else: &TracedForm, tree: &TracedForm) -> reports::Scenario {
    let mut result =
        reports::Scenario::new(format!("{name}: if-else does as the tree"), Outcome::Passed);
    let with_calls = if_else.has_calls && tree.has_calls;
    if !with_calls {
        result.skipped_checks.push(SkippedCheck {
            check: "the same calls".into(),
            reason: "both must be registered with traced leaves too; only statuses were compared"
                .into(),
        });
    }
    for (number, (theirs, ours)) in (1..).zip(if_else.steps.iter().zip(&tree.steps)) {
        let actual = if_else.spell(&theirs.1, with_calls);
        let expected = tree.spell(&ours.1, with_calls);
        if actual != expected {
            let message =
                "the if-else differs from the tree on the same inputs, so it was not measured";
            result.outcome = Outcome::Failed;
            result.failure = Some(Failure {
                step: Some(format!("move {number} of the tree's scenarios")),
                ..verdicts::mismatch(message, expected, actual)
            });
            break;
        }
    }
    result
}
