use ticktree_xml::Definition;

use crate::support::*;

fn old(body: &str, rest: &str) -> Definition {
    parse(&file(body, rest).replace(r#"BTCPP_format="4""#, "")).unwrap()
}

#[test]
fn old_spellings_give_the_present_tree() {
    let sub = tree("Sub", "<Go to='{goal}'/>");
    for (before, now) in [
        (
            "<SequenceStar><A/></SequenceStar>",
            "<SequenceWithMemory><A/></SequenceWithMemory>",
        ),
        (
            "<Root><FallbackStar><A/></FallbackStar></Root>",
            "<Fallback><A/></Fallback>",
        ),
        (
            "<Decorator ID='RetryUntilSuccesful' num_attempts='2'><A/></Decorator>",
            "<RetryUntilSuccessful num_attempts='2'><A/></RetryUntilSuccessful>",
        ),
        (
            "<Parallel success_threshold='1' failure_threshold='2'><A/><B/></Parallel>",
            "<Parallel success_count='1' failure_count='2'><A/><B/></Parallel>",
        ),
        (
            "<Parallel threshold='1'><A/><B/></Parallel>",
            "<Parallel success_count='1' failure_count='-1'><A/><B/></Parallel>",
        ),
        (
            "<SubTree ID='Sub' goal='dock' n='3'/>",
            "<SubTree ID='Sub' goal='{dock}' n='3' _texts='true'/>",
        ),
        (
            "<SubTreePlus ID='Sub' goal='dock'/>",
            "<SubTree ID='Sub' goal='dock'/>",
        ),
        (
            "<SubTreePlus ID='Sub' __autoremap='1'/>",
            "<SubTree ID='Sub' _autoremap='1'/>",
        ),
        (
            "<SubTree ID='Sub' goal='{a}' mode='fast'/>",
            "<SubTree ID='Sub' goal='{a}' mode='fast'/>",
        ),
        ("<Sub goal='goal'/>", "<SubTree ID='Sub' goal='{goal}'/>"),
        ("<Go to='${goal}'/>", "<Go to='{goal}'/>"),
    ] {
        assert_eq!(
            old(before, &sub).to_xml(),
            parse(&file(now, &sub)).unwrap().to_xml(),
            "{before}"
        );
    }
}

#[test]
fn a_file_with_no_format_is_known_by_what_it_uses() {
    let sub = tree("Sub", "<Go to='{goal}'/>");
    assert_warns_once(
        &old("<SubTree ID='Sub' goal='dock'/>", &sub),
        "dock",
        "as the entry `dock`",
    );
    let new = old("<SubTree ID='Sub' goal='dock' _autoremap='true'/>", &sub);
    assert_eq!(new.nodes()[0].attributes[0], ("goal".into(), "dock".into()));
}

#[test]
fn a_leaf_with_a_newer_built_in_name_stays_the_users() {
    assert_eq!(
        old("<Action ID='Sleep' seconds='2'/>", "").leaves()[0].name,
        "Sleep"
    );
    let model =
        "<TreeNodesModel><Action ID='Sleep'><input_port name='seconds'/></Action></TreeNodesModel>";
    let declared = parse(&file("<Sleep seconds='2'/>", model)).unwrap();
    assert_eq!(parse(&declared.to_xml()).unwrap().leaves()[0].name, "Sleep");
}
