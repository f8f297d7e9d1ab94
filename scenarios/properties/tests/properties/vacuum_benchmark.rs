//! The bundled robot vacuum does what its hand-written state machine does.

use fastrand::Rng;
use tickbench_agent::Plain;
use tickbench_agent::leaves::{LeafEvent, Tape, TapeCell};
use tickbench_suite::benchmarks::vacuum::{BATTERY, ByHand, ESCAPES, LANES, MODE, START, leaves};
use ticktree::script::{Blackboard, Output, Value};
use ticktree::{Answer, Instant, Millis, Tree};

include!(concat!(env!("OUT_DIR"), "/vacuum.rs"));

macro_rules! on_tape {
    ($($condition:ident),*; $($action:ident($($port:ty)?) $halt:ident),*) => {
        $(fn $condition(&mut self) -> bool { leaves::$condition(self) })*
        $(
            fn $action(&mut self $(, _: $port)?) -> Answer { leaves::$action(self) }
            fn $halt(&mut self) { leaves::$halt(self) }
        )*
    };
}

impl VacuumLeaves for Tape {
    type Pose = ();

    on_tape! {
        is_lifted, is_over_current, sees_cliff, is_bumped, is_bin_full, is_charging, is_carpet;
        stop_motors() halt_stop_motors, beep(u8) halt_beep, reverse(u16) halt_reverse,
        turn(i16) halt_turn, read_battery(Output<u8>) halt_read_battery, set_fan(u8) halt_set_fan,
        find_dock(Output<()>) halt_find_dock, drive_to(VacuumDriveToPorts<()>) halt_drive_to,
        charge(u8) halt_charge, next_lane(Output<()>) halt_next_lane, spin_brush() halt_spin_brush
    }
}

#[test]
fn the_state_machine_makes_the_same_calls_and_halts_and_keeps_the_same_values() {
    let (mut tree, mut by_hand) = (Vacuum::new(), Plain::<ByHand>::default());
    let names = VacuumEntries::<Tape>::NAMES;
    let known = [MODE, ESCAPES, BATTERY, START, LANES];
    assert_eq!(
        known.map(|id| names[id.index()]),
        ["mode", "escapes", "battery", "start", "lanes"].map(Some),
        "{names:?}"
    );
    tree.entries.set_dock(());
    tree.entries.set_lane(());
    let (mut rng, mut now, mut seen) = (Rng::with_seed(1), Instant(u32::MAX - 1000), Vec::new());
    for step in 0..300_000 {
        let writes = [
            (MODE, Value::Text("idle")),
            (BATTERY, Value::Int(rng.i32(..100).max(15))),
            (START, Value::Bool(rng.bool())),
        ];
        for (entry, value) in writes
            .into_iter()
            .filter(|_| step == 0 || rng.u8(..10) == 0)
        {
            let value = if entry == BATTERY && step % 3 > 0 {
                Value::Int(90)
            } else {
                value
            };
            tree.set(entry, value).unwrap();
            by_hand.set(entry, value).unwrap();
        }
        now = now + Millis([0, 10, 10, 10, 500, 1000, 3000, 60_000][rng.usize(..8)]);
        // The first four calls are mostly the alarms, which must be rare for the rest to be reached.
        let answers = [
            Answer::Success,
            Answer::Success,
            Answer::Success,
            Answer::Running,
            Answer::Running,
            Answer::Failure,
        ];
        let calm = if rng.u8(..10) == 0 { rng.usize(..4) } else { 4 };
        let answer = |call| {
            if call < calm {
                Answer::Failure
            } else {
                answers[rng.usize(..answers.len())]
            }
        };
        let cells: Vec<_> = (0..24).map(answer).map(TapeCell::new).collect();
        let [mut ours, mut theirs] = [(); 2].map(|()| Tape::new(&cells));
        if rng.u8(..40) == 0 {
            tree.halt(&mut ours, now);
            by_hand.halt(&mut theirs, now);
        } else {
            let status = by_hand.tick(&mut theirs, now);
            assert_eq!(tree.tick(&mut ours, now), status, "step {step}");
        }
        assert_eq!(
            Vec::from_iter(ours.events()),
            Vec::from_iter(theirs.events()),
            "step {step}"
        );
        for entry in known {
            assert_eq!(tree.get(entry), by_hand.get(entry), "step {step}");
        }
        for event in ours.events() {
            if !seen.contains(&event) {
                seen.push(event);
            }
        }
    }
    let halts = seen
        .iter()
        .filter(|it| matches!(it, LeafEvent::Halted(_)))
        .count();
    assert_eq!(
        (seen.len() - halts, halts),
        (18, 11),
        "every leaf is called, and every action halted"
    );
}
