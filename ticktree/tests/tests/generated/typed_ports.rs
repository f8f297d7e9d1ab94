//! A leaf gets what the file says, in the type that the model gives, or it is not called.

use ticktree::script::{Blackboard, Fault};
use ticktree::{Answer, Children, Control, Instant, Status, Tree};
use ticktree_tests::*;

#[derive(Default)]
struct Plant {
    log: Vec<String>,
}

#[derive(Clone)]
struct Offset {
    by: i32,
    ticks: u8,
}

impl Control<Plant> for Offset {
    fn tick(&mut self, plant: &mut Plant, children: &mut dyn Children<Plant>) -> Status {
        self.ticks += 1;
        children.tick(0, plant)
    }
}

impl TypedLeaves for Plant {
    type Offset = Offset;

    fn offset(by: i32) -> Offset {
        Offset { by, ticks: 0 }
    }

    fn before_offset(&mut self, node: &mut Offset, ports: TypedOffsetPorts) {
        ports.to.set(ports.from + node.by);
    }

    fn after_offset(&mut self, node: &mut Offset, _: Status, ports: TypedOffsetOutputs) {
        ports.rounds.set(node.ticks);
    }

    fn announce(&mut self, TypedAnnouncePorts { text, times }: TypedAnnouncePorts) -> Answer {
        let times: i16 = times;
        self.log.push(format!("{text} x{times}"));
        Answer::Success
    }

    fn pump(&mut self, ports: TypedPumpPorts) -> Answer {
        let typed: (u8, f32, u32, f32) = (ports.level, ports.flow, ports.mask, ports.rate);
        self.log.push(format!("{typed:?}"));
        Answer::Running
    }

    fn halt_pump(&mut self) {
        self.log.push("halted".into());
    }
}

macro_rules! check {
    ($tree:expr, $name:ident => $entries:expr) => {{
        let (mut $name, mut plant) = ($tree, Plant::default());
        macro_rules! ticks {
            ($status:ident, $log:literal, $fault:expr) => {
                assert_eq!($name.tick(&mut plant, Instant::ZERO), Status::$status);
                assert_eq!(std::mem::take(&mut plant.log).join(", "), $log);
                let fault = $entries.take_fault();
                assert_eq!(fault.map(|it| it.fault), $fault);
            };
        }
        ticks!(Failure, "", Some(Fault::Unset));
        $entries.set_level(40);
        ticks!(Failure, "12 x7", Some(Fault::Unset));
        $entries.set_rate(2.5f32);
        ticks!(Running, "12 x7, (42, 0.1, 4278190080, 2.5)", None);
        $entries.set_level(254);
        ticks!(Failure, "halted", Some(Fault::Overflow));
        assert_eq!(($entries.raised(), $entries.rounds()), (256i32, 3u8));
    }};
}

#[test]
fn ports_have_their_declared_types_and_a_missing_input_faults() {
    check!(Typed::<Plant>::new(), tree => tree.entries);
    check!(TypedBindings::<Plant>::start(), tree => tree.bindings_mut().entries);
}
