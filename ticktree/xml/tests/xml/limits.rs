use ticktree_xml::{Definition, Options, limits};

use crate::support::*;

fn nested(levels: usize) -> String {
    format!(
        "{}<A/>{}",
        "<Inverter>".repeat(levels - 1),
        "</Inverter>".repeat(levels - 1)
    )
}

fn wide(nodes: usize) -> String {
    format!("<Sequence>{}</Sequence>", "<A/>".repeat(nodes - 1))
}

/// Trees `T0` to `T{count}`, each of which uses the next in `body`, where it is called `NEXT`.
fn chain(count: usize, body: &str, last: &str) -> String {
    let link = |n: usize| {
        tree(
            &format!("T{n}"),
            &body.replace("NEXT", &format!("T{}", n + 1)),
        )
    };
    let trees: String = (0..count).map(link).collect();
    file(
        r#"<SubTree ID="T0"/>"#,
        &(trees + &tree(&format!("T{count}"), last)),
    )
}

#[track_caller]
fn assert_refused(xml: &str, says: &str) {
    let Err(error) = parse(xml) else {
        panic!("it loads")
    };
    assert!(
        error.message.contains(says) && error.span().is_some(),
        "{error}"
    );
}

#[test]
fn levels_are_limited() {
    assert_eq!(load(&nested(limits::LEVELS)).depth(), 200);
    assert_refused(&file(&nested(limits::LEVELS + 1), ""), "200 levels");
    assert_refused(&file(&nested(100_000), ""), "200 levels");
}

#[test]
fn nodes_are_limited() {
    assert_eq!(load(&wide(limits::NODES)).nodes().len(), 20_000);
    assert_refused(&file(&wide(limits::NODES + 1), ""), "20000 nodes");
}

#[test]
fn limits_hold_after_subtrees_are_expanded() {
    let next = r#"<SubTree ID="NEXT"/>"#;
    assert_eq!(
        parse(&chain(limits::LEVELS - 2, next, "<A/>"))
            .unwrap()
            .depth(),
        200
    );
    assert_refused(&chain(limits::LEVELS - 1, next, "<A/>"), "200 levels");
    assert_refused(&chain(10_000, next, "<A/>"), "200 levels");

    let doubling = format!("<Sequence>{next}{next}</Sequence>");
    assert_refused(&chain(60, &doubling, "<A/>"), "20000 nodes");
    let heavy = format!("<A text='{}'/>", "x".repeat(100_000));
    assert_refused(&chain(10, &doubling, &heavy), "16 MB");
}

#[test]
fn attributes_are_limited() {
    let attributes: String = (0..=limits::ATTRIBUTES_PER_ELEMENT)
        .map(|n| format!(" a{n}=''"))
        .collect();
    assert_refused(&file(&format!("<A{attributes}/>"), ""), "1000 attributes");
}

#[test]
fn defaults_count_as_attributes() {
    let model = |ports: usize| {
        let ports: String = (0..ports)
            .map(|n| format!("<input_port name='p{n}' default='1'/>"))
            .collect();
        format!("<TreeNodesModel><Action ID='A'>{ports}</Action></TreeNodesModel>")
    };
    assert_refused(&file("<A/>", &model(1001)), "1000 ports");
    assert_refused(
        &file(&wide(limits::NODES), &model(1000)),
        "300000 attributes",
    );
}

#[test]
fn a_file_is_limited() {
    let (folder, mut xml) = (Folder::new(), file("<A/>", ""));
    xml += &" ".repeat(limits::FILE_BYTES + 1 - xml.len());
    let error = Definition::load(folder.write("big.xml", &xml), &Options::default()).unwrap_err();
    assert!(
        error.message.contains("big.xml passes the limit of 16 MB"),
        "{error}"
    );
    xml.pop();
    Definition::load(folder.write("big.xml", &xml), &Options::default()).unwrap();
}

#[test]
fn warnings_are_limited() {
    let tree = load(&format!(
        "<Sequence>{}</Sequence>",
        "<A _odd='1'/>".repeat(500)
    ));
    assert_eq!(tree.warnings().len(), limits::WARNINGS + 1);
    assert!(
        tree.warnings()[limits::WARNINGS]
            .message
            .contains("not shown")
    );
}
