//! What cannot become Rust is refused at its line of XML.

use ticktree_xml::blackboard::Purpose;
use ticktree_xml::generate::{Build, Forms, for_firmware};

use crate::nodes::parse;

#[track_caller]
fn refused(body: &str, ports: &str, message: &str, lines: &[usize]) {
    let model = format!("<TreeNodesModel>{ports}</TreeNodesModel>");
    let error = parse(body, &model, Purpose::Ship)
        .and_then(|definition| for_firmware(&definition, "tree", Forms::Both, None))
        .unwrap_err();
    assert!(error.message.contains(message), "{error}");
    let actual: Vec<_> = error.spans.iter().map(|(span, _)| span.line()).collect();
    assert_eq!(actual, lines, "{error}");
}

const MODEL: &str = r#"<Action ID="Count"><output_port name="n" type="int"/></Action>
    <Action ID="Go"><input_port name="to" type="Pose"/><input_port name="speed" type="double"/></Action>"#;

#[test]
fn ports_that_disagree_are_shown_together() {
    refused(
        "<Count n=\"{a}\"/>\n<Go to=\"{a}\"/>",
        MODEL,
        "two types",
        &[3, 2],
    );
    let text = "<Count n=\"{a}\"/>\n<Script code=\"a := 'x'\"/>";
    refused(text, MODEL, "cannot hold", &[3, 2]);
    let uses = "<Script code=\"a := 1; b := 'x'\"/><Say it=\"{a}\"/>\n<Say it=\"{b}\"/>";
    refused(uses, "", "two types", &[3, 2]);
}

#[test]
fn a_literal_must_be_of_its_ports_type() {
    refused("\n<Go speed=\"fast\"/>", MODEL, "takes `f64`", &[3]);
}

#[test]
fn a_subtrees_entry_that_nothing_can_write_is_warned_of() {
    let inner = r#"<BehaviorTree ID="T"><Go _skipIf="battery > 20"/></BehaviorTree>"#;
    let tree = parse(r#"<SubTree ID="T"/>"#, inner, Purpose::Ship).unwrap();
    let warnings = for_firmware(&tree, "tree", Forms::Compiled, None)
        .unwrap()
        .warnings;
    assert!(warnings[0].message.contains("`battery`"));
}

#[test]
fn a_misspelt_entry_in_the_build_script_is_an_error() {
    let build = Build::new("trees/delivery.xml").start("batery", 1);
    let error = build.generate().unwrap_err();
    assert_eq!(error.help.as_deref(), Some("did you mean `battery`?"));
}

#[test]
fn the_guide_shows_the_tree_that_it_compiles() {
    let guide = include_str!("../../../../docs/shipping.md");
    assert!(guide.contains(include_str!("../../trees/delivery.xml")));
}

#[test]
fn the_examples_of_the_manual_load() {
    let page = include_str!("../../../../docs/blackboard.md");
    let examples: Vec<_> = page.split("```xml\n").skip(1).collect();
    assert!(!examples.is_empty());
    for example in examples {
        let xml = example.split("```").next().unwrap();
        let tree = ticktree_xml::Definition::parse(xml, &Default::default()).unwrap();
        assert_eq!(tree.warnings(), []);
    }
}
