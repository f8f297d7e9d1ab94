use ticktree::Node;
use ticktree_xml::{Definition, Diagnostic, Options, Substitution};

use crate::support::*;

fn substituted(body: &str, substitution: &str) -> Result<Definition, Diagnostic> {
    let substitutions = vec![substitution.parse().unwrap()];
    Definition::parse(
        &file(body, ""),
        &Options {
            substitutions,
            ..Options::default()
        },
    )
}

#[test]
fn unknown_controls_load_and_are_listed_once() {
    let tree = load(r#"<Mine><Theirs n="3"><A/></Theirs><Mine><B/></Mine></Mine>"#);
    let missing: Vec<_> = tree
        .missing_controls()
        .iter()
        .map(|control| &*control.name)
        .collect();
    assert_eq!(
        (missing, tree.controls().len()),
        (vec!["Mine", "Theirs"], 3)
    );
    assert_points(
        &tree.require_controls().unwrap_err(),
        "Mine",
        "`Mine`, `Theirs`",
    );
}

#[test]
fn shipped_controls_take_their_settings() {
    let rate = |period_msec| Node::RateController { period_msec };
    let recovery = |number_of_retries| Node::RecoveryNode { number_of_retries };
    for (tag, children, value) in [
        ("RateController", 1, rate(100)),
        ("RateController hz='0.333'", 1, rate(3004)),
        ("RecoveryNode", 2, recovery(1)),
        ("RecoveryNode number_of_retries='6'", 2, recovery(6)),
        (
            "RoundRobin wrap_around='true'",
            3,
            Node::RoundRobin { wrap_around: true },
        ),
    ] {
        let name = tag.split(' ').next().unwrap();
        let tree = load(&format!("<{tag}>{}</{name}>", "<A/>".repeat(children)));
        assert_eq!(tree.nodes()[0].node, value);
        tree.require_controls().unwrap();
    }
}

#[test]
fn shipped_controls_are_checked() {
    let error = |body| parse(&file(body, "")).unwrap_err();
    assert_points(
        &error("<RecoveryNode><A/></RecoveryNode>"),
        "RecoveryNode",
        "exactly 2 children",
    );
    assert_points(
        &error("<RateController hz='0'><A/></RateController>"),
        "0",
        "above zero",
    );
    assert_warns_once(
        &load("<RateController hertz='1'><A/></RateController>"),
        "hertz",
        "ignored",
    );
}

#[test]
fn a_shipped_control_that_reads_an_entry_is_missing() {
    let body = "<RateController hz='{rate}'><A/></RateController>";
    assert_warns_once(&load(body), "{rate}", "must supply");
    assert_eq!(load(body).missing_controls().len(), 1);
    let fixed = substituted(body, "RateController=RateController,hz=2").unwrap();
    assert_eq!(
        fixed.nodes()[0].node,
        Node::RateController { period_msec: 500 }
    );
}

#[test]
fn a_substitution_keeps_the_name_and_the_settings_that_fit() {
    let tree = substituted(
        r#"<Again num_cycles="4" pause="1"><A/></Again>"#,
        "Again=Repeat",
    )
    .unwrap();
    assert_eq!(
        tree.nodes()[0].node,
        Node::Repeat {
            num_cycles: 4.into()
        }
    );
    assert_eq!(tree.nodes()[0].name, "Again");
    assert_eq!(tree.substituted(), [("Again".into(), "Repeat".into())]);
    assert_warns_once(&tree, "pause", "ignored");
}

#[test]
fn a_substitution_must_fit() {
    let error = substituted("<Again><A/></Again>", "Again=Repeat").unwrap_err();
    assert_points(&error, "Again", "--as Again=Repeat,num_cycles=3");
    substituted("<Again><A/></Again>", "Again=Repeat,num_cycles=3").unwrap();
    let error = substituted("<Both><A/><B/></Both>", "Both=Inverter").unwrap_err();
    assert_points(&error, "Both", "exactly one child");
}

#[test]
fn a_faulty_substitution_is_refused() {
    for (text, says) in [
        ("Mine", "Theirs=Sequence"),
        ("Mine=Sequnce", "did you mean `Sequence`?"),
        ("Sequence=Mine", "built in"),
        ("Mine=Repeat,times=3", "no attribute `times`"),
    ] {
        let error = text.parse::<Substitution>().unwrap_err();
        assert!(error.contains(says), "{error}");
    }
}
