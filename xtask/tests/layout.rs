//! The folders depend one way: `harness` → `scenarios`, `reports` → `firmware` → `ticktree`.

use std::path::Path;
use std::process::Command;

/// A crate may depend on those of its own folder, and on those of a lower layer.
const LAYERS: [&[&str]; 4] = [
    &["ticktree"],
    &["firmware"],
    &["scenarios", "reports"],
    &["harness", "examples", "xtask"],
];

#[test]
fn the_folders_depend_one_way() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let place = |path: &serde_json::Value| {
        let inside = Path::new(path.as_str()?).strip_prefix(root).unwrap();
        let folder = inside.iter().next()?.to_str()?.to_owned();
        let layer = LAYERS.iter().position(|layer| layer.contains(&&*folder));
        Some((layer.expect("every folder has a layer"), folder))
    };
    let mut edges = 0;
    for workspace in [".", "firmware/images", "examples/scheduler"] {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["metadata", "--no-deps", "--format-version=1"]);
        let output = cargo.current_dir(root.join(workspace)).output().unwrap();
        let metadata: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        for package in metadata["packages"].as_array().unwrap() {
            let from = place(&package["manifest_path"]).unwrap();
            // Those of tests and build scripts are listed too.
            let dependencies = package["dependencies"].as_array().unwrap().iter();
            for to in dependencies.filter_map(|it| place(&it["path"])) {
                assert!(
                    to == from || to.0 < from.0,
                    "{} depends on {}/",
                    package["name"],
                    to.1
                );
                edges += 1;
            }
        }
    }
    assert!(edges > 30, "only {edges} dependencies were found");
}
