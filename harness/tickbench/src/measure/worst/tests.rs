//! The search on the board, against random histories that share no code with it.

use fastrand::Rng;
use tickbench_image::OptLevel;
use tickbench_model::random::{TreeRecipe, Trial};
use tickbench_model::trace::{self, Case, entry_name};
use tickbench_model::worst::LeafCosts;
use tickbench_model::{Act, Value};
use tickbench_rig::BoardOptions;
use ticktree::{Answer, Instant, Millis};
use ticktree_xml::Definition;
use ticktree_xml::blackboard::{Program, Type};

use super::*;
use crate::board::BoardSession;
use crate::image_builder::{ImageBuilder, ImageNeeds};
use crate::progress::RunProgress;
use crate::tree::LoadedTree;

fn scale() -> u64 {
    std::env::var("PROPERTY_SCALE").map_or(1, |scale| scale.parse().unwrap())
}

fn shipped(xml: String) -> Case {
    Case {
        id: String::new(),
        xml,
        leaves: Default::default(),
        start: Instant::ZERO,
        default_inputs: false,
        shipped: true,
        stateful_actions: false,
        steps: Vec::new(),
    }
}

fn load(xml: &str) -> LoadedTree {
    let canonical = Definition::parse(xml, &Default::default())
        .unwrap()
        .to_xml();
    let case = shipped(canonical);
    LoadedTree::new(Definition::parse(&case.xml, &case.options()).unwrap()).unwrap()
}

fn random_writes(program: &Program, chance: f32, rng: &mut Rng) -> trace::RootEntries {
    let entries = program.entries().iter();
    let entries = entries.filter(|it| it.input || it.writable && it.stored != Type::Text);
    let writes = entries.filter_map(|entry| {
        let value = match entry.stored {
            Type::Bool => Value::Bool(rng.bool()),
            Type::Int | Type::Long => Value::Int(rng.i64(-2..120) >> rng.u8(..6)),
            Type::Real => Value::Real(rng.f64() * [1.0, -3.0, 100.0][rng.usize(..3)]),
            Type::Text => Value::Text(["", "1", "true", "idle"][rng.usize(..4)].into()),
            Type::Opaque => return None,
        };
        let fits = entry
            .number
            .is_none_or(|it| it.fit(value.as_script()).is_ok());
        (rng.f32() < chance && fits).then(|| (entry_name(program, entry.id), value))
    });
    writes.collect()
}

fn random_history(tree: &LoadedTree, steps: usize, seed: u64) -> Vec<Step> {
    let (definition, mut rng) = (tree.definition(), Rng::with_seed(seed));
    let program = definition.blackboard();
    let mut case = shipped(definition.to_xml());
    let odds = ["SFR", "SSSSFRR", "SSSSSSSSFR", "SFFFR", "SFRRR"][seed as usize % 5];
    for leaf in definition.leaves() {
        let answers = (0..rng.usize(200..300)).map(|_| match rng.choice(odds.bytes()) {
            Some(b'S') => Answer::Success,
            Some(b'F') => Answer::Failure,
            _ => Answer::Running,
        });
        case.leaves.insert(leaf.name.clone(), answers.collect());
    }
    let steps = (0..steps).map(|_| trace::CaseStep {
        advance: Millis([0, 1, 10, 10, 600, 2500, 70_000][rng.usize(..7)]),
        set: random_writes(program, 0.2, &mut rng),
        act: match rng.u8(..60) {
            0 => Act::Reset,
            1..3 => Act::Halt,
            _ => Act::Tick,
        },
        expected: Default::default(),
    });
    case.steps = steps.collect();
    // Most histories give a fresh tree its inputs.
    let mut is_fresh = true;
    for step in case.steps.iter_mut().filter(|_| seed % 4 != 3) {
        if is_fresh {
            step.set.extend(random_writes(program, 1.0, &mut rng));
        }
        is_fresh = step.act == Act::Reset;
    }
    let outcomes = tickbench_model::play(&case).unwrap();
    for (step, outcome) in case.steps.iter_mut().zip(outcomes) {
        step.expected = outcome;
    }
    case.history(program).unwrap()
}

/// What came of one form.
struct Contest {
    worst: WorstTick,
    stack_bytes: Option<u32>,
    random_cycles: u64,
    random_stack_bytes: Option<u32>,
}

/// Searches both forms of each tree, and gives each so many random histories of so many steps.
fn contests(
    trees: &[LoadedTree],
    budget: SearchBudget,
    (histories, steps): (u64, usize),
    mut judge: impl FnMut(&LoadedTree, Contest),
) {
    let selection = BoardOptions::default().select().unwrap();
    let mut session = BoardSession::open(&selection, None, RunProgress::hidden()).unwrap();
    let builder = ImageBuilder::new(&selection, OptLevel::default(), RunProgress::hidden());
    let ran = builder.for_each(
        trees,
        |tree| ImageNeeds {
            counted: Some(tree),
            tables: true,
            ..ImageNeeds::default()
        },
        |tree, firmware| {
            let firmware = firmware?;
            let searched = SearchSpace::new(tree.definition(), LeafCosts::default());
            let search = Search::new(&searched, budget);
            let histories = (0..histories).map(|seed| random_history(tree, steps, 1000 + seed));
            let histories: Vec<_> = histories.collect();
            for subject in [Engine::Compiled, Engine::Table].map(|it| BoardSubject::of(tree, it)) {
                let contest = session.attempt("test", firmware, |client| {
                    let mut board = BoardTimer::new(client, subject, 1);
                    let worst = search.measure(&mut board)?.unwrap();
                    let again = board.time(&worst.history)?.pop();
                    let uncollected = board.slowest_uncollected(&worst.history)?;
                    assert!([again, uncollected].contains(&Some(worst.cost as u32)));
                    let mut contest = Contest {
                        worst,
                        stack_bytes: board.stack_bytes,
                        random_cycles: 0,
                        random_stack_bytes: None,
                    };
                    for history in &histories {
                        let once = count(client, subject, history)?;
                        // A repeat leaves the scripts' faults uncollected.
                        let again = repeat(client, subject, history, &once, 1)?.into_keys();
                        let most = again.chain(once.ticks).max().unwrap();
                        contest.random_cycles = contest.random_cycles.max(most.into());
                        contest.random_stack_bytes =
                            contest.random_stack_bytes.max(once.stack_bytes);
                    }
                    Ok(contest)
                })?;
                judge(tree, contest);
            }
            Ok(())
        },
    );
    ran.unwrap();
}

#[track_caller]
fn assert_unbeaten(tree: &LoadedTree, contest: &Contest) {
    let found = (contest.worst.cost, contest.stack_bytes);
    let random = (contest.random_cycles, contest.random_stack_bytes);
    assert!(
        found.0 >= random.0 && found.1 >= random.1,
        "{random:?} beats {found:?} in {}",
        tree.definition().to_xml()
    );
}

#[test]
fn no_tick_on_the_board_costs_more_than_an_exhaustive_figure() {
    let random_tree = |seed| {
        let recipe = TreeRecipe {
            scripts: seed % 2 == 0,
            ..TreeRecipe::of(5 + seed as usize % 6)
        };
        let trial = Trial::random(recipe.grow(seed), 1, seed);
        load(&trial.to_case(String::new()).unwrap().xml)
    };
    let mut trees: Vec<_> = (0..20 * scale()).map(random_tree).collect();
    trees.push(load(include_str!("../../../tests/cli/searches/guard.xml")));
    let budget = SearchBudget {
        guided_calls: 0,
        ..SearchBudget::USUAL
    };
    let mut exhaustive = 0;
    contests(&trees, budget, (4, 100), |tree, contest| {
        if contest.worst.coverage == tickbench_model::worst::Coverage::Exhaustive {
            exhaustive += 1;
            assert_unbeaten(tree, &contest);
        }
    });
    assert!(exhaustive > trees.len(), "{exhaustive}");
}

#[test]
fn random_histories_beat_neither_the_cycles_nor_the_stack_that_were_found() {
    let vacuum = load(include_str!("../../../tests/cli/searches/vacuum.xml"));
    contests(
        &[vacuum],
        SearchBudget::USUAL,
        (10 * scale(), 500),
        |tree, contest| {
            assert_unbeaten(tree, &contest);
        },
    );
}
