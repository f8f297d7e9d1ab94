//! Firmware loads tables that were written for other trees than its own.

use fastrand::Rng;
use ticktree::table::{LoadError, TableError, seal};
use ticktree::{Instant, Status, Tree};
use ticktree_tests::*;
use ticktree_xml::blackboard::Purpose;

use crate::nodes::parse;
use crate::shipping::Robot;

fn table(body: &str, model: &str) -> Vec<u8> {
    let model = format!("<TreeNodesModel>{model}</TreeNodesModel>");
    ticktree_xml::generate::table(&parse(body, &model, Purpose::Ship).unwrap()).unwrap()
}

#[test]
fn leaves_ports_and_entries_are_bound_by_name() {
    let new = table(
        r#"<Condition ID="IsReady"/><Script code="half := divisor - 5"/>
           <Say volume="{half}" text="first"/><Say text="second" _skipIf="divisor == 9"/>"#,
        r#"<Action ID="Say"><input_port name="volume" type="int"/><input_port name="text" type="std::string"/></Action>"#,
    );
    let (mut tree, mut robot) = (
        PortsBindings::load(PortsBindings::<Robot>::own_table()).unwrap(),
        Robot::default(),
    );
    tree.entries.set_divisor(12);
    tree.update(&new, &mut robot, Instant::ZERO).unwrap();
    assert_eq!(
        robot.tick(&mut tree),
        (Status::Success, "first Some(7), second None".into())
    );
    tree.entries.set_divisor(9);
    assert_eq!(robot.tick(&mut tree).1, "first Some(4)");
}

#[test]
fn a_table_that_does_not_fit_is_refused_with_the_cause() {
    let real = r#"<Action ID="Say"><input_port name="volume" type="double"/><input_port name="text" type="std::string"/></Action>"#;
    for (body, model, cause) in [
        ("<Fly/>", "", "the firmware has no action `Fly`"),
        (
            r#"<Action ID="IsReady"/>"#,
            "",
            "the firmware has no action `IsReady`",
        ),
        ("<Say/>", "", "the firmware's `Say` needs its port `text`"),
        (
            r#"<Say text="a" pitch="3"/>"#,
            "",
            "the table gives `Say` a port that it lacks in the firmware",
        ),
        (
            r#"<Say text="a" volume="0.5"/>"#,
            real,
            "the firmware's `Say` cannot take what its port `volume` is given; declare the port alike in both trees",
        ),
        (
            r#"<ScriptCondition code="divsor > 1"/>"#,
            "",
            "the table reads `divsor`, which nothing writes",
        ),
        (
            r#"<Script code="divisor := 'x'"/>"#,
            "",
            "the entry `divisor` has another type in the firmware",
        ),
    ] {
        let refusal = PortsBindings::<Robot>::load(&table(body, model)).err();
        assert_eq!(
            refusal.map(|it| it.to_string()).as_deref(),
            Some(cause),
            "{body}"
        );
    }
}

#[test]
fn the_old_tree_keeps_running_after_a_refusal() {
    let mut damaged = ControlsBindings::<Robot>::own_table().to_vec();
    damaged[40] ^= 1;
    let mut tree = ControlsBindings::load(ControlsBindings::<Robot>::own_table()).unwrap();
    let mut robot = Robot::default();
    let running = robot.tick(&mut tree);
    assert_eq!(running.0, Status::Running);
    let refused = tree.update(&damaged, &mut robot, Instant::ZERO);
    assert_eq!(refused, Err(LoadError::Table(TableError::Checksum)));
    assert_eq!(robot.tick(&mut tree), running, "nothing was halted");

    tree.update(
        ControlsBindings::<Robot>::own_table(),
        &mut robot,
        Instant::ZERO,
    )
    .unwrap();
    assert!(robot.tick(&mut tree).1.starts_with("halted"));
}

/// `FUZZ_ROUNDS` runs longer.
#[test]
fn a_changed_table_with_a_true_checksum_is_refused_or_safe() {
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(20_000, |it| it.parse().unwrap());
    let mut accepted = 0;
    for seed in 0..rounds {
        let (mut rng, mut bytes) = (
            Rng::with_seed(seed),
            PortsBindings::<Robot>::own_table().to_vec(),
        );
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(..bytes.len());
            bytes[at] = [rng.u8(..), rng.u8(..64), bytes[at] ^ 1 << rng.u8(..8)][rng.usize(..3)];
        }
        seal(&mut bytes);
        let Ok(mut tree) = PortsBindings::load(&bytes) else {
            continue;
        };
        let mut robot = Robot::default();
        for divisor in 0..3 {
            tree.entries.set_divisor(divisor);
            robot.tick(&mut tree);
            std::hint::black_box((tree.entries.greeting(), tree.entries.pose()));
        }
        tree.reset(&mut robot, Instant::ZERO);
        accepted += 1;
    }
    assert!(
        (rounds / 20..rounds).contains(&accepted),
        "{accepted} were accepted"
    );
}
