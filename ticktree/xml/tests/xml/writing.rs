use ticktree::{LeafId, Node};
use ticktree_xml::XmlTree;

use crate::support::*;

#[test]
fn a_tree_built_in_code_equals_one_from_xml() {
    let go = XmlTree::node(Node::Action(LeafId(7)), []);
    let delay = XmlTree::node(
        Node::Delay {
            delay_msec: 20.into(),
        },
        [go],
    );
    let sketch = XmlTree::node(
        Node::Fallback,
        [
            XmlTree::condition("Done"),
            XmlTree::node(Node::SubTree, [delay]),
        ],
    );
    let expected = r#"<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Fallback>
      <Condition ID="Done"/>
      <SubTree ID="Sub"/>
    </Fallback>
  </BehaviorTree>
  <BehaviorTree ID="Sub">
    <Delay delay_msec="20">
      <Action ID="A7"/>
    </Delay>
  </BehaviorTree>
</root>
"#;
    assert_eq!(sketch.to_xml(), expected);
    assert_eq!(sketch.load().unwrap().to_xml(), expected);
}

#[test]
fn different_subtrees_of_one_name_stay_apart() {
    let sub = |leaf| XmlTree::node(Node::SubTree, [XmlTree::action(leaf)]).with("ID", "Main");
    let tree = XmlTree::node(Node::Sequence, [sub("A"), sub("B"), sub("A")])
        .load()
        .unwrap();
    assert_eq!(shape(&tree), "Sequence(Main_1(A) Main_2(B) Main_1(A))");
}

#[test]
fn any_name_stays_text() {
    let name = "a\"/><Evil/> &amp; 'b'\r\n\t]]> é";
    let tree = XmlTree::action(name).with("say", name).load().unwrap();
    assert_eq!(
        (&*tree.leaves()[0].name, &*tree.nodes()[0].attributes[0].1),
        (name, name)
    );
    let palette = tree
        .to_tree_nodes_model()
        .replace("</root>", &crate::support::tree("Main", "<A/>"));
    assert_eq!(parse(&(palette + "</root>")).unwrap().warnings(), []);
}

#[test]
fn the_palette_lists_the_users_nodes_with_all_their_ports() {
    let body = r#"<Mine><Condition ID="Ready"/><Go to="{goal}"/><Theirs><Go fast="true"/></Theirs></Mine>"#;
    let model = r#"<TreeNodesModel><Action ID="Go">
        <input_port name="speed" type="double" default="1.5"/></Action></TreeNodesModel>"#;
    let expected = r#"<root BTCPP_format="4">
  <TreeNodesModel>
    <Action ID="Go">
      <input_port name="fast"/>
      <input_port name="speed" type="double" default="1.5"/>
      <inout_port name="to"/>
    </Action>
    <Control ID="Mine"/>
    <Condition ID="Ready"/>
    <Decorator ID="Theirs"/>
  </TreeNodesModel>
</root>
"#;
    assert_eq!(
        parse(&file(body, model)).unwrap().to_tree_nodes_model(),
        expected
    );
}
