use crate::support::*;

const FOR_EVER: &str = r#"<Repeat num_cycles="-1"><ForceSuccess><A/></ForceSuccess></Repeat>"#;

#[test]
fn a_dead_branch_is_pointed_at() {
    for body in [
        "<Sequence><A/><AlwaysFailure/><Dead/><B/></Sequence>",
        "<ReactiveFallback><ForceSuccess><A/></ForceSuccess><Dead/></ReactiveFallback>",
        "<Fallback><Inverter><ForceFailure><A/></ForceFailure></Inverter><Dead/></Fallback>",
        "<Sequence><KeepRunningUntilFailure><A/></KeepRunningUntilFailure><Dead/></Sequence>",
        r#"<Sequence><RepeatPerTick count="0"><A/></RepeatPerTick><Dead/></Sequence>"#,
        r#"<Fallback><RetryUntilSuccessful num_attempts="-1"><A/></RetryUntilSuccessful><Dead/></Fallback>"#,
        "<IfThenElse><AlwaysSuccess/><A/><Dead/></IfThenElse>",
        "<WhileDoElse><AlwaysFailure/><Dead/><A/></WhileDoElse>",
        "<TryCatch><AlwaysSuccess/><Dead/></TryCatch>",
        r#"<Repeat num_cycles="0"><Dead/></Repeat>"#,
        r#"<Parallel success_count="0" failure_count="2"><A/><Dead/></Parallel>"#,
    ] {
        assert_warns_once(&load(body), "Dead", "can never run");
    }
}

#[test]
fn a_parallel_that_cannot_do_its_job_is_pointed_at() {
    let skipping = "<RunOnce><A/></RunOnce>";
    for (tag, children, says) in [
        (
            "Parallel",
            format!("{FOR_EVER}<AlwaysSuccess/>"),
            "can never finish",
        ),
        ("ParallelAll", format!("{FOR_EVER}<A/>"), "can never finish"),
        (
            r#"ReactiveParallel threshold="1""#,
            format!("{FOR_EVER}<AlwaysFailure/>"),
            "can never finish",
        ),
        (
            r#"Parallel success_count="2""#,
            format!("{skipping}<B/>"),
            "while a child is skipped",
        ),
        (
            r#"Parallel failure_count="0""#,
            "<A/><B/>".into(),
            "allows 0 failures",
        ),
        (
            r#"ParallelAll max_failures="0""#,
            "<A/><B/>".into(),
            "always fails",
        ),
    ] {
        let name = tag.split(' ').next().unwrap();
        assert_warns_once(&load(&format!("<{tag}>{children}</{name}>")), name, says);
    }
}

#[test]
fn a_timeout_over_a_condition_is_pointed_at() {
    let tree = load(r#"<Timeout msec="5"><Condition ID="C"/></Timeout>"#);
    assert_warns_once(&tree, "Timeout", "never expire");
}

#[test]
fn sound_trees_get_no_warning() {
    for body in [
        "<Sequence><A/><AlwaysFailure/></Sequence>",
        "<Fallback><RunOnce><AlwaysSuccess/></RunOnce><A/></Fallback>",
        r#"<Fallback><AlwaysSuccess _skipIf="done"/><A/></Fallback>"#,
        r#"<WhileDoElse><Condition ID="C"/><A/><B/></WhileDoElse>"#,
        "<IfThenElse><Test/><A/><B/></IfThenElse>",
        r#"<TryCatch catch_on_halt="true"><ForceSuccess><A/></ForceSuccess><B/></TryCatch>"#,
        "<Parallel><RunOnce><A/></RunOnce><B/></Parallel>",
        r#"<Parallel success_count="1"><RunOnce><A/></RunOnce><B/></Parallel>"#,
        &format!(r#"<Parallel success_count="1">{FOR_EVER}<B/></Parallel>"#),
        &format!(r#"<Fallback><Timeout msec="5">{FOR_EVER}</Timeout><B/></Fallback>"#),
    ] {
        assert_eq!(load(body).warnings(), [], "{body}");
    }
}

#[test]
fn a_subtree_used_twice_warns_once() {
    let body = r#"<Fallback><SubTree ID="Sub"/><SubTree ID="Sub"/></Fallback>"#;
    let rest = tree("Sub", "<Sequence><AlwaysFailure/><Dead/></Sequence>");
    assert_warns_once(&parse(&file(body, &rest)).unwrap(), "Dead", "can never run");
}

#[test]
fn surprising_rules_are_noted() {
    let tree = load(
        "<ReactiveFallback><A/><SequenceWithMemory><B/></SequenceWithMemory></ReactiveFallback>",
    );
    assert_points(
        &tree.notes()[0],
        "ReactiveFallback",
        "before the one that it interrupts",
    );
    assert_points(&tree.notes()[1], "SequenceWithMemory", "through a halt");
    assert_eq!(
        load(r#"<ReactiveSequence><Condition ID="C"/><A/></ReactiveSequence>"#).notes(),
        []
    );
}

#[test]
fn many_rounds_in_one_tick_are_pointed_at() {
    let recovery = |retries: u32, children: &str| {
        format!(r#"<RecoveryNode number_of_retries="{retries}">{children}</RecoveryNode>"#)
    };
    let nested = |retries, levels| {
        (0..levels).fold("<A/>".to_owned(), |work, _| {
            recovery(retries, &(work + "<B/>"))
        })
    };
    for (body, says) in [
        (nested(999_999, 1), "go round 1000000 times in one tick"),
        (nested(100_000, 2), "go round 10000200001 times in one tick"),
        (nested(1, 7), "go round 128 times in one tick"),
        (
            nested(u32::MAX, 3),
            "go round over 18446744073709551615 times",
        ),
    ] {
        assert_warns_once(&load(&body), "RecoveryNode", says);
    }
    for body in [
        nested(6, 2),
        recovery(999_999, r#"<A/><Sequence><B/><Sleep msec="5"/></Sequence>"#),
        recovery(999_999, "<A/><ForceFailure><B/></ForceFailure>"),
        r#"<Repeat num_cycles="999999"><Repeat num_cycles="999999"><A/></Repeat></Repeat>"#.into(),
    ] {
        assert!(load(&body).warnings().is_empty(), "{body}");
    }
}
