//! Leaves written against the generated traits, in both forms.

use ticktree::script::{Blackboard, Fault};
use ticktree::{Answer, Children, Control, Instant, Status, Tree};
use ticktree_tests::*;

#[derive(Default)]
pub struct Robot {
    log: Vec<String>,
    sees: Option<u32>,
    second_fails: bool,
}

impl Robot {
    fn did(&mut self, what: String) -> Answer {
        self.log.push(what);
        Answer::Success
    }

    pub fn tick(&mut self, tree: &mut impl Tree<Self>) -> (Status, String) {
        let status = tree.tick(self, Instant::ZERO);
        (status, std::mem::take(&mut self.log).join(", "))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pose(u32);

impl From<&str> for Pose {
    fn from(text: &str) -> Self {
        Self(text.parse().unwrap())
    }
}

impl PortsLeaves for Robot {
    type Pose = Pose;

    fn sense(&mut self, ports: PortsSensePorts<Pose>) -> Answer {
        let PortsSensePorts {
            distance,
            mut label,
            pose,
        } = ports;
        distance.set(4u16);
        label.set_str("door").unwrap();
        if let Some(seen) = self.sees {
            pose.set(Pose(seen));
        }
        Answer::Success
    }

    fn shift(&mut self, PortsShiftPorts { from, to }: PortsShiftPorts<Pose>) -> Answer {
        to.set(Pose(from.0 + 1));
        Answer::Success
    }

    fn say(&mut self, PortsSayPorts { text, volume }: PortsSayPorts) -> Answer {
        self.did(format!("{text} {volume:?}"))
    }

    fn swap(&mut self, PortsSwapPorts { a, mut b }: PortsSwapPorts) -> Answer {
        *b = b.wrapping_add(*a);
        Answer::Success
    }

    fn is_ready(&mut self) -> bool {
        true
    }
}

/// The entries of the two forms are two types with the same methods.
macro_rules! check_ports {
    ($tree:expr) => {{
        let mut tree = $tree;
        let mut robot = Robot::default();
        tree.entries.set_divisor(5);
        robot.sees = Some(0);
        let said = "hello door Some(1), bye Some(3), quietly None".to_owned();
        assert_eq!(robot.tick(&mut tree), (Status::Success, said));
        let board = &mut tree.entries;
        assert_eq!((board.distance(), board.near()), (8, true));
        assert_eq!((board.pose(), board.other()), (&Pose(1), &Pose(8)));
        assert_eq!(board.home(), &Pose(0));

        robot.sees = None;
        assert_eq!(robot.tick(&mut tree).0, Status::Success);
        assert_eq!(tree.entries.home(), &Pose(1), "only `Shift` wrote the pose");

        robot.sees = Some(40);
        tree.entries.set_divisor(0);
        assert_eq!(robot.tick(&mut tree).0, Status::Failure);
        let board = &mut tree.entries;
        assert_eq!((board.home(), board.pose()), (&Pose(40), &Pose(41)));
        let incident = board.take_fault().unwrap();
        assert_eq!(incident.fault, Fault::DivideByZero);
        let span = PortsEntries::<Robot>::SCRIPT_PLACES[incident.script().index()];
        assert_eq!((span, board.take_fault()), ("ports.xml:15", None));

        tree.reset(&mut robot, Instant::ZERO);
        assert_eq!(tree.entries.greeting(), "");
        assert_eq!(robot.tick(&mut tree).0, Status::Failure);
        assert_eq!(tree.entries.take_fault().unwrap().fault, Fault::Unset);
    }};
}

#[test]
fn leaves_get_their_ports_as_typed_arguments() {
    check_ports!(Ports::new());
    check_ports!(PortsBindings::start());
}

#[derive(Clone)]
pub struct Pick(usize);

impl Control<Robot> for Pick {
    fn tick(&mut self, robot: &mut Robot, children: &mut dyn Children<Robot>) -> Status {
        children.tick(self.0, robot)
    }
}

impl ControlsLeaves for Robot {
    type Pick = Pick;

    fn pick(child: Option<i32>) -> Pick {
        Pick(child.unwrap_or(0) as usize)
    }

    fn first(&mut self) -> Answer {
        self.second_fails = false;
        self.did("first".into())
    }

    fn second(&mut self) -> Answer {
        self.did("second".into());
        match self.second_fails {
            true => Answer::Failure,
            false => Answer::Running,
        }
    }

    fn halt_second(&mut self) {
        self.did("halted".into());
    }
}

fn check_controls(mut tree: impl Tree<Robot>) {
    let mut robot = Robot {
        second_fails: true,
        ..Robot::default()
    };
    let recovered = (Status::Running, "second, first, second".into());
    assert_eq!(robot.tick(&mut tree), recovered);
    tree.halt(&mut robot, Instant::ZERO);
    assert_eq!(robot.log, ["halted"]);
}

#[test]
fn the_firmware_supplies_its_own_control_nodes() {
    check_controls(Controls::new());
    check_controls(ControlsBindings::start());
}

impl AwkwardLeaves for Robot {
    type Self_ = ();
    type Fn = ();

    fn loop_(&mut self, type_: &str) -> Answer {
        self.did(type_.into())
    }

    fn offne_tur(&mut self, _: AwkwardOffneTurPorts<(), ()>) -> Answer {
        self.did("1".into())
    }

    fn offne_tur_2(&mut self) -> Answer {
        self.did("2".into())
    }

    fn halt_loop(&mut self) -> Answer {
        self.did("3".into())
    }

    fn x3_2_1(&mut self) -> Answer {
        self.did("4".into())
    }

    fn mut_self_fn_x(&mut self) -> Answer {
        self.did("5".into())
    }

    fn slight_smile(&mut self) -> Answer {
        self.did("6".into())
    }

    fn x(&mut self) -> Answer {
        self.did("7".into())
    }
}

#[test]
fn awkward_names_and_texts_stay_text() {
    let mut tree = Awkward::new();
    let log = Robot::default().tick(&mut tree).1;
    assert_eq!(log, "\"\\\n\u{202E}{}, 1, 2, 3, 4, 5, 6, 7");
    assert_eq!(tree.entries.new_2(), "\"); //\\");
    assert_eq!((tree.entries.get_2(), tree.entries.grosse()), (1, 3));
    assert_eq!(tree.entries.set_new(""), Ok(()));
    assert_eq!(tree.entries.set_new("unheard of"), Err(Fault::WrongType));
    let name = Awkward::<Robot>::NODE_NAMES[0];
    assert_eq!(name, "\"; compile_error!(\"escaped\"); //\\");
    assert_eq!(Awkward::<Robot>::NODE_ACTIONS[..2], [None, Some("loop")]);
}
