//! Measures what an image registers with leaves of its own: a user's trees, their if-else, and
//! timed functions.

use std::collections::BTreeMap;

use tickbench_model::trace::{Act, Call, spell_calls};
use tickbench_reports::{self as reports, Engine, Failure, Outcome, SkippedCheck};
use tickbench_wire::{Count, Kind, Leaves, Observe, SubjectInfo};
use ticktree_xml::Definition;

use super::estimate::{self, Estimate};
use super::figures::History;
use super::workload::ticks_and_halts;
use super::{Bench, figures, profile};
use crate::board::{Client, Setback, Trouble};
use crate::drive::{Aim, Beat, Move, Observed, Subject};
use crate::scenario::{Played, Prepared, play};
use crate::tree::{Outline, OwnTree, engine_name};
use crate::verdicts;

/// Calls of a function, and ticks of a tree that no scenario drives.
const PLAIN_TICKS: usize = 121;

/// What the project says about the firmware's trees.
pub struct Registered<'a> {
    /// Scenarios give a tree the inputs with which it is measured.
    pub scenarios: Vec<&'a Prepared>,
    /// What the image says of its trees, by name.
    pub trees: &'a BTreeMap<String, OwnTree>,
    /// Whether the name filters let a subject through.
    pub is_wanted: &'a dyn Fn(&str) -> bool,
}

/// Measures every wanted subject. One that fails is recorded as failed, and the others go on.
pub fn measure_registered(
    bench: &mut Bench<'_>,
    project: &Registered<'_>,
) -> Result<Vec<Estimate>, Setback> {
    let mut estimates = Vec::new();
    let mut subjects = bench
        .session
        .attempt("the list of subjects", bench.firmware, |client| {
            Ok(client.subjects().to_vec())
        })?;
    subjects.retain(|it| it.leaves == Leaves::Own && (project.is_wanted)(&it.name));
    for (index, info) in subjects.iter().enumerate() {
        let earlier = || {
            subjects[..index]
                .iter()
                .filter(|it| it.name == info.name && it.kind == info.kind)
        };
        if earlier().any(|it| it.engine == info.engine) {
            let (name, engine) = (&info.name, &info.engine);
            return Err(Setback::Unfit(format!(
                "the firmware registers {name:?} twice as {engine:?}: rename one"
            )));
        }
        match info.kind {
            Kind::Tree if earlier().next().is_none() => {
                let measured = measure_tree(bench, project, &info.name, &subjects);
                verdicts::keep(
                    bench.results,
                    &format!("{} (measurement)", info.name),
                    measured,
                    |_, more| estimates.extend(more),
                )?;
            }
            Kind::Function => measure_function(bench, info)?,
            Kind::Tree | Kind::Study => {}
        }
    }
    Ok(estimates)
}

fn measure_function(bench: &mut Bench<'_>, info: &SubjectInfo<String>) -> Result<(), Setback> {
    let (name, engine) = (&*info.name, &*info.engine);
    let variant = Some(engine).filter(|&engine| engine != "function");
    let label = variant.map_or(name.to_owned(), |variant| format!("{name} ({variant})"));
    let calls = ticks_and_halts(PLAIN_TICKS, false).into_iter();
    let calls = calls.map(|made| Beat::new(made, [], None)).collect();
    let measured = figures::take(
        bench,
        &label,
        Subject::Built { name, engine },
        &[History::standard(calls)],
    );
    let function = measured.map(|figures| figures.function(name, variant, bench.firmware));
    verdicts::keep(bench.results, &label, function, |results, it| {
        results.functions.push(it)
    })
}

fn measure_tree(
    bench: &mut Bench<'_>,
    project: &Registered<'_>,
    name: &str,
    subjects: &[SubjectInfo<String>],
) -> Result<Vec<Estimate>, Setback> {
    let mut estimates = Vec::new();
    let engines = engines(name, subjects)?;
    let subject = |engine| Subject::Built {
        name,
        engine: engine_name(engine),
    };
    let definition = project
        .trees
        .get(name)
        .and_then(|it| it.definition.as_ref());
    // A tree is the standard that its if-else is held to.
    let standard = subject(
        *engines
            .iter()
            .find(|&&it| it != Engine::IfElse)
            .unwrap_or(&Engine::IfElse),
    );
    let histories = bench.session.attempt(name, bench.firmware, |client| {
        histories(client, project, name, standard, definition)
    })?;
    let mut traces = Vec::new();
    for &engine in &engines {
        let trace = |client: &mut Client| Trace::take(client, subject(engine), &histories);
        traces.push((engine, bench.session.attempt(name, bench.firmware, trace)?));
    }
    // A scenario answers for its own faults.
    let is_driven = project
        .scenarios
        .iter()
        .any(|it| it.firmware_tree() == Some(name));
    if let (false, Some(fault)) = (is_driven, traces.iter().find_map(|it| it.1.fault())) {
        let warning = format!("while it is measured, {fault}; a scenario can give it inputs");
        bench.results.warn(name, warning);
    }
    if let Some(only) = bench.method.engine.filter(|only| !engines.contains(only)) {
        let warning = format!("the firmware has no `{only}` form of it to measure");
        bench.results.warn(name, warning);
    }
    if let [(Engine::IfElse, if_else), (_, tree), ..] = &traces[..] {
        let result = compare(name, if_else, tree);
        let is_same = result.outcome == Outcome::Passed;
        bench.results.scenarios.push(result);
        if !is_same {
            traces.remove(0);
        }
    }
    for (engine, trace) in traces.iter().filter(|it| bench.method.includes(it.0)) {
        let label = format!("{name} ({engine})");
        let figures = figures::take(bench, &label, subject(*engine), &histories)?;
        let mut benchmark = figures.benchmark(name, *engine, bench.firmware);
        if *engine != Engine::IfElse {
            benchmark.nodes = profile::shape(&trace.outline);
            if trace.has_calls && bench.method.in_depth {
                trace.profile(&figures.each_tick, &mut benchmark);
                let steps = trace.steps.iter().map(|step| &step.1);
                estimates.extend(
                    definition
                        .and_then(|tree| Estimate::new(&benchmark, tree, &trace.outline, steps)),
                );
            }
        }
        benchmark.worst = Some(estimate::seen(&benchmark));
        bench.results.benchmarks.push(benchmark);
    }
    Ok(estimates)
}

/// The forms that a tree has, with the if-else first.
fn engines(name: &str, subjects: &[SubjectInfo<String>]) -> Result<Vec<Engine>, Setback> {
    let forms = subjects
        .iter()
        .filter(|it| it.kind == Kind::Tree && it.name == name);
    let engine = |info: &SubjectInfo<String>| {
        let mut known = [Engine::IfElse, Engine::Compiled, Engine::Table].into_iter();
        known
            .find(|&engine| engine_name(engine) == info.engine)
            .ok_or_else(|| {
                Setback::Unfit(format!(
                    "it is registered as {:?}: write \"compiled\", \"table\" or \"if-else\"",
                    info.engine
                ))
            })
    };
    let mut engines = forms.map(engine).collect::<Result<Vec<_>, _>>()?;
    engines.sort();
    Ok(engines)
}

/// The moves of each scenario that runs the tree, or else plain ticks.
fn histories(
    client: &mut Client,
    project: &Registered<'_>,
    name: &str,
    subject: Subject<'_>,
    definition: Option<&Definition>,
) -> Result<Vec<History>, Trouble> {
    let mut histories = Vec::new();
    for scenario in project
        .scenarios
        .iter()
        .filter(|it| it.firmware_tree() == Some(name))
    {
        let mut played = Played::default();
        // A scenario that fails is reported by its own run. Its moves up to there are as good as any.
        play(client, scenario, subject, definition, &mut played)?;
        histories.push(History {
            name: scenario.history_name(),
            id: scenario.history_id(),
            beats: played.beats,
        });
    }
    histories.retain(|it: &History| it.beats.iter().any(|beat| beat.made.act == Act::Tick));
    if histories.is_empty() {
        let ticks = ticks_and_halts(PLAIN_TICKS, false).into_iter();
        let beats = ticks.map(|made| Beat::new(made, [], None));
        histories.push(History::standard(beats.collect()));
    }
    Ok(histories)
}

/// What one form did in every move of every history.
struct Trace {
    outline: Outline,
    has_calls: bool,
    steps: Vec<(Act, Observed)>,
}

impl Trace {
    fn take(
        client: &mut Client,
        subject: Subject<'_>,
        histories: &[History],
    ) -> Result<Self, Trouble> {
        let has_calls = matches!(
            subject.find(client, Aim::Trace),
            Some((_, Leaves::OwnTraced))
        );
        client.exchange(&subject.selecting(client, Aim::Trace, 0, Observe::default())?)?;
        let outline = Outline::of_selected(client)?;
        let observe = outline.observing(Observe {
            timing: true,
            ..Observe::default()
        });
        let mut steps = Vec::new();
        for History { beats, .. } in histories {
            let mut batch = subject.selecting(client, Aim::Trace, 0, observe)?;
            for step in beats.iter().map(|beat| &beat.made).flat_map(Move::steps) {
                batch.step(step);
            }
            let observed = Observed::all(client.exchange(&batch)?, beats.len())?;
            steps.extend(beats.iter().map(|beat| beat.made.act).zip(observed));
        }
        Ok(Self {
            outline,
            has_calls,
            steps,
        })
    }

    /// The first script that faulted, in words.
    fn fault(&self) -> Option<String> {
        let fault = self.steps.iter().find_map(|step| step.1.fault.as_ref());
        Some(self.outline.explain(fault?))
    }

    fn profile(&self, counted: &[Count], benchmark: &mut reports::Benchmark) {
        let ticks = self.steps.iter().filter(|step| step.0 == Act::Tick);
        let node_of = |leaf| {
            let name = self.outline.leaf_name(leaf);
            self.outline
                .nodes()
                .iter()
                .position(|node| node.type_name == name)
        };
        profile::charge(
            benchmark,
            &self.outline,
            ticks.map(|step| &step.1).zip(counted),
            node_of,
        );
    }

    fn spell(&self, step: &Observed, with_calls: bool) -> String {
        let call = |&(leaf, event)| Call {
            leaf: self.outline.leaf_name(leaf).to_owned(),
            event,
        };
        let calls: Vec<Call> = step.calls.iter().filter(|_| with_calls).map(call).collect();
        format!("{} → {:?}", spell_calls(&calls), step.status)
    }
}

/// An if-else that does other work than the tree is no baseline for it.
fn compare(name: &str, if_else: &Trace, tree: &Trace) -> reports::Scenario {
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
        let (actual, expected) = (
            if_else.spell(&theirs.1, with_calls),
            tree.spell(&ours.1, with_calls),
        );
        if actual != expected {
            result.outcome = Outcome::Failed;
            result.failure = Some(Failure {
                message:
                    "the if-else differs from the tree on the same inputs, so it was not measured"
                        .into(),
                step: Some(format!("move {number} of the tree's scenarios")),
                expected: Some(expected),
                actual: Some(actual),
                detail: Vec::new(),
            });
            break;
        }
    }
    result
}
