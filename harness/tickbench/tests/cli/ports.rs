//! Ports, types and constants in scenarios.

use crate::sandbox::Sandbox;

const MODEL: &str = r#"<TreeNodesModel>
<Action ID="Measure"><output_port name="level" type="uint8_t"/><output_port name="pose" type="Pose"/></Action>
<Action ID="Drive"><input_port name="speed" type="float"/><input_port name="to" type="Pose"/></Action>
</TreeNodesModel>"#;

fn scenario(sandbox: &Sandbox, name: &str, nodes: &str, rest: &str) {
    let xml = format!(
        r#"<root BTCPP_format="4"><BehaviorTree ID="Main">{nodes}</BehaviorTree>{MODEL}</root>"#
    );
    sandbox.write(
        &format!("{name}.toml"),
        format!("engine = 'both'\nxml = '''{xml}'''\n{rest}"),
    );
}

#[test]
fn a_scenario_gives_constants_and_sees_the_faults_of_inputs() {
    let sandbox = Sandbox::new();
    let tick = "[[step]]\ndo = 'tick'\n";
    scenario(
        &sandbox,
        "constants",
        r#"<Sequence><Script code="gear := FAST"/><Switch2 variable="{gear}" case_1="SLOW" case_2="FAST"><A/><B/><C/></Switch2></Sequence>"#,
        &format!(
            "[constants]\nSLOW = 1\nFAST = 2\n{tick}expect.calls = ['B']\nexpect.blackboard.gear = 2"
        ),
    );
    scenario(
        &sandbox,
        "unset",
        r#"<Drive speed="{speed}" to="{goal}"/>"#,
        &format!(
            "{tick}expect.calls = []\nexpect.fault = 'unset'\n\
             {tick}blackboard.speed = 0.1\nexpect.calls = ['Drive']\nexpect.blackboard.speed = 0.1"
        ),
    );
    scenario(
        &sandbox,
        "stand-in-writes",
        r#"<Sequence><Measure level="{level}" pose="{pose}"/><Drive speed="{level}" to="{pose}"/></Sequence>"#,
        &format!("budget.cycles = 5000\n{tick}expect.calls = ['Measure', 'Drive']"),
    );
    scenario(
        &sandbox,
        "mask",
        r#"<Script code="top := flags &amp; 0xFF000000"/>"#,
        &format!("blackboard.flags = 0x81234567\n{tick}expect.blackboard.top = 0x81000000"),
    );
    assert_eq!(sandbox.run("hil .").exits(0).results().scenarios.len(), 4);

    let nodes = r#"<Measure level="{level}"/>"#;
    scenario(
        &sandbox,
        "large",
        nodes,
        &format!("blackboard.level = 300\n{tick}expect.status = 'success'"),
    );
    sandbox
        .run("hil large.toml")
        .exits(2)
        .says(&["`u8`", "300", "large.toml:"]);
}
