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
