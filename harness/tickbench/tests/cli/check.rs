//! `tickbench check`

use crate::sandbox::{Sandbox, in_repository};

#[test]
fn a_sound_file_gets_its_size_and_no_remark() {
    let sandbox = Sandbox::new();
    let nodes = r#"<ReactiveSequence><Condition ID="Clear"/><Drive/></ReactiveSequence>"#;
    let ran = sandbox.tree("a.xml", nodes).run("check a.xml");
    ran.exits(0).says(&[
        "a.xml: tree Main: 3 nodes, depth 2",
        "RAM",
        "actions Drive",
        "conditions Clear",
    ]);
    assert_eq!(ran.stderr, "");
}

#[test]
fn a_warning_leaves_the_exit_code_zero() {
    let sandbox = Sandbox::new();
    let ran = sandbox
        .tree("a.xml", "<Fallback><AlwaysSuccess/><Drive/></Fallback>")
        .run("check a.xml");
    ran.exits(0)
        .says(&["warning: `Drive` can never run", "a.xml:3:28"]);
}

#[test]
fn one_faulty_file_fails_the_run_but_not_the_others() {
    let sandbox = Sandbox::new();
    sandbox
        .tree("bad.xml", "<Inverter/>")
        .tree("good.xml", "<Drive/>");
    let ran = sandbox.run("check bad.xml gone.xml good.xml");
    ran.exits(2).says(&[
        "error: `Inverter` takes",
        "bad.xml:3:2",
        "cannot read gone.xml",
        "good.xml: tree Main",
    ]);
}

#[test]
fn control_nodes_are_listed_by_who_supplies_them() {
    let sandbox = Sandbox::new();
    sandbox.tree(
        "a.xml",
        "<RoundRobin><Mine><A/></Mine><Other><B/></Other></RoundRobin>",
    );
    let ran = sandbox.run("check a.xml --as Other=Inverter");
    ran.exits(0).says(&[
        "Nav2 RoundRobin",
        "must supply Mine substituted Other=Inverter",
    ]);
    sandbox
        .run("check a.xml --as Other=Invertor")
        .exits(2)
        .says(&["did you mean `Inverter`?"]);
}

#[test]
fn a_tree_and_a_package_can_be_named() {
    let sandbox = Sandbox::new();
    sandbox.tree("share/b.xml", "<Drive/>").write(
        "a.xml",
        r#"<root BTCPP_format="4">
        <include ros_pkg="nav" path="b.xml"/>
        <BehaviorTree ID="One"><A/></BehaviorTree>
        <BehaviorTree ID="Two"><SubTree ID="Main"/></BehaviorTree></root>"#,
    );
    sandbox
        .run("check a.xml --tree Two")
        .exits(2)
        .says(&["--ros-pkg nav=FOLDER"]);
    sandbox
        .run("check a.xml --ros-pkg nav=share")
        .exits(2)
        .says(&["`One`, `Two`", "--tree"]);
    let ran = sandbox.run("check a.xml --ros-pkg nav=share --tree Two");
    ran.exits(0)
        .says(&["tree Two: 2 nodes", "trees not used One"]);
}

#[test]
fn the_exported_model_covers_every_file_and_loads_again() {
    let sandbox = Sandbox::new();
    sandbox
        .tree("a.xml", r#"<Condition ID="Clear"/>"#)
        .tree("b.xml", r#"<Drive to="{goal}"/>"#);
    let exported = sandbox.run("check a.xml b.xml --tree-nodes-model");
    exported
        .exits(0)
        .says(&[r#"<Condition ID="Clear"/>"#, r#"<inout_port name="to"/>"#]);
    sandbox
        .write("nodes.xml", exported.stdout)
        .tree("c.xml", "<Clear/>");
    sandbox
        .run("check c.xml nodes.xml")
        .exits(0)
        .says(&["conditions Clear"]);
}

#[test]
fn a_state_machine_needs_no_tree_beside_it() {
    let chart = in_repository("firmware/suite/definitions/drive_assist.json");
    Sandbox::new()
        .run_args(&["check", chart.to_str().unwrap()])
        .exits(0)
        .says(&["state machine"]);
}

#[test]
fn a_scenario_needs_to_know_whether_a_round_robin_wraps() {
    let tree = "<root BTCPP_format='4'><BehaviorTree ID='Main'>\
        <RoundRobin><Prime/></RoundRobin></BehaviorTree></root>";
    let scenario = "tree = 'tree.xml'\n[[step]]\ndo = 'tick'\nexpect.status = 'S'";
    let sandbox = Sandbox::new();
    sandbox.write("tree.xml", tree).write("one.toml", scenario);
    sandbox
        .run("check tree.xml")
        .exits(0)
        .says(&["taken not to wrap"]);
    let hil = "hil one.toml --board host";
    sandbox
        .run(hil)
        .exits(2)
        .says(&["releases of Nav2 differ", "--wrap-around"]);
    sandbox.run(&format!("{hil} --wrap-around false")).exits(1);
    sandbox
        .write("tickbench.toml", "wrap_around = true")
        .run(hil)
        .exits(0);
}
