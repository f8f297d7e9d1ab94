//! `tickbench table`, and scenarios that send an update to real leaves.

use std::fs;

use crate::projects::Project;
use crate::sandbox::{Sandbox, in_repository};

fn example() -> Project {
    let project = Project::released();
    fs::remove_file(project.path("scenarios/obstacle.toml")).unwrap();
    let files = "Cargo.toml build.rs tickbench.toml src/main.rs trees/valve.xml trees/gentle.xml \
                 scenarios/shipped.toml scenarios/updated.toml";
    for file in files.split_whitespace() {
        project.write(
            file,
            fs::read(in_repository(&format!("examples/update/{file}"))).unwrap(),
        );
    }
    project
}

#[test]
fn the_example_takes_an_update_as_xml_or_as_a_file_and_refuses_a_bad_one() {
    let project = example();
    project.run("hil").exits(0).says(&["2 scenarios passed"]);

    project
        .run("table trees/gentle.xml --out trees/gentle.table")
        .exits(0)
        .says(&["Wrote trees/gentle.table"]);
    project.edit("scenarios/updated.toml", "gentle.xml", "gentle.table");
    project.run("hil scenarios/updated.toml").exits(0);
    project
        .run("hil scenarios/updated.toml --engine compiled")
        .exits(4);

    let mut table = fs::read(project.path("trees/gentle.table")).unwrap();
    table[50] ^= 4;
    project.write("trees/gentle.table", table);
    project
        .run("hil scenarios/updated.toml")
        .exits(1)
        .says(&["refuses the update", "checksum"]);

    project.edit("trees/gentle.xml", "ID=\"Close\"", "ID=\"Shut\"");
    project
        .run("table trees/gentle.xml --out trees/gentle.table")
        .exits(0);
    project
        .run("hil scenarios/updated.toml")
        .exits(1)
        .says(&["the firmware has no action `Shut`"]);
}

#[test]
fn firmware_without_the_feature_says_how_to_get_it() {
    let project = Project::released();
    project.edit(
        "scenarios/obstacle.toml",
        "tree = \"patrol\"",
        "tree = \"patrol\"\nupdate = \"../trees/patrol.xml\"",
    );
    project
        .run("hil")
        .exits(2)
        .says(&["the feature \"updates\""]);
}

#[test]
fn only_a_table_is_overwritten() {
    let sandbox = Sandbox::new();
    sandbox.tree("tree.xml", "<Go/>");
    sandbox
        .run("table tree.xml --out tree.xml")
        .exits(2)
        .says(&["is no table"]);
    for _ in 0..2 {
        sandbox.run("table tree.xml --out tree.table").exits(0);
    }
}

#[test]
fn an_update_needs_a_firmware_tree_and_runs_only_as_a_table() {
    let sandbox = Sandbox::new();
    let step = "[[step]]\ndo = 'tick'\nexpect.status = 'S'";
    for (keys, cause) in [
        ("tree = 'a.xml'", "the tree is not in the firmware"),
        (
            "tree = 'a'\nengine = 'both'",
            "an update runs only as a table",
        ),
    ] {
        sandbox.write("a.toml", format!("update = 'b.xml'\n{keys}\n{step}"));
        sandbox.run("hil a.toml").exits(2).says(&[cause]);
    }
}
