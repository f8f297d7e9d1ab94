//! Random trees with scripts, measured bare in one run and under random scenarios in another.
//!
//! `PROPERTY_SCALE` gives so many times as many trees, and `PROPERTY_SEED` gives others.

use std::collections::BTreeMap;
use std::fmt::Write;

use fastrand::Rng;
use tickbench_model::random::{TreeRecipe, Trial};
use tickbench_model::trace::{Case, answer_letter, status_letter};
use tickbench_model::{Act, HostBindings, HostLeaves, Model, ModelTree, Value};
use tickbench_reports::Coverage;
use ticktree::{Answer, Inspect, Instant, LeafId, Millis};
use ticktree_xml::blackboard::{Blackboard, BlackboardEntry, BlackboardOptions, Purpose, Type};
use ticktree_xml::{Definition, LeafKind, Options};

use super::{FORMS, taken, worst};
use crate::sandbox::{Sandbox, benchmark};

const TREES: u64 = 10;
const SCENARIOS_A_TREE: usize = 3;
const STEPS: usize = 60;

/// They share entries, so that one script steers another.
const EFFECTS: [&str; 6] = [
    "a := !a",
    "a := false",
    "b := true",
    "b := a || b",
    "n := 3; m := n * 7",
    "r := 1.5; r = r * r",
];
const TESTS: [&str; 6] = ["a", "!a", "b", "a || b", "b ? a : true", "n == 3"];

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// A random tree's own scripts work on numbers, which no search can exhaust. Most are replaced.
fn random_xml(rng: &mut Rng) -> String {
    let seed = rng.u64(..);
    let trial = Trial::random(TreeRecipe::of(rng.usize(4..10)).grow(seed), 1, seed);
    let xml = trial.to_case(String::new()).unwrap().xml;
    let parts = xml.split('"').map(|part| match part.strip_prefix('v') {
        Some(number) if number.parse::<u16>().is_ok() => TESTS[rng.usize(..TESTS.len())],
        _ if part.starts_with("{v") && rng.u8(..4) > 0 => "1",
        _ if part.starts_with("log = ") => EFFECTS[rng.usize(..EFFECTS.len())],
        _ => part,
    });
    parts.collect::<Vec<_>>().join("\"")
}

fn load(xml: &str) -> Option<Definition> {
    let options = Options {
        outside: BlackboardOptions::new(Purpose::Ship),
        ..Options::tree(Case::TREE)
    };
    Definition::parse(xml, &options).ok()
}

/// Each leaf's answers, which go round.
struct Answers(Vec<(Vec<Answer>, usize)>);

impl HostLeaves for Answers {
    fn call(&mut self, leaf: LeafId, _: LeafKind) -> Answer {
        let (answers, taken) = &mut self.0[leaf.index()];
        *taken += 1;
        answers[(*taken - 1) % answers.len()]
    }

    fn halt(&mut self, _: LeafId) {}
}

fn random_value(entry: &BlackboardEntry, rng: &mut Rng) -> Option<Value> {
    Some(match entry.stored {
        Type::Bool => Value::Bool(rng.bool()),
        Type::Int | Type::Long => Value::Int(rng.i64(0..5)),
        Type::Real => Value::Real(rng.f64() * 100.0),
        Type::Text | Type::Opaque => return None,
    })
}

/// A scenario that expects what the model does. It ends before any step in which a script faults,
/// and is `None` if that leaves no tick.
fn random_scenario(definition: &Definition, file: &str, rng: &mut Rng) -> Option<String> {
    let mut text = format!(
        "tree = {file:?}\nengine = \"both\"\nbudget = {{ cycles = 9999999, ram_bytes = 99999 }}\n"
    );
    let mut answers = Answers(Vec::new());
    for leaf in definition.leaves() {
        let all = [
            Answer::Success,
            Answer::Success,
            Answer::Failure,
            Answer::Running,
        ];
        let kinds = if leaf.kind == LeafKind::Action { 4 } else { 3 };
        let list: Vec<_> = (0..rng.usize(1..12))
            .map(|_| all[rng.usize(..kinds)])
            .collect();
        let letters: Vec<_> = list
            .iter()
            .map(|&it| answer_letter(it).to_string())
            .collect();
        writeln!(text, "leaves.{} = {letters:?}", leaf.name).unwrap();
        answers.0.push((list, 0));
    }
    let shape = ModelTree::from(definition);
    let mut model = Model::new(&shape, HostBindings::new(definition));
    let (mut now, mut is_fresh, mut has_tick) = (Instant::ZERO, true, false);
    for _ in 0..STEPS {
        let mut writes = BTreeMap::new();
        for entry in definition
            .blackboard()
            .entries()
            .iter()
            .filter(|it| it.root)
        {
            let is_written = is_fresh && entry.input || rng.u8(..4) == 0;
            if let Some(value) = random_value(entry, rng).filter(|_| is_written) {
                let blackboard = &mut model.bindings_mut().blackboard;
                blackboard.set(entry.id, value.as_script()).unwrap();
                writes.insert(&entry.name, value);
            }
        }
        let (act, verb) = match rng.u8(..16) {
            0 => (Act::Reset, "reset"),
            1 => (Act::Halt, "halt"),
            _ => (Act::Tick, "tick"),
        };
        act.apply(&mut model, &mut answers, now);
        if model.bindings_mut().blackboard.take_fault().is_some() {
            break;
        }
        writeln!(text, "[[step]]\ndo = {verb:?}").unwrap();
        for (name, value) in writes {
            writeln!(text, "blackboard.{name} = {value}").unwrap();
        }
        if act == Act::Tick {
            let (status, pause) = (status_letter(model.status()), [0, 1, 2, 9][rng.usize(..4)]);
            writeln!(text, "expect.status = \"{status}\"\nevery_ms = {pause}").unwrap();
            (now, has_tick) = (now + Millis(pause), true);
        }
        is_fresh = act == Act::Reset;
    }
    has_tick.then_some(text)
}

#[test]
fn no_scenario_beats_an_exhaustive_figure_or_takes_other_ram_than_its_bare_tree() {
    let mut rng = Rng::with_seed(setting("PROPERTY_SEED", 0));
    let count = (TREES * setting("PROPERTY_SCALE", 1)) as usize;
    let sandbox = Sandbox::new();
    let mut trees = Vec::new();
    while trees.len() < count {
        let (name, xml) = (format!("t{}", trees.len()), random_xml(&mut rng));
        let Some(definition) = load(&xml).filter(|it| it.blackboard().script_count() > 0) else {
            continue;
        };
        let file = format!("../{name}.xml");
        let scenarios =
            (0..SCENARIOS_A_TREE).map(|_| random_scenario(&definition, &file, &mut rng));
        let Some(scenarios) = scenarios.collect::<Option<Vec<_>>>() else {
            continue;
        };
        for (index, text) in scenarios.iter().enumerate() {
            sandbox.write(&format!("scenarios/{name}-{index}.toml"), text);
        }
        sandbox.write(&format!("{name}.xml"), &xml);
        trees.push((name, xml));
    }
    let files: Vec<_> = trees
        .iter()
        .map(|(name, _)| format!("{name}.xml"))
        .collect();
    let bare = sandbox
        .run(&format!("hil {}", files.join(" ")))
        .exits(0)
        .results();
    let played = sandbox.run("hil scenarios").exits(0).results();

    let mut exhaustive = 0;
    for ((name, xml), engine) in trees.iter().flat_map(|tree| FORMS.map(|form| (tree, form))) {
        let bare = benchmark(&bare, name, engine);
        let is_exhaustive = worst(bare).coverage == Coverage::Exhaustive;
        exhaustive += usize::from(is_exhaustive);
        for scenario in (0..SCENARIOS_A_TREE).map(|index| format!("{name}-{index}")) {
            let [tick, ram] = ["tick", "RAM"].map(|what| taken(&played, &scenario, engine, what));
            assert_eq!(Some(ram), bare.ram_bytes, "{engine}: {xml}");
            let checked = sandbox.run(&format!("check {}.xml", bare.tree)).stdout;
            let row = checked
                .lines()
                .find(|line| line.starts_with("  RAM  "))
                .unwrap();
            let mut sizes = row.split(' ').filter_map(|word| word.parse::<u64>().ok());
            let position = usize::from(engine == tickbench_reports::Engine::Table);
            assert_eq!(sizes.nth(position), Some(ram), "{engine}: {xml}");
            assert!(
                !is_exhaustive || tick <= worst(bare).cycles,
                "{engine}: {tick}: {xml}"
            );
        }
    }
    assert!(
        exhaustive >= count / 2,
        "only {exhaustive} were exhaustive: {trees:#?}"
    );
}
