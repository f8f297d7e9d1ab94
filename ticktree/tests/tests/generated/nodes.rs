//! The nodes that use the blackboard, where the recorded traces do not reach.

use std::convert::Infallible;

use ticktree::table::{Bindings, Table, TableTree};
use ticktree::{Answer, Instant, LeafId, ScriptId, Status, Tree};
use ticktree_xml::blackboard::{Blackboard, Constant, HostInterpreter, Purpose, WriteTracking};
use ticktree_xml::{Definition, Diagnostic, Options};

/// `body` starts on line 2. `rest` holds further trees or a model.
pub fn parse(body: &str, rest: &str, purpose: Purpose) -> Result<Definition, Diagnostic> {
    let start = r#"<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main">"#;
    let mut options = Options::default();
    options.outside.purpose = purpose;
    let xml = format!("{start}<Sequence>\n{body}</Sequence></BehaviorTree>{rest}</root>");
    Definition::parse(&xml, &options)
}

struct Scripts(HostInterpreter);

impl Bindings<()> for Scripts {
    type Control = Infallible;

    fn action(&mut self, _: LeafId, _: &mut ()) -> Answer {
        Answer::Success
    }

    fn halt(&mut self, _: LeafId, _: &mut ()) {}

    fn condition(&mut self, _: LeafId, _: &mut ()) -> bool {
        true
    }

    fn script(&mut self, script: ScriptId, _: &mut ()) -> Option<i32> {
        self.0.run(script)
    }
}

/// Ticks the tree until it finishes, and returns its status and the entry `log`.
#[track_caller]
fn run(body: &str, rest: &str) -> (Status, Constant) {
    let body = format!(r#"<Script code="log := ''"/>{body}"#);
    let definition = parse(&body, rest, Purpose::Test).unwrap();
    let (bytes, program) = (definition.graph().table().unwrap(), definition.blackboard());
    let table = Table::from_bytes(&bytes).unwrap();
    let scripts = Scripts(program.interpreter());
    let mut tree = TableTree::new(table, scripts, vec![0; table.cells()]).unwrap();
    let mut ticks = (0..20).map(|_| tree.tick(&mut (), Instant::ZERO));
    let status = ticks.find(|&status| status != Status::Running).unwrap();
    let log = tree.bindings().0.get(program.find("log").unwrap().id);
    (status, log.unwrap().into())
}

const LOG_ITEM: &str = r#"<Script code="log += item .. ','"/>"#;

#[test]
fn loops_take_each_item_of_a_literal_or_a_text() {
    let cases = [
        ("Int", "1;-2;3;4;5", "1,-2,3,4,5,"),
        ("Double", "0.5;2;", "0.500000,2.000000,"),
        ("Bool", "true;false", "1,0,"),
        ("String", "a;;b c", "a,,b c,"),
    ];
    for (kind, items, log) in cases {
        let set = format!(r#"<SetBlackboard output_key="q" value="{items}"/>"#);
        for queue in [items, "{q}"] {
            let node =
                format!(r#"<Loop{kind} queue="{queue}" value="{{item}}">{LOG_ITEM}</Loop{kind}>"#);
            let twice = (Status::Success, log.repeat(2).as_str().into());
            let body = format!(r#"{set}<Repeat num_cycles="2">{node}</Repeat>"#);
            assert_eq!(run(&body, ""), twice, "{node}");
        }
    }
}

#[test]
fn a_shared_queue_is_consumed_in_place() {
    let model = r#"<TreeNodesModel><Action ID="Fill">
        <output_port name="queue" type="BT::SharedQueue&lt;int&gt;"/></Action></TreeNodesModel>"#;
    let node = format!(r#"<LoopInt queue="{{q}}" value="{{item}}">{LOG_ITEM}</LoopInt>"#);
    let body = format!(r#"<Fill queue="{{q}}"/><Script code="q := '1;2'"/>{node}{node}"#);
    assert_eq!(run(&body, model), (Status::Success, "1,2,".into()));
}

#[test]
fn a_loop_over_an_entry_with_no_value_is_empty() {
    let body = format!(
        r#"<LoopInt queue="{{q}}" value="{{item}}" if_empty="FAILURE">{LOG_ITEM}</LoopInt>"#
    );
    assert_eq!(run(&body, ""), (Status::Failure, "".into()));
}

#[test]
fn set_blackboard_has_none_of_the_faults_of_the_library() {
    let body = r#"<Script code="a := 'made'"/><SetBlackboard output_key="b" value="{a}"/>
        <SetBlackboard output_key="a" value="set"/><Script code="log = a + b"/>"#;
    assert_eq!(run(body, ""), (Status::Success, "setmade".into()));
}

#[test]
fn a_literal_becomes_a_number_where_a_text_could_not_work() {
    let inner = r#"<BehaviorTree ID="T"><Script code="@log = 'n' .. @n * 2" _skipIf="off"/></BehaviorTree>"#;
    let body = r#"<SetBlackboard output_key="n" value="21"/><SubTree ID="T" off="false"/>"#;
    assert_eq!(run(body, inner), (Status::Success, "n42.000000".into()));
}

#[test]
fn what_groot_leaves_empty_or_the_library_reads_late_still_loads() {
    let rest = r#"<BehaviorTree ID="T"><Go speed="{speed}"/></BehaviorTree>
        <TreeNodesModel><Action ID="Go"><input_port name="speed" type="double"/></Action></TreeNodesModel>"#;
    let body = r#"<Script code=""/><SubTree ID="T" speed=""/><SubTree ID="T" speed="1;2"/>"#;
    assert_eq!(run(body, rest).0, Status::Success);
}

#[test]
fn a_switch_case_may_be_an_entry() {
    let body = r#"<Script code="a := 2; b := '2.0'"/>
        <Switch2 variable="{a}" case_1="{none}" case_2="{b}">
        <AlwaysFailure/><Script code="log = 'second'"/><AlwaysFailure/></Switch2>"#;
    assert_eq!(run(body, ""), (Status::Success, "second".into()));
}

#[track_caller]
fn is_checked(before: &str) -> bool {
    let body = format!(r#"{before}<ScriptCondition code="n > 0"/>"#);
    let definition = parse(&body, "", Purpose::Ship).unwrap();
    definition.blackboard().find("n").unwrap().mark != WriteTracking::None
}

#[test]
fn only_a_read_that_may_come_before_a_write_is_checked() {
    let set = r#"<Script code="n := 1"/>"#;
    assert!(!is_checked(set));
    assert!(!is_checked(&format!("<RunOnce>{set}</RunOnce>")));
    assert!(!is_checked(&format!(
        "<IfThenElse><Go/>{set}{set}</IfThenElse>"
    )));
    assert!(!is_checked(r#"<Go _onSuccess="n := 1"/>"#));

    assert!(is_checked(&format!("<Fallback><Go/>{set}</Fallback>")));
    assert!(is_checked(&format!(r#"{set}<UnsetBlackboard key="n"/>"#)));
    assert!(is_checked(r#"<Script code="n := 1" _skipIf="off"/>"#));
    assert!(is_checked(
        r#"<RunOnce><Script code="n := m + 1"/></RunOnce>"#
    ));
    assert!(is_checked(r#"<Go _onSuccess="m + 1; n := 1"/>"#));
    assert!(is_checked(&format!(r#"{set}<Go _onHalted="n += 1"/>"#)));
    assert!(is_checked(r#"<Go out="{n}"/>"#));
}

#[test]
fn a_tree_with_no_scenario_gets_defaults_for_its_inputs() {
    let body = r#"<Script code="own := 1; mode := 0"/><Choose mode="{mode}" pose="{pose}"/>
        <Script code="state = 3" _skipIf="own > mode || name == 'x'"/>"#;
    let definition = parse(body, "", Purpose::Ship).unwrap();
    let entries = definition.blackboard().entries().iter();
    let mut inputs: Vec<_> = (entries.filter(|it| it.input))
        .map(|it| (it.name.as_str(), Constant::default_of(it.stored).unwrap()))
        .collect();
    inputs.sort_by_key(|input| input.0);
    let expected = [("mode", 0.into()), ("name", "".into()), ("state", 0.into())];
    assert_eq!(inputs, expected);
}
