use ticktree_core::node_table::{NODE_KINDS, NodeForm};

use crate::support::*;

#[test]
fn the_manuals_files_load_without_a_warning() {
    let page = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/tree-files.md");
    let page = std::fs::read_to_string(page).unwrap();
    let examples: Vec<_> = page.split("```xml\n").skip(1).collect();
    assert!(!examples.is_empty());
    for example in examples {
        let xml = example.split("```").next().unwrap();
        assert_eq!(parse(xml).unwrap().warnings(), []);
    }
}

#[test]
fn the_manual_names_every_built_in_node_and_its_settings() {
    let page = include_str!("../../../../docs/nodes.md");
    for kind in NODE_KINDS {
        // The nodes of version 3 are on another page, and the switches share one section.
        if matches!(kind.form, NodeForm::Equal(_) | NodeForm::Switch) {
            continue;
        }
        let name = format!("`{}`", kind.name);
        let has_heading =
            |section: &&str| section.lines().next().is_some_and(|it| it.contains(&name));
        let section = page.split("\n#").find(has_heading);
        let section = section.unwrap_or_else(|| panic!("{name} has no section"));
        for setting in kind.settings {
            assert!(section.contains(setting.name), "{name}: {}", setting.name);
        }
    }
}
