use ticktree::{Node, Number};
use ticktree_xml::blackboard::{Binding, Direction};
use ticktree_xml::{Definition, Options};

use crate::support::*;

#[test]
fn long_and_short_spellings_give_one_tree() {
    let long = r#"<Control ID="ReactiveSequence"><Condition ID="Ready"/>
        <Decorator ID="Inverter"><Action ID="Go"/></Decorator><Action ID="AlwaysSuccess"/></Control>"#;
    let short =
        "<ReactiveSequence><Ready/><Inverter><Go/></Inverter><AlwaysSuccess/></ReactiveSequence>";
    let model = r#"<TreeNodesModel><Condition ID="Ready"/></TreeNodesModel>"#;
    let short = parse(&file(short, model)).unwrap();
    assert_eq!(
        shape(&short),
        "ReactiveSequence(Ready? Inverter(Go) AlwaysSuccess)"
    );
    assert_eq!(load(long).to_xml(), short.to_xml());
}

#[test]
fn one_long_spelling_tells_the_kind_of_every_use() {
    let tree = load(r#"<Sequence><Ready/><Condition ID="Ready"/></Sequence>"#);
    assert_eq!(shape(&tree), "Sequence(Ready? Ready?)");
    assert_eq!(tree.leaves().len(), 1);
}

#[test]
fn a_leaf_of_two_kinds_is_a_warning() {
    let tree = load(r#"<Sequence><Action ID="Go"/><Condition ID="Go"/></Sequence>"#);
    assert_eq!(shape(&tree), "Sequence(Go Go)");
    assert_warns_once(&tree, "Go", "both an action and a condition");
}

#[test]
fn every_attribute_reaches_its_node() {
    use {Node::*, Number::Fixed};
    let parallel = |success, failure| Parallel {
        success_count: Fixed(success),
        failure_count: Fixed(failure),
    };
    for (tag, children, node) in [
        (r#"Sleep msec="7""#, 0, Sleep { msec: Fixed(7) }),
        (
            r#"Timeout msec=" 1000.000000 ""#,
            1,
            Timeout { msec: Fixed(1000) },
        ),
        (
            r#"Delay delay_msec="7""#,
            1,
            Delay {
                delay_msec: Fixed(7),
            },
        ),
        (
            r#"Repeat num_cycles="-1""#,
            1,
            Repeat {
                num_cycles: Fixed(-1),
            },
        ),
        (
            r#"RetryUntilSuccessful num_attempts="7""#,
            1,
            RetryUntilSuccessful {
                num_attempts: Fixed(7),
            },
        ),
        (r#"RepeatPerTick count="7""#, 1, RepeatPerTick { count: 7 }),
        ("RunOnce", 1, RunOnce { then_skip: true }),
        (
            r#"RunOnce then_skip="False""#,
            1,
            RunOnce { then_skip: false },
        ),
        (
            "TryCatch",
            2,
            TryCatch {
                catch_on_halt: false,
            },
        ),
        (
            r#"TryCatch catch_on_halt="1""#,
            2,
            TryCatch {
                catch_on_halt: true,
            },
        ),
        (
            r#"ReactiveParallel threshold="2""#,
            3,
            ReactiveParallel { threshold: 2 },
        ),
        ("Parallel", 3, parallel(-1, 1)),
        (
            r#"Parallel success_count="" failure_count="3""#,
            3,
            parallel(-1, 3),
        ),
        (
            r#"Parallel failure_count="3" success_count="2""#,
            3,
            parallel(2, 3),
        ),
        (
            "ParallelAll",
            3,
            ParallelAll {
                max_failures: Fixed(1),
            },
        ),
        (
            r#"ParallelAll max_failures="2""#,
            3,
            ParallelAll {
                max_failures: Fixed(2),
            },
        ),
    ] {
        let name = tag.split(' ').next().unwrap();
        let tree = load(&format!("<{tag}>{}</{name}>", "<A/>".repeat(children)));
        assert_eq!(tree.nodes()[0].node, node, "{tag}");
    }
}

#[test]
fn each_use_of_a_subtree_has_its_own_nodes() {
    let body =
        r#"<Sequence name="top"><SubTree ID="Sub"/><SubTree ID="Sub" name="again"/></Sequence>"#;
    let tree = parse(&file(body, &tree("Sub", "<Inverter><Go/></Inverter>"))).unwrap();
    let nodes = tree.nodes().iter();
    let nodes: Vec<_> = nodes
        .map(|node| (&*node.name, node.parent.map(|id| id.0), node.level))
        .collect();
    let expected = [
        ("top", None, 1),
        ("Sub", Some(0), 2),
        ("Inverter", Some(1), 3),
        ("Go", Some(2), 4),
        ("again", Some(0), 2),
        ("Inverter", Some(4), 3),
        ("Go", Some(5), 4),
    ];
    assert_eq!(nodes, expected);
    assert_eq!((tree.depth(), tree.leaves().len()), (4, 1));
}

#[test]
fn several_trees_need_a_choice() {
    let trees = tree("First", "<A/>") + &tree("Second", "<B/>");
    let xml = format!(r#"<root BTCPP_format="4">{trees}<TreeNodesModel/></root>"#);
    assert_points(&parse(&xml).unwrap_err(), "root", "`First`, `Second`");
    let second = Definition::parse(&xml, &Options::tree("Second")).unwrap();
    assert_eq!(shape(&second), "B");
    assert_eq!(second.unused_trees(), ["First"]);
    let error = Definition::parse(&xml, &Options::tree("Third")).unwrap_err();
    assert_points(&error, "root", "`Third` is missing");
}

#[test]
fn a_lone_tree_needs_no_id() {
    assert_eq!(
        shape(&parse("<root><BehaviorTree><A/></BehaviorTree></root>").unwrap()),
        "A"
    );
}

#[test]
fn ports_take_their_defaults_and_directions() {
    let model = r#"<TreeNodesModel><Action ID="Go" editable="true">
        <input_port name="speed" type="double" default="0.5">metres a second</input_port>
        <input_port name="goal" default=""/><output_port name="gone" default="{far}"/>
        <MetadataFields><Metadata subcategory="Motion"/></MetadataFields></Action></TreeNodesModel>"#;
    let tree = parse(&file(
        r#"<Sequence><Go/><Go speed="2"/><Go speed="0.5"/></Sequence>"#,
        model,
    ))
    .unwrap();
    let ports = |leaf: usize| -> Vec<_> {
        let ports = tree.leaves()[leaf].ports.iter();
        ports
            .map(|port| (&*port.name, port.binding.clone(), port.direction))
            .collect()
    };
    let far = Binding::Entry(tree.blackboard().find("far").unwrap().id);
    let speed = |value: &str| ("speed", Binding::Literal(value.into()), Direction::Input);
    assert_eq!(ports(0), [("gone", far, Direction::Output), speed("0.5")]);
    assert_eq!(ports(1)[1], speed("2"));
    assert_eq!((tree.leaves().len(), tree.warnings().len()), (2, 0));
}

#[test]
fn what_is_ignored_is_a_warning() {
    let model =
        r#"<TreeNodesModel><Action ID="Go"><input_port name="speed"/></Action></TreeNodesModel>"#;
    for (body, rest, at, says) in [
        (r#"<Go sped="1"/>"#, model, "sped", "did you mean `speed`?"),
        (
            r#"<Inverter _colour="red"><Go/></Inverter>"#,
            "",
            "_colour",
            "ignored",
        ),
        ("<Sequence>Stop<Go/></Sequence>", "", "Stop", "not a node"),
        (
            "<Sequnce><Go/></Sequnce>",
            "",
            "Sequnce",
            "did you mean `Sequence`?",
        ),
        (
            "<AlwaysSucess/>",
            "",
            "AlwaysSucess",
            "did you mean `AlwaysSuccess`?",
        ),
        (
            "<Go/>",
            "<BehaviourTree/>",
            "BehaviourTree",
            "did you mean `BehaviorTree`?",
        ),
        (
            "<Go/>",
            "<TreeNodesModel><Go/></TreeNodesModel>",
            "Go",
            "declares no node",
        ),
        ("<Sub/>", &tree("Sub", "<Go/>"), "Sub", "not as the tree"),
        (
            "<Go/>",
            &tree("Spare", "<Repeat><Go/></Repeat>"),
            "Repeat",
            "unused tree `Spare`",
        ),
        (
            "<Go/>",
            &tree("Spare", "<Inverter/>"),
            "Inverter",
            "unused tree `Spare`",
        ),
    ] {
        assert_warns_once(&parse(&file(body, rest)).unwrap(), at, says);
    }
}

#[test]
fn editors_attributes_change_nothing() {
    let saved = r#"<Sequence _description="x" _collapsed="false" _uid="3" name="" _skipIf=""><Go _fullpath="a"/></Sequence>"#;
    let saved = load(saved);
    assert_eq!(saved.to_xml(), load("<Sequence><Go/></Sequence>").to_xml());
    assert_eq!(saved.warnings(), []);
}

#[test]
fn a_dump_of_a_running_tree_repeats_its_subtrees() {
    let copy = |uid| {
        format!(
            r#"<BehaviorTree ID="Sub" _fullpath="Sub::{uid}"><Go _uid="{uid}"/></BehaviorTree>"#
        )
    };
    let body = r#"<Sequence><SubTree ID="Sub"/><SubTree ID="Sub"/></Sequence>"#;
    let tree = parse(&file(body, &(copy(3) + &copy(5)))).unwrap();
    assert_eq!(shape(&tree), "Sequence(Sub(Go) Sub(Go))");
    assert_eq!(tree.unused_trees(), [""; 0]);
}

#[test]
fn values_keep_raw_signs_and_lose_their_references() {
    let tree = load(r#"<Say text = 'a && b < c > "d" &amp;&lt;&#65;&#x42; &nbsp; & &'more="1"/>"#);
    assert_eq!(
        tree.nodes()[0].attributes[0].1,
        r#"a && b < c > "d" &<AB &nbsp; & &"#
    );
}

#[test]
fn comments_and_instructions_are_passed_over() {
    let body = "<Sequence><!-----------><!-- <Old/> -- a & b --><?editor x?><Go/></Sequence >";
    let xml = format!(
        "<!-- first -->\n<?xml version='1.0'?><!DOCTYPE root>{}<!-- last -->",
        file(body, "")
    );
    assert_eq!(shape(&parse(&xml).unwrap()), "Sequence(Go)");
}
