use std::path::PathBuf;

use ticktree_xml::{Definition, Diagnostic, Options};

use crate::support::*;

fn root(contents: &str) -> String {
    format!(r#"<root BTCPP_format="4">{contents}</root>"#)
}

fn include(path: &str) -> String {
    format!(r#"<include path="{path}"/>"#)
}

fn uses(id: &str) -> String {
    format!(r#"<SubTree ID="{id}"/>"#)
}

fn open(path: &PathBuf) -> Result<Definition, Diagnostic> {
    Definition::load(path, &Options::default())
}

fn each(paths: &[&PathBuf], options: &Options) -> Vec<String> {
    let trees = Definition::load_each(paths, options).into_iter();
    trees
        .map(|tree| tree.map_or_else(|error| error.message, |tree| shape(&tree)))
        .collect()
}

#[test]
fn every_way_of_saving_gives_one_tree() {
    let text = file(
        "<Sequence name='Tür\n auf'>\n<Action ID='Größe messen'/><Öffnen/></Sequence>",
        "",
    );
    let declared = |encoding| format!("<?xml version=\"1.0\" encoding=\"{encoding}\"?>\n{text}");
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{}", declared("UTF-16"))
            .encode_utf16()
            .flat_map(order)
            .collect()
    };
    let folder = Folder::new();
    let savings: [Vec<u8>; 6] = [
        text.replace('\n', "\r\n").into(),
        format!("\u{feff}{text}").into(),
        format!("\u{feff}{}", declared("ISO-8859-1")).into(),
        declared("ISO-8859-1")
            .chars()
            .map(|letter| letter as u8)
            .collect(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for bytes in savings {
        let saved = open(&folder.write("a tree ü.xml", bytes)).unwrap();
        assert_eq!(saved.to_xml(), parse(&text).unwrap().to_xml());
    }
}

#[test]
fn a_comment_may_be_in_any_encoding() {
    let folder = Folder::new();
    let latin: Vec<u8> = file("<!-- Tür--><A/>", "")
        .chars()
        .map(|letter| letter as u8)
        .collect();
    assert_eq!(shape(&open(&folder.write("a.xml", latin)).unwrap()), "A");
}

#[test]
fn an_undeclared_encoding_is_named_at_its_line() {
    let folder = Folder::new();
    let latin: Vec<u8> = file("<Tür/>", "")
        .chars()
        .map(|letter| letter as u8)
        .collect();
    let error = open(&folder.write("a.xml", latin)).unwrap_err();
    assert!(error.message.contains("encoding"), "{error}");
    assert_eq!(error.span().unwrap().line(), 2);
}

#[test]
fn an_include_is_relative_to_its_file_and_is_read_once() {
    let folder = Folder::new();
    let main = include(r"parts\a.xml") + &include("./b.xml") + &tree("Main", &uses("A"));
    let main = folder.write("main.xml", root(&main));
    folder.write(
        "parts/a.xml",
        root(&(include("../b.xml") + &tree("A", &uses("B")))),
    );
    let model = r#"<TreeNodesModel><Condition ID="Ready"/></TreeNodesModel>"#;
    folder.write("b.xml", root(&(tree("B", "<Ready/>") + model)));
    let tree = open(&main).unwrap();
    assert_eq!(shape(&tree), "A(B(Ready?))");
    assert_eq!(tree.files().len(), 3);
}

#[test]
fn a_faulty_include_is_named() {
    let folder = Folder::new();
    folder.write("b.xml", root(&include("a.xml")));
    folder.write("broken.xml", "<root>\n<oops</root>");
    let including = |path| open(&folder.write("a.xml", file("<A/>", &include(path)))).unwrap_err();
    assert_points(&including("gone.xml"), "gone.xml", "gone.xml");
    assert_points(&including("."), ".", "not a plain file");
    assert_points(&including("a.xml"), "a.xml", "includes itself");
    assert_points(&including("b.xml"), "a.xml", "b.xml -> ");
    assert!(
        including("broken.xml")
            .to_string()
            .contains("broken.xml:2:")
    );
}

#[test]
fn a_ros_package_is_missing_until_it_is_placed() {
    let folder = Folder::new();
    let main = folder.write(
        "main.xml",
        file(&uses("A"), r#"<include ros_pkg="nav" path="bt/a.xml"/>"#),
    );
    folder.write("bt/a.xml", root(&tree("A", "<Wrong/>")));
    folder.write("share/bt/a.xml", root(&tree("A", "<Right/>")));
    assert_points(&open(&main).unwrap_err(), "nav", "--ros-pkg nav=FOLDER");
    let mut options = Options::default();
    options.packages.insert("nav".into(), folder.path("share"));
    assert_eq!(
        shape(&Definition::load(&main, &options).unwrap()),
        "A(Right)"
    );
}

#[test]
fn a_project_runs_the_tree_that_no_other_uses() {
    let folder = Folder::new();
    folder.write("main.xml", root(&tree("Top", &uses("Sub"))));
    folder.write("sub.xml", root(&tree("Sub", "<Ready/>")));
    folder.write("other.xml", root(&tree("Other", "<Go/>")));
    let parts = include("main.xml")
        + &include("sub.xml")
        + r#"<TreeNodesModel><Condition ID="Ready"/></TreeNodesModel>"#;
    assert_eq!(
        shape(&open(&folder.write("a.btproj", root(&parts))).unwrap()),
        "Sub(Ready?)"
    );
    let wider = folder.write("b.btproj", root(&(parts + &include("other.xml"))));
    assert_points(&open(&wider).unwrap_err(), "root", "`Top`, `Sub`, `Other`");
    assert_eq!(each(&[&wider], &Options::tree("Other")), ["Go"]);
}

#[test]
fn unrelated_files_do_not_see_each_others_names() {
    let folder = Folder::new();
    let model = r#"<TreeNodesModel><Condition ID="X"/></TreeNodesModel>"#;
    let a = folder.write("a.xml", file(&uses("Sub"), &(tree("Sub", "<X/>") + model)));
    let b = folder.write(
        "b.xml",
        file(&uses("Sub"), &tree("Sub", "<Inverter><X/></Inverter>")),
    );
    let broken = folder.write("c.xml", "");
    let loaded = each(&[&a, &broken, &b], &Options::default());
    assert_eq!(
        loaded,
        [
            "Sub(X?)",
            "the file is empty: it holds no element",
            "Sub(Inverter(X))"
        ]
    );
}

#[test]
fn a_file_takes_what_it_lacks_from_the_others() {
    let folder = Folder::new();
    let main = folder.write("main.xml", root(&tree("Top", &uses("A"))));
    let library = folder.write(
        "library.xml",
        root(&(tree("A", &uses("B")) + &tree("Spare", "<Y/>"))),
    );
    let last = folder.write("last.xml", root(&tree("B", "<X/>")));
    let palette = folder.write(
        "nodes.xml",
        root(r#"<TreeNodesModel><Condition ID="X"/></TreeNodesModel>"#),
    );
    let all = [&last, &palette, &library, &main];
    assert_eq!(each(&all, &Options::default()), ["X?", "A(B(X?))"]);
    assert_eq!(each(&all, &Options::tree("Spare")), ["Y"]);
    assert_eq!(
        each(&all, &Options::tree("None")),
        ["the tree `None` is missing"]
    );
    assert_eq!(
        Definition::load_together(&all, &Options::default())
            .unwrap()
            .id(),
        "Top"
    );

    let rival = folder.write("rival.xml", root(&tree("B", "<Z/>")));
    let loaded = each(&[&main, &library, &last, &rival], &Options::default());
    assert_eq!(loaded, ["the tree `B` is defined twice", "X", "Z"]);
}
