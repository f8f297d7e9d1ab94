//! The XML side of scripts and ports. The recorded traces test what the scripts then do.

use ticktree::{Node, Number, Status};
use ticktree_xml::Definition;
use ticktree_xml::blackboard::Binding;

use crate::support::*;

/// The entry behind each use of a leaf's only port. A root entry has `@` in front.
fn bound(tree: &Definition) -> Vec<String> {
    let uses = tree.nodes().iter().filter_map(|node| match node.node {
        Node::Action(leaf) => Some(&tree.leaf(leaf).ports[0].binding),
        _ => None,
    });
    let name = |binding: &Binding| {
        let Binding::Entry(id) = binding else {
            panic!("{binding:?}")
        };
        let entry = &tree.blackboard().entries()[id.index()];
        format!("{}{}", if entry.root { "@" } else { "" }, entry.name)
    };
    uses.map(name).collect()
}

#[test]
fn a_subtrees_port_follows_its_remapping() {
    let model = r#"<TreeNodesModel><SubTree ID="Sub"><input_port name="goal" default="{home}"/></SubTree></TreeNodesModel>"#;
    let sub = tree("Sub", r#"<Go to="{goal}"/>"#);
    for (attributes, model, entry) in [
        ("", "", "goal"),
        ("goal='{dock}'", "", "@dock"),
        ("goal='{=}'", "", "@goal"),
        ("_autoremap='true'", "", "@goal"),
        ("_autoremap='false'", "", "goal"),
        ("__shared_blackboard='true'", "", "@goal"),
        ("", model, "@home"),
        ("goal='{dock}'", model, "@dock"),
        ("_autoremap='true'", model, "@goal"),
    ] {
        let tree = parse(&file(
            &format!("<SubTree ID='Sub' {attributes}/>"),
            &(sub.clone() + model),
        ))
        .unwrap();
        assert_eq!(bound(&tree), [entry], "{attributes}");
        assert_eq!(
            bound(&parse(&tree.to_xml()).unwrap()),
            [entry],
            "{attributes}"
        );
    }
}

#[test]
fn a_shared_blackboard_ignores_ports_aloud() {
    let body = "<SubTree ID='Sub' __shared_blackboard='true' goal='{dock}' same='{same}'/>";
    assert_warns_once(
        &parse(&file(body, &tree("Sub", "<A/>"))).unwrap(),
        "goal",
        "ignored",
    );
}

#[test]
fn one_leaf_on_two_entries_is_two_leaves() {
    let body =
        "<Sequence><SubTree ID='Sub'/><SubTree ID='Sub'/><Go to='{a}'/><Go to='{@a}'/></Sequence>";
    let tree = parse(&file(body, &tree("Sub", "<Go to='{a}'/>"))).unwrap();
    assert_eq!(tree.leaves().len(), 3);
}

#[test]
fn every_hook_reaches_its_field() {
    let names = [
        "_failureIf",
        "_successIf",
        "_skipIf",
        "_while",
        "_onSuccess",
        "_onFailure",
        "_post",
        "_onHalted",
    ];
    let attributes: String = names
        .iter()
        .map(|name| format!(" {name}='x{name} := 1'"))
        .collect();
    let tree = load(&format!("<A{attributes}/>"));
    let hooks = tree.nodes()[0].hooks;
    let scripts = [
        hooks.failure_if,
        hooks.success_if,
        hooks.skip_if,
        hooks.run_while,
        hooks.on_success,
        hooks.on_failure,
        hooks.post,
        hooks.on_halted,
    ];
    for (name, script) in names.iter().zip(scripts) {
        let span = tree.blackboard().span(script.unwrap()).unwrap();
        assert_eq!(span.text(), format!("x{name} := 1"));
    }
}

#[test]
fn scripted_nodes_take_their_settings() {
    use {Node::*, Status::*};
    let root = |tag: &str| {
        let name = tag.split(' ').next().unwrap();
        load(&format!("<{tag}><A/></{name}>")).nodes()[0].node
    };
    assert!(matches!(
        root("Precondition if='go'"),
        Precondition {
            otherwise: Failure,
            ..
        }
    ));
    assert!(matches!(
        root("Precondition if='go' else='running'"),
        Precondition {
            otherwise: Running,
            ..
        }
    ));
    assert!(matches!(
        root("SkipUnlessUpdated entry='x'"),
        WhenUpdated {
            otherwise: Skipped,
            ..
        }
    ));
    assert!(matches!(
        root("WaitValueUpdate entry='{x}'"),
        WhenUpdated {
            otherwise: Running,
            ..
        }
    ));
    assert!(matches!(
        root("LoopInt queue='1;2'"),
        Loop {
            if_empty: Success,
            ..
        }
    ));
    assert!(matches!(
        root("LoopString queue='a' value='{v}' if_empty='FAILURE'"),
        Loop {
            if_empty: Failure,
            ..
        }
    ));
    assert!(matches!(
        root("Repeat num_cycles='{n}'"),
        Repeat {
            num_cycles: Number::Script(_)
        }
    ));
}

#[test]
fn a_blackboard_check_guards_its_child() {
    for (answer, expected) in [
        ("", "WhileDoElse(BlackboardCheckInt A)"),
        ("SUCCESS", "WhileDoElse(BlackboardCheckInt A AlwaysSuccess)"),
        (
            "RUNNING",
            "WhileDoElse(BlackboardCheckInt A Precondition(AlwaysSuccess))",
        ),
    ] {
        let settings = format!("value_A='{{n}}' value_B='3' return_on_mismatch='{answer}'");
        let tree = load(&format!(
            "<BlackboardCheckInt {settings}><A/></BlackboardCheckInt>"
        ));
        assert_eq!((&*shape(&tree), tree.warnings()), (expected, &[][..]));
        assert_eq!(shape(&parse(&tree.to_xml()).unwrap()), expected);
    }
}

#[test]
fn a_fault_is_pointed_at() {
    for (body, at, says) in [
        (
            "<Switch2 variable='{x}' case_1='a' case_2='b'><A/><B/></Switch2>",
            "Switch2",
            "exactly 3",
        ),
        (
            "<Switch2 variable='{x}' case_1='a'><A/><B/><C/></Switch2>",
            "Switch2",
            "`case_2`",
        ),
        (
            "<Precondition if='x' else='IDLE'><A/></Precondition>",
            "IDLE",
            "`SUCCESS`",
        ),
        (
            "<SubTree ID='Main' _autoremap='yes'/>",
            "yes",
            "`true` or `false`",
        ),
        (
            "<BlackboardCheckInt value_A='1'><A/></BlackboardCheckInt>",
            "BlackboardCheckInt",
            "`value_B`",
        ),
    ] {
        assert_points(&parse(&file(body, "")).unwrap_err(), at, says);
    }
}

#[test]
fn a_fault_within_a_script_is_on_its_own_line() {
    for line_end in ["\n", "\r\n"] {
        let xml = file("<Script code='a := 1 &lt; 2;\nb := 2;\nc := 3 $ 4'/>", "")
            .replace('\n', line_end);
        let error = parse(&xml).unwrap_err();
        assert_eq!(
            (error.span().unwrap().line(), error.span().unwrap().column()),
            (4, 8),
            "{error}"
        );
    }
}

#[test]
fn a_conflict_of_types_shows_both_places() {
    let body = "<Sequence><Script code=\"x := 'text'\"/>\n<Script code='x := 1'/></Sequence>";
    let error = parse(&file(body, "")).unwrap_err();
    let mut lines: Vec<_> = error.spans.iter().map(|(span, _)| span.line()).collect();
    lines.sort_unstable();
    assert_eq!(lines, [2, 3], "{error}");
}
