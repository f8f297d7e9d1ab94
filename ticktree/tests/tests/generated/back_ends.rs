//! On random scripts and values, generated Rust, bytecode and a naive evaluator all agree.

use fastrand::Rng;
use ticktree::ScriptId;
use ticktree_xml::blackboard::{Blackboard, Constant, Fault, Program, Type};

use crate::random::{GIVEN, batch};
use crate::reference::{Entries, evaluate, number};

include!(concat!(env!("OUT_DIR"), "/scripts.rs"));

/// A value for most entries. `extreme` ones provoke overflows.
fn values(rng: &mut Rng, extreme: bool) -> Vec<(&'static str, Constant)> {
    let texts = ["", "a", "2", "-1.5", "true", "idle", "idle, or nearly so"];
    let value = |(name, stored)| {
        let value = match (stored, extreme && rng.bool()) {
            (Type::Bool, _) => rng.bool().into(),
            _ if name == "b" => [0, 1, 3, 255][rng.usize(..4)].into(),
            (Type::Long, _) => [0, 2, 0x8000_0001_i64, 0xFFFF_FFFF][rng.usize(..4)].into(),
            (_, extreme) if name == "f" => {
                let usual = [0.1, -0.0, 2.5, 2.0, -3.0, 1e-8][rng.usize(..6)];
                f64::from(if extreme {
                    [f32::MAX, f32::NAN][rng.usize(..2)]
                } else {
                    usual
                })
                .into()
            }
            (Type::Int, false) => rng.i32(-3..=4).into(),
            (Type::Int, true) => [i32::MIN, i32::MAX, 46_341, -65_536][rng.usize(..4)].into(),
            (Type::Real, false) => (f64::from(rng.i32(-8..=12)) / 4.0).into(),
            (Type::Real, true) => [1e300, -1e-300, 3e9, f64::NAN][rng.usize(..4)].into(),
            (_, false) => texts[rng.usize(..texts.len())].into(),
            (_, true) => "9".repeat(rng.usize(..64)).as_str().into(),
        };
        (rng.u8(..20) > 0).then_some((name, value))
    };
    GIVEN.into_iter().filter_map(value).collect()
}

fn give(board: &mut impl Blackboard, program: &Program, values: &[(&str, Constant)]) {
    for (name, value) in values {
        let entry = program.find(name).unwrap().id;
        board.set(entry, value.as_value()).unwrap();
    }
}

fn contents(board: &impl Blackboard, program: &Program) -> Entries {
    let entries = program.entries().iter();
    let value = |entry: &ticktree_xml::blackboard::BlackboardEntry| {
        Some((entry.name.clone(), board.get(entry.id)?.into()))
    };
    entries.filter_map(value).collect()
}

#[test]
fn both_back_ends_agree_in_results_entries_and_faults() {
    let (scripts, program) = batch(BATCH.0, BATCH.1);
    let (fresh, mut rng) = (program.interpreter(), Rng::with_seed(BATCH.0));
    for (id, statements) in scripts.iter().enumerate() {
        for _ in 0..20 {
            let values = values(&mut rng, true);
            let (mut compiled, mut table) = (Compiled::new(), fresh.clone());
            give(&mut compiled, &program, &values);
            give(&mut table, &program, &values);
            let results = [SCRIPTS[id](&mut compiled), table.run(ScriptId(id as u16))];
            let context = || format!("{statements:?} on {values:?}");
            assert_eq!(results[0], results[1], "{}", context());
            assert_eq!(compiled.take_fault(), table.take_fault(), "{}", context());
            // As text, so that a NaN equals itself.
            assert_eq!(
                format!("{:?}", contents(&compiled, &program)),
                format!("{:?}", contents(&table, &program)),
                "{}",
                context()
            );
        }
    }
}

#[test]
fn the_stated_size_is_that_of_the_struct() {
    let (_, program) = batch(BATCH.0, BATCH.1);
    let entries = ticktree_xml::blackboard::rust::EntriesType::new(&program, "Compiled");
    assert_eq!(entries.layout(), std::alloc::Layout::new::<Compiled>());
}

#[test]
fn integers_give_the_answers_that_reals_would() {
    let (scripts, program) = batch(BATCH.0, BATCH.1);
    let (fresh, mut rng) = (program.interpreter(), Rng::with_seed(BATCH.0));
    let mut completed = 0;
    for (id, statements) in scripts.iter().enumerate() {
        for _ in 0..20 {
            let values = values(&mut rng, false);
            let mut table = fresh.clone();
            give(&mut table, &program, &values);
            let result = table.run(ScriptId(id as u16));
            if table
                .take_fault()
                .is_some_and(|it| it.fault == Fault::Overflow)
            {
                continue;
            }

            let as_int = |value: &Constant| match value {
                Constant::Bool(flag) => Constant::Int((*flag).into()),
                value => value.clone(),
            };
            let entries = values
                .iter()
                .map(|(name, value)| (name.to_string(), as_int(value)));
            let mut entries: Entries = entries.collect();
            let last =
                (statements.iter()).try_fold(None, |_, it| evaluate(it, &mut entries).map(Some));
            let expected = last.flatten().and_then(|last| number(&last));

            let text: Vec<_> = statements.iter().map(ToString::to_string).collect();
            let context = format!("{} on {values:?}", text.join("; "));
            assert_eq!(result, expected.map(|it| i32::from(it != 0.0)), "{context}");
            let actual = contents(&table, &program);
            let same = actual.keys().eq(entries.keys())
                && actual
                    .values()
                    .zip(entries.values())
                    .all(|(a, b)| a.matches(b));
            assert!(same, "{context}\n{actual:?}\n{entries:?}");
            completed += usize::from(result.is_some());
        }
    }
    assert!(
        completed > 5 * scripts.len(),
        "only {completed} ran to the end"
    );
}
