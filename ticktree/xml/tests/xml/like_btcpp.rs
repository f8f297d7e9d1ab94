//! Files that BehaviorTree.CPP loads mean the same here, or are refused with the reason.

use ticktree::{Node, ScriptId};
use ticktree_xml::blackboard::{Binding, Blackboard, HostInterpreter, Type, Value};
use ticktree_xml::generate::{Forms, for_firmware};
use ticktree_xml::{Definition, Options};

use crate::support::*;

/// Runs every script in tree order, and gives the value of the last.
fn run_scripts(tree: &Definition) -> (i32, HostInterpreter) {
    let mut blackboard = tree.blackboard().interpreter();
    let scripts = (0..tree.blackboard().script_count() as u16).map(ScriptId);
    let values: Vec<_> = scripts.map(|id| blackboard.run(id).unwrap()).collect();
    (*values.last().unwrap(), blackboard)
}

#[track_caller]
fn assert_writes(xml: &str, name: &str, value: Value) {
    let built = parse(xml).unwrap();
    for tree in [parse(&built.to_xml()).unwrap(), built] {
        let entry = tree.blackboard().find(name).unwrap().id;
        assert_eq!(run_scripts(&tree).1.get(entry), Some(value), "{xml}");
    }
}

fn version3(body: &str, rest: &str) -> String {
    file(body, rest).replace(r#"BTCPP_format="4""#, "")
}

fn with_gears(body: &str, rest: &str) -> Definition {
    let mut options = Options::default();
    options
        .outside
        .constant("SLOW", 1)
        .constant("FAST", 2)
        .constant("TOP", 2);
    Definition::parse(&file(body, rest), &options).unwrap()
}

fn model(direction: &str, type_name: &str) -> String {
    format!(
        "<TreeNodesModel><Action ID='Go'><{direction}_port name='to' type='{type_name}'/></Action></TreeNodesModel>"
    )
}

#[test]
fn a_switch_matches_a_constant_by_its_name_or_its_number() {
    for (gear, case, chosen) in [
        ("FAST", "FAST", 1),
        ("2", "FAST", 1),
        ("2.0", "FAST", 1),
        ("TOP", "FAST", 1),
        ("SLOW", "FAST", 0),
        ("3", "FAST", 2),
        ("'FAST'", "FAST", 1),
        ("'TOP'", "FAST", 1),
        ("'FAST'", "2", 1),
        ("'2'", "FAST", 1),
        ("'fast'", "FAST", 2),
    ] {
        let body = format!(
            r#"<Sequence><Script code="gear := {gear}"/>
            <Switch2 variable="{{gear}}" case_1="SLOW" case_2="{case}"><A/><B/><C/></Switch2></Sequence>"#
        );
        assert_eq!(run_scripts(&with_gears(&body, "")).0, chosen, "{body}");
    }
    let switch = "<Switch2 variable='{gear}' case_1='SLOW' case_2='FAST'><A/><B/><C/></Switch2>";
    let from_outside = with_gears(switch, "");
    assert_eq!(
        from_outside.blackboard().find("gear").unwrap().stored,
        Type::Int
    );
    let from_port = with_gears("<SubTree ID='Sub' gear='2'/>", &tree("Sub", switch));
    assert_eq!(run_scripts(&from_port).0, 1);
}

#[test]
fn a_port_of_whole_numbers_takes_a_constant_and_a_text_port_its_name() {
    for (type_name, given) in [("int", "2"), ("std::string", "FAST")] {
        let tree = with_gears("<Go to='FAST'/>", &model("input", type_name));
        assert_eq!(
            tree.leaves()[0].ports[0].binding,
            Binding::Literal(given.into())
        );
    }
}

#[test]
fn a_literal_must_fit_the_type_of_its_port() {
    for (type_name, least, most) in [
        ("uint8_t", 0, 255),
        ("int8_t", -128, 127),
        ("unsigned short", 0, 65_535),
        ("short", -32_768, 32_767),
        ("unsigned int", 0, u32::MAX.into()),
        ("std::size_t", 0, u32::MAX.into()),
        ("int", i32::MIN.into(), i64::from(i32::MAX)),
    ] {
        let builds = |number: i64| {
            let xml = file(&format!("<Go to='{number}'/>"), &model("input", type_name));
            for_firmware(&parse(&xml).unwrap(), "Tree", Forms::Compiled, None).is_ok()
        };
        assert_eq!(
            [least - 1, least, most, most + 1].map(builds),
            [false, true, true, false],
            "{type_name}"
        );
    }
}

#[test]
fn an_output_with_empty_braces_is_not_connected() {
    let tree = parse(&file("<Go to='{}'/>", &model("output", "int"))).unwrap();
    assert!(tree.blackboard().entries().is_empty());
}

#[test]
fn a_key_in_braces_is_the_text_in_that_entry() {
    let set = r#"<SetBlackboard output_key="{slot}" value="full"/>"#;
    let named = format!(r#"<Sequence><Script code="slot := 'tray'"/>{set}</Sequence>"#);
    assert_writes(&file(&named, ""), "tray", Value::Text("full"));
    assert_writes(&file(&named, ""), "slot", Value::Text("tray"));
    assert_writes(&version3(set, ""), "slot", Value::Text("full"));
    for unknown in [
        set.to_owned(),
        "<UnsetBlackboard key='{slot}'/>".into(),
        format!(r#"<Sequence>{named}<Script code="slot := 'shelf'"/></Sequence>"#),
        format!(r#"<Sequence>{named}<Script code="slot += 's'"/></Sequence>"#),
        format!(r#"<Sequence>{named}<Choose result="{{slot}}"/></Sequence>"#),
    ] {
        assert_points(
            &parse(&file(&unknown, "")).unwrap_err(),
            "{slot}",
            "not known when the tree is built",
        );
    }
}

#[test]
fn a_setting_may_come_from_a_literal_of_the_subtree() {
    let body = "<Sequence><SubTree ID='Sub' rule='@n := 2' skip='false'/><SubTree ID='Sub' rule='@n *= 5' skip='true'/></Sequence>";
    let xml = file(
        body,
        &tree(
            "Sub",
            "<RunOnce then_skip='{skip}'><Script code='{rule}'/></RunOnce>",
        ),
    );
    assert_writes(&xml, "n", Value::Int(10));
    let tree = parse(&xml).unwrap();
    let skips = tree.nodes().iter().filter_map(|it| match it.node {
        Node::RunOnce { then_skip } => Some(then_skip),
        _ => None,
    });
    assert_eq!(Vec::from_iter(skips), [false, true]);
}

#[test]
fn a_literal_that_spells_a_number_is_still_its_text() {
    let call = "<SubTreePlus ID='Sub' code='04' out='{out}'/>";
    let check = "<BlackboardCheckString value_A='{code}' value_B='4'/>";
    let compared = parse(&version3(call, &tree("Sub", check))).unwrap();
    assert_eq!(run_scripts(&compared).0, 0);
    let copy = "<Sequence><SetBlackboard output_key='out' value='none'/><SetBlackboard output_key='out' value='{code}'/></Sequence>";
    assert_writes(
        &version3(call, &tree("Sub", copy)),
        "out",
        Value::Text("04"),
    );
}

#[test]
fn a_file_with_no_format_is_version_4_if_it_uses_what_only_that_has() {
    let sub = tree("Sub", "<SetBlackboard output_key='@got' value='{tool}'/>");
    for (start, end) in [
        ("Parallel success_count='1'", "Parallel"),
        ("ParallelAll", "ParallelAll"),
    ] {
        let body = format!("<{start}><SubTree ID='Sub' tool='brush'/></{end}>");
        assert_writes(&version3(&body, &sub), "got", Value::Text("brush"));
    }
}

#[test]
fn a_node_that_only_we_have_gives_way_to_the_users() {
    let body = "<ReactiveParallel threshold='1'><A/></ReactiveParallel>";
    for (ports, theirs) in [("", 1), ("<input_port name='threshold'/>", 0)] {
        let model = format!(
            "<TreeNodesModel><Control ID='ReactiveParallel'>{ports}</Control></TreeNodesModel>"
        );
        let built = parse(&file(body, &model)).unwrap();
        assert_eq!(built.missing_controls().len(), theirs);
        assert_eq!(
            parse(&built.to_xml()).unwrap().missing_controls().len(),
            theirs
        );
    }
    let options = Options {
        substitutions: vec!["ReactiveParallel=Sequence".parse().unwrap()],
        ..Options::default()
    };
    assert_eq!(
        shape(&Definition::parse(&file(body, ""), &options).unwrap()),
        "Sequence(A)"
    );
}

#[test]
fn a_rate_that_means_once_loads_with_a_warning() {
    let tree = load("<RateController hz='0.00000002'><A/></RateController>");
    assert_warns_once(&tree, "RateController", "after 24 days");
}

#[test]
fn matter_after_the_root_is_ignored_with_a_warning() {
    let with = |rest| parse(&(file("<A/>", "") + rest)).unwrap();
    assert!(with("<!-- old -->\n").warnings().is_empty());
    for (rest, at) in [
        ("<!-- <!-- old --> <B/></root> -->", "<B/>"),
        ("<root/>", "<root/>"),
        ("\n old", "old"),
    ] {
        assert_warns_once(&with(rest), at, "after `</root>`");
    }
    assert_eq!(with("</root>").warnings().len(), 1);
}

#[test]
fn an_entry_that_nothing_writes_is_matched_with_a_near_name() {
    let xml = |written: &str, read: &str| {
        let body =
            format!("<Sequence><Script code='{written} := 5'/><Go to='{{{read}}}'/></Sequence>");
        file(&body, &model("input", "int"))
    };
    assert_warns_once(
        &parse(&xml("speed", "sped")).unwrap(),
        "{sped}",
        "did you mean `speed`",
    );
    for (written, read) in [
        ("x", "y"),
        ("motor1", "motor2"),
        ("goal_x", "goal_y"),
        ("speed", "limit"),
    ] {
        assert!(
            parse(&xml(written, read)).unwrap().warnings().is_empty(),
            "{read}"
        );
    }
    let mut options = Options::default();
    options.outside.declare("sped", Type::Int);
    assert!(
        Definition::parse(&xml("speed", "sped"), &options)
            .unwrap()
            .warnings()
            .is_empty()
    );
}

#[test]
fn a_literal_of_version_3_is_a_text_that_each_reader_converts() {
    let inner = r#"<Sequence><SetBlackboard output_key="out" value="{code}"/>
        <SetBlackboard output_key="code" value="none"/></Sequence>"#;
    let body = r#"<SubTreePlus ID="Inner" code="04" out="{out}"/>"#;
    assert_writes(
        &version3(body, &tree("Inner", inner)),
        "out",
        Value::Text("04"),
    );

    let switch = r#"<Switch2 variable="{code}" case_1="4" case_2="04"><A/><B/><C/></Switch2>"#;
    let built = parse(&version3(body, &tree("Inner", switch))).unwrap();
    for tree in [parse(&built.to_xml()).unwrap(), built] {
        assert_eq!(run_scripts(&tree).0, 1);
    }
}

#[test]
fn a_switch_on_two_entries_takes_a_constants_name_for_its_number() {
    let body = r#"<Sequence><Script code="gear := 2; a := 'SLOW'; b := 'TOP'"/>
        <Switch2 variable="{gear}" case_1="{a}" case_2="{b}"><A/><B/><C/></Switch2></Sequence>"#;
    assert_eq!(run_scripts(&with_gears(body, "")).0, 1);
}

#[test]
fn each_place_where_btcpp_would_do_something_else_gets_a_warning() {
    let cases = [
        (
            r#"<Script code="m := 'a'"/><SetBlackboard output_key="m" value="b"/>"#,
            "b",
            "leaves the entry empty",
        ),
        (
            r#"<Count to="{n}"/><Repeat num_cycles="{n}"><Go/></Repeat>"#,
            "Repeat",
            "halts its running child",
        ),
        (
            r#"<WhileDoElse><LoopInt queue="1;2" value="{v}"><Go/></LoopInt><Stop/></WhileDoElse>"#,
            "LoopInt",
            "its queue",
        ),
        (
            r#"<WhileDoElse><Fallback><RunOnce><A/></RunOnce><B/></Fallback><Stop/></WhileDoElse>"#,
            "Fallback",
            "skipped children",
        ),
    ];
    for (body, at, says) in cases {
        assert_warns_once(&load(&format!("<Sequence>{body}</Sequence>")), at, says);
    }
    let fixed =
        r#"<Sequence><Script code="n := 3"/><Repeat num_cycles="{n}"><Go/></Repeat></Sequence>"#;
    assert!(load(fixed).warnings().is_empty());
}
