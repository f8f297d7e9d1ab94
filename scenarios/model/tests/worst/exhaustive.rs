use std::convert::Infallible;

use tickbench_model::random::TreeRecipe;
use tickbench_model::worst::{Coverage, LeafCosts, Search, SearchBudget, SearchSpace, TickTimer};
use tickbench_model::{Act, HostBindings, Model, ModelTree, Step};
use ticktree::{Answer, Instant, LeafId};
use ticktree_xml::Definition;

use crate::{PriceList, Till, random_tree, random_worst, search, search_within, tree};

/// Every list of answers from every state of the model, which shares nothing with the search's map.
fn brute_force(definition: &Definition) -> u64 {
    let model_tree = ModelTree::from(definition);
    let mut states = vec![Model::new(&model_tree, HostBindings::new(definition))];
    let (mut next, mut worst) = (0, 0);
    while let Some(state) = states.get(next).cloned() {
        let mut lists = vec![(Act::Tick, vec![]), (Act::Halt, vec![])];
        while let Some((act, answers)) = lists.pop() {
            let (mut after, mut till) = (state.clone(), Till::new(answers));
            act.apply(&mut after, &mut till, Instant::ZERO);
            if till.calls > till.answers.len() {
                let all = [Answer::Success, Answer::Failure, Answer::Running];
                lists.extend(all.map(|answer| (act, [&till.answers[..], &[answer]].concat())));
                continue;
            }
            worst = worst.max(if act == Act::Tick { till.total } else { 0 });
            if !states.iter().any(|known| known.is_in_the_state_of(&after)) {
                states.push(after);
            }
        }
        next += 1;
    }
    worst.into()
}

/// Too small a budget for any map, so that the guided search is put to the same test.
const NO_MAP: SearchBudget = SearchBudget {
    exhaustive_calls: 0,
    ..SearchBudget::USUAL
};

#[test]
fn both_searches_agree_with_brute_force() {
    let recipe = |seed| TreeRecipe {
        scripts: false,
        timers: false,
        controls: false,
        ..TreeRecipe::of(3 + seed as usize % 8)
    };
    let trees = (0..).map(|seed| random_tree(recipe(seed), seed));
    // The model counts the rounds of an endless loop, so it would never run out of states.
    let finite = trees.filter(|tree| {
        !["\"-1\"", "count=\"0\""]
            .iter()
            .any(|endless| tree.to_xml().contains(endless))
    });
    let mut exhaustive = 0;
    for definition in finite.filter(|tree| tree.leaves().len() <= 5).take(50) {
        let (worst, expected) = (search(&definition), brute_force(&definition));
        assert_eq!(worst.cost, expected, "{definition:?}");
        exhaustive += usize::from(worst.coverage == Coverage::Exhaustive);
        let guided = search_within(&definition, NO_MAP);
        assert_eq!(
            (guided.cost, guided.coverage),
            (expected, Coverage::Found),
            "{definition:?}"
        );
    }
    assert!(exhaustive >= 47, "{exhaustive}");
}

#[test]
fn no_tick_of_any_run_exceeds_an_exhaustive_figure() {
    let mut exhaustive = 0;
    for seed in 0..60 {
        let definition = random_tree(
            TreeRecipe {
                scripts: seed % 4 == 0,
                ..TreeRecipe::of(3 + seed as usize % 10)
            },
            seed,
        );
        let worst = search(&definition);
        if worst.coverage == Coverage::Exhaustive {
            exhaustive += 1;
            assert!(
                random_worst(&definition, 2000) <= worst.cost,
                "{definition:?}"
            );
        }
    }
    assert!(exhaustive >= 30, "{exhaustive}");
}

#[test]
fn only_what_can_be_enumerated_is_called_exhaustive() {
    let coverage = |nodes| search(&tree(nodes)).coverage;
    assert_eq!(
        coverage(r#"<Script code="n := 1; m := 4 / n"/>"#),
        Coverage::Exhaustive
    );
    assert_eq!(
        coverage(r#"<Script code="n := 0; m := 4 / n"/>"#),
        Coverage::Exhaustive
    );
    assert_eq!(
        coverage(r#"<Timeout msec="3600000"><A/></Timeout>"#),
        Coverage::Exhaustive
    );
    assert_eq!(
        coverage(r#"<Repeat num_cycles="-1"><A/></Repeat>"#),
        Coverage::Exhaustive
    );
    assert_eq!(
        coverage(r#"<Timeout msec="9"><Delay delay_msec="5"><A/></Delay></Timeout>"#),
        Coverage::Found
    );
    let halted_at_once =
        r#"<Parallel success_count="1"><Sleep msec="5"/><AlwaysSuccess/></Parallel>"#;
    let two_timers =
        format!(r#"<ReactiveSequence>{halted_at_once}<Sleep msec="9"/></ReactiveSequence>"#);
    assert_eq!(search(&tree(&two_timers)).coverage, Coverage::Found);
    assert_eq!(
        coverage(r#"<RateController hz="5"><A/></RateController>"#),
        Coverage::Found
    );
    assert_eq!(coverage(r#"<A _skipIf="speed > 3"/>"#), Coverage::Found);
    assert_eq!(
        coverage(r#"<Repeat num_cycles="1000000"><A/></Repeat>"#),
        Coverage::Found
    );
}

#[test]
fn the_application_may_write_any_root_entry_before_any_tick() {
    let after_once = |first: &str, test: &str| {
        search(&tree(&format!(
            r#"<Sequence><RunOnce><Script code="{first}"/></RunOnce>
               <Sequence _skipIf="{test}"><A/><B/></Sequence></Sequence>"#
        )))
    };
    for (first, test, coverage) in [
        ("alarm := false", "!alarm", Coverage::Exhaustive),
        ("level := 2", "level != 70", Coverage::Found),
        ("mode := 'idle'", "mode != 'run'", Coverage::Found),
    ] {
        let worst = after_once(first, test);
        assert_eq!((worst.coverage, worst.path.len()), (coverage, 2), "{first}");
    }
}

#[test]
fn an_input_may_never_be_written() {
    let worst = search(&tree(
        r#"<Fallback><ScriptCondition code="ready || !ready"/><OnlyAfterAFault/></Fallback>"#,
    ));
    assert_eq!(
        (worst.coverage, worst.path.len()),
        (Coverage::Exhaustive, 1)
    );
    assert!(worst.history.iter().all(|step| step.set.is_empty()));
}

#[test]
fn a_fault_is_also_measured_while_an_earlier_one_waits() {
    /// Charges more for the last tick if it is not the first.
    struct Forgetful<'a>(PriceList<'a>);

    impl TickTimer for Forgetful<'_> {
        type Error = Infallible;

        fn time(&mut self, steps: &[Step]) -> Result<Vec<u32>, Infallible> {
            self.0.time(steps)
        }

        fn slowest_uncollected(&mut self, steps: &[Step]) -> Result<Option<u32>, Infallible> {
            Ok(self.time(steps)?[1..].last().map(|cost| cost + 100))
        }
    }

    let definition = tree(r#"<Fallback><ScriptCondition code="ready || !ready"/><A/></Fallback>"#);
    let subject = SearchSpace::new(&definition, LeafCosts::default());
    let Ok(worst) =
        Search::new(&subject, SearchBudget::USUAL).measure(&mut Forgetful(PriceList(&definition)));
    let worst = worst.unwrap();
    assert_eq!(
        (worst.cost, worst.coverage, worst.ticks()),
        (123, Coverage::Exhaustive, 2)
    );

    let two_kinds = r#"<Fallback><ScriptCondition code="ready"/><Script code="n := 0; m := 4 / n"/></Fallback>"#;
    assert_eq!(search(&tree(two_kinds)).coverage, Coverage::Found);
}

#[test]
fn a_write_that_no_script_can_see_leaves_a_figure_exhaustive() {
    let coverage = |nodes: &str| search(&tree(&format!("<Sequence>{nodes}</Sequence>"))).coverage;
    let (set, test) = (r#"<Script code="n := 5"/>"#, r#"<B _skipIf="n > 9"/>"#);
    let (set_flag, test_flag) = (r#"<Script code="f := true"/>"#, r#"<B _skipIf="f"/>"#);
    for (nodes, expected) in [
        (format!(r#"{set}<A speed="{{n}}"/>"#), Coverage::Exhaustive),
        (
            format!(r#"{set}<Condition ID="C"/>{test}"#),
            Coverage::Exhaustive,
        ),
        (
            format!(r#"<A out="{{f}}"/>{test_flag}{set_flag}"#),
            Coverage::Exhaustive,
        ),
        // The application can write while `A` runs.
        (format!("{set}<A/>{test}"), Coverage::Found),
        // A real leaf can write in the middle of the tick.
        (
            format!(r#"{set}<Condition ID="C" out="{{n}}"/>{test}"#),
            Coverage::Found,
        ),
        (
            format!(r#"{set_flag}<Condition ID="C" out="{{f}}"/>{test_flag}"#),
            Coverage::Found,
        ),
        (
            r#"<SkipUnlessUpdated entry="{goal}"><A/></SkipUnlessUpdated>"#.into(),
            Coverage::Found,
        ),
    ] {
        assert_eq!(coverage(&nodes), expected, "{nodes}");
    }
}

#[test]
fn real_leaves_change_which_tick_is_worst() {
    let definition =
        tree(r#"<IfThenElse><Condition ID="C"/><Sequence><A/><B/></Sequence><Slow/></IfThenElse>"#);
    let costs = LeafCosts {
        calls: [(LeafId(3), 1000)].into(),
        ..LeafCosts::default()
    };
    let subject = SearchSpace::new(&definition, costs);
    let Ok(worst) = Search::new(&subject, SearchBudget::USUAL).measure(&mut PriceList(&definition));
    let worst = worst.unwrap();
    assert_eq!(
        (worst.cost, worst.coverage, worst.path.len()),
        (21 + 23 + 1000, Coverage::Estimate, 2)
    );
}
