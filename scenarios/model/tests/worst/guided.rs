use std::convert::Infallible;

use tickbench_model::random::{Branching, TreeRecipe};
use tickbench_model::worst::{
    Coverage, LeafCosts, Search, SearchBudget, SearchSpace, TickTimer, WorstTick,
};
use tickbench_model::{Act, Step};

use crate::{PriceList, load, random_tree, random_worst, search, tree};

/// Work that is costlier than anything else in these trees, and has too many states to map.
fn heavy(name: &str) -> String {
    let actions: String = (0..40).map(|at| format!("<{name}{at}/>")).collect();
    format!(r#"<ReactiveParallel threshold="40">{actions}</ReactiveParallel>"#)
}

/// 30 conditions, of which some must hold and some must not.
fn gate() -> String {
    let condition = |at: u32| match at * at % 7 % 2 {
        0 => format!(r#"<Condition ID="C{at}"/>"#),
        _ => format!(r#"<Inverter><Condition ID="C{at}"/></Inverter>"#),
    };
    (0..30).map(condition).collect()
}

#[track_caller]
fn reaches(nodes: &str, leaves: &[&str]) -> WorstTick {
    let worst = search(&tree(nodes));
    let calls = &worst.witness.steps.last().unwrap().expected.calls;
    for leaf in leaves {
        assert!(
            calls.iter().any(|call| call.leaf == *leaf),
            "{leaf} is not in {calls:?}"
        );
    }
    assert_eq!(worst.coverage, Coverage::Found);
    worst
}

#[test]
fn a_gate_of_thirty_conditions_is_opened() {
    let (gate, heavy) = (gate(), heavy("H"));
    reaches(
        &format!("<ReactiveSequence>{gate}{heavy}</ReactiveSequence>"),
        &["C29", "H39"],
    );
    // Here nothing costs more until all thirty are right.
    reaches(
        &format!(
            r#"<ReactiveSequence><ReactiveParallel threshold="30">{gate}</ReactiveParallel>{heavy}</ReactiveSequence>"#
        ),
        &["H39"],
    );
    // Here a wrong answer pays at once.
    let lure: String = (0..30).map(|at| format!("<L{at}/>")).collect();
    reaches(
        &format!(
            "<IfThenElse><Sequence>{gate}</Sequence>{heavy}<Sequence>{lure}</Sequence></IfThenElse>"
        ),
        &["H39"],
    );
}

#[test]
fn a_tick_that_needs_a_long_history_is_found() {
    let heavy = heavy("H");
    let steps: String = (0..12).map(|at| format!("<S{at}/>")).collect();
    for (nodes, ticks) in [
        (
            format!("<SequenceWithMemory>{steps}{heavy}</SequenceWithMemory>"),
            7,
        ),
        (
            format!(
                r#"<Sequence><RepeatPerTick count="12"><Sequence>{}</Sequence></RepeatPerTick>{heavy}</Sequence>"#,
                gate()
            ),
            12,
        ),
        (
            format!(
                r#"<Fallback><RetryUntilSuccessful num_attempts="1000"><Condition ID="C"/></RetryUntilSuccessful>{heavy}</Fallback>"#
            ),
            1000,
        ),
        (
            format!(
                r#"<Sequence><Sleep msec="60000"/><Delay delay_msec="7">{heavy}</Delay></Sequence>"#
            ),
            3,
        ),
    ] {
        assert!(reaches(&nodes, &["H39"]).history.len() >= ticks);
    }
}

#[test]
fn two_branches_are_brought_to_their_worst_in_the_same_tick() {
    let branch = |name, count| {
        format!(
            r#"<Sequence><RepeatPerTick count="{count}"><{name}/></RepeatPerTick><RunOnce><ForceSuccess>{}</ForceSuccess></RunOnce></Sequence>"#,
            heavy(name)
        )
    };
    reaches(
        &format!("<Parallel>{}{}</Parallel>", branch("A", 5), branch("B", 12)),
        &["A", "B", "A39", "B39"],
    );
}

#[test]
fn inputs_are_varied() {
    let heavy = heavy("H");
    reaches(
        &format!(
            r#"<Precondition if="a == 7 && b > 300 && mode == 'dock'">{heavy}</Precondition>"#
        ),
        &["H39"],
    );
    let tests: String = (0..30)
        .map(|at| format!(r#"<ScriptCondition code="x{at} == {}"/>"#, at * 11))
        .collect();
    reaches(
        &format!("<ReactiveSequence>{tests}{heavy}</ReactiveSequence>"),
        &["H39"],
    );
    reaches(
        &format!(r#"<Switch2 variable="{{mode}}" case_1="a" case_2="b"><A/>{heavy}<B/></Switch2>"#),
        &["H39"],
    );
}

#[test]
fn a_computed_comparison_is_opened() {
    let heavy = heavy("H");
    for (first, test) in [
        ("n := 0", "mv / 1000 > 12.5"),
        ("volts := mv / 1000", "volts > 12.5 && volts < 12.6"),
        ("n := 0", "a - b == 37"),
        ("n := 0", "x * x + y * y > 250000 && x < 0"),
        (
            "n := 0",
            "a / 8 == 11 && b * 3 == 51 && c + 9 == 2 && (d & 6) == 4",
        ),
    ] {
        reaches(
            &format!(
                r#"<Sequence><Script code="{first}"/><ScriptCondition code="{test}"/>{heavy}</Sequence>"#
            ),
            &["H39"],
        );
    }
}

#[test]
fn a_tick_that_could_go_round_without_end_is_cut_to_what_a_board_can_hold() {
    let recovery = |retries: u32, children: &str| {
        format!(r#"<RecoveryNode number_of_retries="{retries}">{children}</RecoveryNode>"#)
    };
    let endless = recovery(u32::MAX, "<A/><B/>");
    let busy = "<AlwaysSuccess/>".repeat(100);
    for (nodes, least_calls) in [
        (endless.clone(), 1000),
        (
            recovery(u32::MAX, r#"<Condition ID="C"/><Condition ID="D"/>"#),
            1000,
        ),
        (
            recovery(u32::MAX, &format!("<A/><Sequence>{busy}</Sequence>")),
            40,
        ),
        (
            (0..40).fold("<A/>".into(), |work: String, _| {
                recovery(1, &(work + "<B/>"))
            }),
            1000,
        ),
        (
            format!(
                r#"<Repeat num_cycles="{{n}}"><LoopInt queue="{{q}}" value="{{v}}">{endless}</LoopInt></Repeat>"#
            ),
            1000,
        ),
        (
            format!(r#"<TryCatch catch_on_halt="true"><Work/>{endless}</TryCatch>"#),
            1000,
        ),
    ] {
        let worst = search(&tree(&nodes));
        let mut calls = worst.history.iter().map(|step| step.answers.len());
        assert!(calls.clone().all(|calls| calls <= 2048), "{nodes}");
        assert!(calls.next_back() >= Some(least_calls), "{nodes}");
        assert_eq!(worst.coverage, Coverage::Found);
    }
}

#[test]
fn ticks_that_call_no_leaf_are_charged_to_the_budget() {
    /// Counts the ticks that it is given.
    struct Counter<'a>(PriceList<'a>, usize);

    impl TickTimer for Counter<'_> {
        type Error = Infallible;

        fn time(&mut self, steps: &[Step]) -> Result<Vec<u32>, Infallible> {
            self.1 += steps.iter().filter(|step| step.act == Act::Tick).count();
            self.0.time(steps)
        }

        fn slowest_uncollected(&mut self, steps: &[Step]) -> Result<Option<u32>, Infallible> {
            self.0.slowest_uncollected(steps)
        }
    }

    let work_for = |sleeps: usize| {
        let nodes: String = (0..sleeps)
            .map(|at| format!(r#"<Sleep msec="{}"/>"#, 100 + at))
            .collect();
        let definition = tree(&format!("<Parallel>{nodes}</Parallel>"));
        let subject = SearchSpace::new(&definition, LeafCosts::default());
        let mut counter = Counter(PriceList(&definition), 0);
        let Ok(_) = Search::new(&subject, SearchBudget::USUAL).measure(&mut counter);
        counter.1 * sleeps
    };
    let (small, large) = (work_for(400), work_for(1900));
    assert!(large < 2 * small, "{small} and {large}");
}

#[test]
fn a_tree_whose_every_tick_is_endless_has_no_figure() {
    let definition = tree(
        r#"<RecoveryNode number_of_retries="999999999"><AlwaysFailure/><AlwaysSuccess/></RecoveryNode>"#,
    );
    let subject = SearchSpace::new(&definition, LeafCosts::default());
    let Ok(worst) = Search::new(&subject, SearchBudget::USUAL).measure(&mut PriceList(&definition));
    assert!(worst.is_none());
}

#[test]
fn an_input_of_a_subtree_is_in_the_witness() {
    let worst = search(&load(
        r#"<root BTCPP_format="4"><BehaviorTree ID="Main"><SubTree ID="Inner"/></BehaviorTree>
           <BehaviorTree ID="Inner"><Precondition if="level == 9"><Work/></Precondition></BehaviorTree></root>"#,
    ));
    assert_eq!(worst.path.len(), 1);
}

#[test]
fn large_trees_get_at_least_what_long_random_runs_find() {
    for (seed, nodes) in (0..).zip([30, 30, 30, 60, 60, 100, 100, 500, 500]) {
        let branching = [Branching::Bushy, Branching::Wide, Branching::Deep][seed as usize % 3];
        let definition = random_tree(
            TreeRecipe {
                branching,
                ..TreeRecipe::of(nodes)
            },
            seed,
        );
        assert!(
            search(&definition).cost >= random_worst(&definition, 5000),
            "{definition:?}"
        );
    }
}

#[test]
fn two_searches_give_the_same_witness() {
    let definition = random_tree(TreeRecipe::of(40), 3);
    assert_eq!(search(&definition).witness, search(&definition).witness);
}
