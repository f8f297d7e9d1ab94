//! Damaged files are refused or load, and never panic. `PROPTEST_CASES` asks for a longer run.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::support::*;

const SEED_FILE: &str = r#"<?xml version="1.0"?>
<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main">
<Sequence name="tür" _while="n < 3 && go"><Script code="n := 1; s := 'a'"/><!-- note -->
<Parallel success_count="2" failure_count="{n}"><Condition ID="C"/><Go to="{goal}"/></Parallel>
<SubTree ID="Sub" k="{n}" _autoremap="true"/><RecoveryNode number_of_retries="2"><A/><B/></RecoveryNode>
<Switch2 variable="{s}" case_1="a" case_2="&lt;"><A/><Mine><B/></Mine><Sleep msec="5"/></Switch2>
<BlackboardCheckInt value_A="{n}" value_B="1" return_on_mismatch="RUNNING"><A/></BlackboardCheckInt>
<TryCatch><LoopInt queue="1;2" value="{i}"><A/></LoopInt><SetBlackboard output_key="w" value="x"/></TryCatch>
</Sequence></BehaviorTree><BehaviorTree ID="Sub"><IfThenElse><WasEntryUpdated entry="k"/>
<ReactiveParallel threshold="1"><Repeat num_cycles="{k}"><A _post="@n += 1"/></Repeat></ReactiveParallel>
</IfThenElse></BehaviorTree>
<TreeNodesModel><Action ID="Go"><input_port name="to" type="int" default="{=}"/></Action></TreeNodesModel></root>"#;

const SCRAPS: &[&str] = &[
    "",
    "<",
    ">",
    "/",
    "\"",
    "'",
    "=",
    "&",
    "&#0;",
    "&#xD800;",
    "{",
    "}",
    "@",
    " ",
    "\r\n",
    "é",
    "\u{feff}",
    "\0",
    "<!--",
    "<![CDATA[",
    "<?",
    "<!DOCTYPE",
    "<A/>",
    "<Sequence>",
    "</Sequence>",
    "<SubTree ID='Main'/>",
    " ID='x'",
];

const VALUES: &[&str] = &[
    "",
    " ",
    "0",
    "-1",
    "-2",
    "3",
    "70000",
    "-2147483648",
    "1e99",
    "NaN",
    "true",
    "{}",
    "{=}",
    "{@}",
    "{n}",
    "{s}",
    "{@n}",
    "${n}",
    "{é}",
    "Main",
    "Sub",
    "Sequence",
    "SubTree",
    "Sleep",
    "RoundRobin",
    "SKIPPED",
    "n :=",
    "é + 1",
];

/// Replaces a few characters, which mostly breaks the XML.
fn splice(text: &mut String, at: Index, length: usize, scrap: &str) {
    let start = text.floor_char_boundary(at.index(text.len()));
    text.replace_range(start..text.ceil_char_boundary(start + length), scrap);
}

/// Replaces one attribute's value, which reaches the later stages.
fn revalue(text: &mut String, at: Index, value: &str) {
    let mut pieces: Vec<_> = text.split('"').collect();
    let position = at.index(pieces.len() / 2) * 2 + 1;
    pieces[position] = value;
    *text = pieces.join("\"");
}

#[test]
fn the_seed_file_loads() {
    parse(SEED_FILE).unwrap();
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: ProptestConfig::default().cases.max(3000),
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_file_is_refused_or_survives_being_written_back(
        values in prop::collection::vec((any::<Index>(), select(VALUES)), 0..3),
        scraps in prop::collection::vec((any::<Index>(), 0..6usize, select(SCRAPS)), 0..3),
    ) {
        let mut xml = SEED_FILE.to_owned();
        for (at, value) in values {
            revalue(&mut xml, at, value);
        }
        for (at, length, scrap) in scraps {
            splice(&mut xml, at, length, scrap);
        }
        match parse(&xml) {
            Err(error) => prop_assert!(error.to_string().contains("tree.xml:"), "{error}"),
            Ok(tree) => {
                for remark in tree.warnings().iter().chain(&tree.notes()) {
                    prop_assert!(remark.to_string().contains("tree.xml:"), "{remark}");
                }
                let again = parse(&tree.to_xml()).unwrap();
                let nodes = |tree: &ticktree_xml::Definition| -> Vec<_> {
                    tree.nodes().iter().map(|node| (node.node, node.hooks, node.parent)).collect()
                };
                prop_assert_eq!(nodes(&again), nodes(&tree));
            }
        }
    }
}
