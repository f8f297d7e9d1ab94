use crate::support::*;

#[test]
fn a_faulty_node_is_pointed_at() {
    for (body, at, says) in [
        ("<Sequence/>", "Sequence", "at least one child"),
        (
            "<Inverter><A/><B/></Inverter>",
            "Inverter",
            "exactly one child, but has 2",
        ),
        (
            "<IfThenElse><A/></IfThenElse>",
            "IfThenElse",
            "2 or 3 children",
        ),
        (
            "<TryCatch><A/></TryCatch>",
            "TryCatch",
            "at least 2 children",
        ),
        (
            "<AlwaysSuccess><A/></AlwaysSuccess>",
            "AlwaysSuccess",
            "no child",
        ),
        (r#"<Action ID="Go"><A/></Action>"#, "Go", "no child"),
        (r#"<Decorator ID="Mine"/>"#, "Mine", "exactly one child"),
        (r#"<Control ID="Mine"/>"#, "Mine", "at least one child"),
        (r#"<SubTree ID="Main"><A/></SubTree>"#, "A", "no child"),
        ("<Action/>", "Action", r#"<Action ID="Name"/>"#),
        ("<A/><B/>", "B", "more than one top node"),
        (
            "<Repeat><A/></Repeat>",
            "Repeat",
            r#"<Repeat num_cycles="3">"#,
        ),
        (
            r#"<Repeat num_cycle="3"><A/></Repeat>"#,
            "num_cycle",
            "did you mean `num_cycles`?",
        ),
        (
            r#"<Delay msec="3"><A/></Delay>"#,
            "msec",
            r#"<Delay delay_msec="500">"#,
        ),
        (
            r#"<Inverter _whlie="x"><A/></Inverter>"#,
            "_whlie",
            "did you mean `_while`?",
        ),
        (
            r#"<Repeat num_cycles="many"><A/></Repeat>"#,
            "many",
            "whole number",
        ),
        (
            r#"<Repeat num_cycles="2.5"><A/></Repeat>"#,
            "2.5",
            "whole number",
        ),
        (r#"<Sleep msec="-1"/>"#, "-1", "from 0 to 2147483647"),
        (
            r#"<Sleep msec="99999999999999999999"/>"#,
            "99999999999999999999",
            "from 0 to",
        ),
        (
            r#"<RunOnce then_skip="yes"><A/></RunOnce>"#,
            "yes",
            "`true` or `false`",
        ),
        (
            r#"<ReactiveParallel threshold="0"><A/></ReactiveParallel>"#,
            "0",
            "from 1 to 1",
        ),
        (
            r#"<ReactiveParallel threshold="3"><A/><B/></ReactiveParallel>"#,
            "3",
            "from 1 to 2",
        ),
        (
            r#"<Parallel failure_count="3"><A/><B/></Parallel>"#,
            "3",
            "`failure_count`",
        ),
        (
            r#"<ParallelAll max_failures="2"><A/></ParallelAll>"#,
            "2",
            "`max_failures`",
        ),
        (r#"<SubTree ID="Mian"/>"#, "Mian", "did you mean `Main`?"),
        (
            r#"<Sequence><SubTree ID="B b"/><SubTree ID="A"/></Sequence>"#,
            "B b",
            "`A`, `B b`",
        ),
    ] {
        let error = parse(&file(body, "")).unwrap_err();
        assert_points(&error, at, says);
        assert_eq!(error.span().unwrap().line(), 2, "{error}");
    }
}

#[test]
fn malformed_xml_gives_its_line_and_cause() {
    for (xml, line, says) in [
        (String::new(), 1, "empty"),
        ("\n\n{\"root\": 1}".into(), 3, "not XML"),
        ("<html/>".into(), 1, "not `root`"),
        ("<root/>".into(), 1, "no `BehaviorTree`"),
        ("<root BTCPP_format='5'/>".into(), 1, "3 or 4"),
        (
            "<root>\n<BehaviorTree>\n<Sequence>\n<A/>".into(),
            3,
            "ends before `<Sequence>`",
        ),
        (file("", ""), 1, "holds no node"),
        (
            file("<Sequence><A/></Fallback>", ""),
            2,
            "`</Fallback>` does not close `<Sequence>`",
        ),
        (file("<A x=1/>", ""), 2, "not in quotes"),
        (file("<A x/>", ""), 2, "no `=`"),
        (file("<A x='1' x='2'/>", ""), 2, "`x` is given twice"),
        (file("<A x='1/>", ""), 2, "malformed"),
        (file("<Sequence<A/></Sequence>", ""), 2, "not an XML name"),
        (file("<!-- <A/>", ""), 2, "comment"),
        (file("<A/>", "<include/>"), 4, "no `path`"),
        (file("<A/>", &tree("Main", "<B/>")), 4, "defined twice"),
    ] {
        let error = parse(&xml).unwrap_err().to_string();
        assert!(
            error.contains(says) && error.contains(&format!("tree.xml:{line}:")),
            "{xml}\n{error}"
        );
    }
}

#[test]
fn an_error_shows_the_text_and_the_accepted_form() {
    let error = parse(&file("  <Timeout><Größe/></Timeout>", "")).unwrap_err();
    let expected = r#"`Timeout` needs the attribute `msec`
 --> tree.xml:2:4
  |
2 |   <Timeout><Größe/></Timeout>
  |    ^^^^^^^
  |
  = help: write `<Timeout msec="500">`"#;
    assert_eq!(error.to_string(), expected);
}

#[test]
fn a_huge_line_gives_a_short_message() {
    let long = "é".repeat(300_000);
    for body in [
        format!("<Sequence name='{long}' oops='1' more='{long}'><A/></Sequence>"),
        format!("<Repeat num_cycles='{long}'><A/></Repeat>"),
        format!("<SubTree ID='{long}'/>"),
        format!("<{long}></x{long}>"),
        format!("<Script code='{long} +'/>"),
        format!("<Script code='x := {}'/>", "9".repeat(300_000)),
        format!("<A/></BehaviorTree></root></{long}>"),
    ] {
        let loaded = parse(&file(&body, ""));
        let error = loaded.map_or_else(|error| error, |tree| tree.warnings()[0].clone());
        let error = error.to_string();
        assert!(
            error.len() < 2000 && error.contains("tree.xml:2:"),
            "{}",
            error.len()
        );
    }
}

#[test]
fn the_column_is_true_on_a_huge_line() {
    let error = parse(&file(&format!("{}<Inverter/>", " ".repeat(5000)), "")).unwrap_err();
    assert!(error.to_string().contains("tree.xml:2:5002"), "{error}");
}

#[test]
fn a_name_cannot_drive_the_terminal() {
    let error = parse(&file("<SubTree ID='\u{1b}[2J'/>", "")).unwrap_err();
    assert!(!error.to_string().contains('\u{1b}'));
}

#[test]
fn a_cycle_of_subtrees_is_printed() {
    let direct = parse(&file(r#"<SubTree ID="Main"/>"#, "")).unwrap_err();
    assert_points(&direct, "Main", "Main -> Main");
    let others =
        tree("A", r#"<SubTree ID="B"/>"#) + &tree("B", r#"<Inverter><SubTree ID="A"/></Inverter>"#);
    let mutual = parse(&file(r#"<SubTree ID="A"/>"#, &others)).unwrap_err();
    assert_points(&mutual, "A", ": A -> B -> A");
}

#[test]
fn a_misspelt_script_attribute_is_an_error_on_any_node_and_hides_no_warning() {
    for node in [
        "<Go _skipif='x'/>",
        "<Mine _While='x'><Go/></Mine>",
        "<RoundRobin _onHaltd='x'><Go/></RoundRobin>",
    ] {
        let xml = format!(
            "<root BTCPP_format='4'><BehaviorTree ID='Main'><Sequence>{node}<AlwaysFailur/></Sequence></BehaviorTree></root>"
        );
        let error = ticktree_xml::Definition::parse(&xml, &Default::default()).unwrap_err();
        assert!(
            error.help.as_ref().unwrap().starts_with("did you mean `_"),
            "{error}"
        );
        assert!(error.to_string().contains("AlwaysFailure"), "{error}");
    }
}
