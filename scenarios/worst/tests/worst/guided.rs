use tickbench_model::random::{Outline, Recipe};
use tickbench_worst::{Coverage, Worst};

use crate::{load, random_tree, random_worst, search, tree};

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
fn reaches(nodes: &str, leaves: &[&str]) -> Worst {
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
        let outline = [Outline::Bushy, Outline::Wide, Outline::Deep][seed as usize % 3];
        let definition = random_tree(
            Recipe {
                outline,
                ..Recipe::of(nodes)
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
    let definition = random_tree(Recipe::of(40), 3);
    assert_eq!(search(&definition).witness, search(&definition).witness);
}
