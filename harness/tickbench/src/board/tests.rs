//! Faults of the link and of the flash, injected between a real client and a real agent.

use std::cell::Cell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use tickbench_image::{Platform, Recipe};
use tickbench_model::trace::{self, Case};
use tickbench_reports::Engine;
use tickbench_rig::{
    Board, BoardOptions, Connection, CoreState, Faults, Link, Loaded, Registers, Result, Selection,
};
use ticktree_xml::{Definition, Options};

use super::session::Connect;
use super::{BoardFirmware, BoardSession, ItemError};
use crate::Exit;
use crate::execute::run_case;
use crate::progress::RunProgress;
use crate::tree::LoadedTree;

/// Long enough to take several frames each way.
fn case() -> Case {
    let steps = [
        r#"{"do":"tick","calls":"Ready:S Go:R","status":"R"}"#,
        r#"{"do":"tick","calls":"Ready:F Go:H","status":"F"}"#,
    ];
    let xml = "<root BTCPP_format='4'><BehaviorTree ID='Main'><ReactiveSequence>\
               <Condition ID='Ready'/><Go/></ReactiveSequence></BehaviorTree></root>";
    let steps = steps.repeat(30).join(",");
    let json = format!(
        r#"{{"id":"c","xml":"{xml}","leaves":{{"Ready":"SF","Go":"R"}},"steps":[{steps}]}}"#
    );
    trace::parse("c.jsonl".as_ref(), &json).unwrap().remove(0).1
}

/// Runs the case to the end of the session. Whatever the link did, a result must be the right one.
fn run(
    session: &mut BoardSession,
    firmware: &BoardFirmware,
) -> std::result::Result<(), crate::Error> {
    let case = case();
    let tree = LoadedTree::new(Definition::parse(&case.xml, &Options::default()).unwrap())?;
    let outcomes = session.attempt("c", firmware, |client| {
        run_case(client, &tree, Engine::Table, &case)
    })?;
    assert_eq!(case.check(&outcomes), Ok(()));
    session.close()
}

fn virtual_pico(link: Link) -> Selection {
    BoardOptions {
        link: Some(link),
        ..BoardOptions::default()
    }
    .select()
    .unwrap()
}

fn image(selection: &Selection, padding: u32) -> BoardFirmware {
    let recipe = Recipe {
        padding,
        ..Recipe::new(Platform::of(&selection.board, selection.baud))
    };
    tickbench_image::build(&recipe, &mut |_| {}).unwrap().into()
}

#[derive(Clone, Copy, Debug)]
enum Harm {
    Drop,
    Repeat,
    FlipBit(usize),
    CutShort,
    /// Not a harm: a log line between two frames.
    LogLine,
}

/// Says what happens to the next frame, in either direction.
type Fate = Rc<dyn Fn() -> Option<Harm>>;

struct Harmful {
    inner: Box<dyn Connection>,
    fate: Fate,
    /// What stays in flash, although every flash reports success.
    stuck: Option<BoardFirmware>,
    frame: Vec<u8>,
    delivered: VecDeque<u8>,
}

impl Harmful {
    fn harm(&self, mut frame: Vec<u8>) -> Vec<u8> {
        let length = frame.len();
        match (self.fate)() {
            None => {}
            Some(Harm::Drop) => frame.clear(),
            Some(Harm::Repeat) => frame.extend_from_within(..),
            Some(Harm::FlipBit(bit)) => frame[1 + bit / 8 % (length - 2)] ^= 1 << (bit % 8),
            Some(Harm::CutShort) => frame.truncate(length / 2),
            Some(Harm::LogLine) => frame = [b"motor: ok\r\n".to_vec(), frame].concat(),
        }
        frame
    }
}

impl Connection for Harmful {
    fn send(&mut self, bytes: &[u8], timeout: Duration) -> Result<usize> {
        let harmed = self.harm(bytes.to_vec());
        let mut rest = &harmed[..];
        for _ in 0..10 {
            if !rest.is_empty() {
                rest = &rest[self.inner.send(rest, timeout)?..];
            }
        }
        Ok(bytes.len())
    }

    fn receive(&mut self, buffer: &mut [u8], timeout: Duration) -> Result<usize> {
        if self.delivered.is_empty() {
            let received = self.inner.receive(buffer, timeout)?;
            for &byte in &buffer[..received] {
                self.frame.push(byte);
                if byte == 0 && self.frame.len() > 2 {
                    let frame = std::mem::take(&mut self.frame);
                    self.delivered.extend(self.harm(frame));
                }
            }
        }
        Ok(std::io::Read::read(&mut self.delivered, buffer).unwrap())
    }

    fn load(&mut self, elf: &[u8], progress: tickbench_rig::FlashProgressFn<'_>) -> Result<Loaded> {
        let stuck = self.stuck.as_ref().and_then(BoardFirmware::image);
        self.inner
            .load(stuck.map_or(elf, |image| image.bytes()), progress)
    }

    fn reset(&mut self) -> Result<()> {
        self.inner.reset()
    }

    fn stay_quiet(&mut self, duration: Duration) {
        self.inner.stay_quiet(duration);
    }

    fn now(&self) -> Duration {
        self.inner.now()
    }

    fn state(&mut self) -> Result<CoreState> {
        self.inner.state()
    }

    fn halt(&mut self) -> Result<Registers> {
        self.inner.halt()
    }

    fn read_memory(&mut self, address: u32, buffer: &mut [u8]) -> Result<()> {
        self.inner.read_memory(address, buffer)
    }
}

/// On the modelled clock, so that a deadline means the same however busy this computer is.
fn harmful_session(selection: &Selection, fate: Fate) -> BoardSession {
    session_through(selection, fate, None)
}

fn session_through(
    selection: &Selection,
    fate: Fate,
    stuck: Option<BoardFirmware>,
) -> BoardSession {
    let (board, selection): (Board, _) = (selection.board.clone(), selection.clone());
    let connect: Connect = Box::new(move |_| {
        let (inner, fate) = (selection.connect()?, fate.clone());
        Ok(Box::new(Harmful {
            inner,
            fate,
            stuck: stuck.clone(),
            frame: Vec::new(),
            delivered: VecDeque::new(),
        }))
    });
    BoardSession::new(
        board,
        connect,
        Some(Duration::from_millis(10)),
        RunProgress::hidden(),
    )
}

/// Harms frame number `victim`, and counts the frames.
fn only(victim: usize, harm: Harm, frames: &Rc<Cell<usize>>) -> Fate {
    let frames = frames.clone();
    Rc::new(move || (frames.replace(frames.get() + 1) == victim).then_some(harm))
}

#[test]
fn harm_to_any_frame_is_noticed_and_the_work_is_done_again() {
    let selection = virtual_pico(Link::Rtt);
    let firmware = image(&selection, 0);
    let frames = Rc::default();
    let mut unharmed = harmful_session(&selection, only(usize::MAX, Harm::Drop, &frames));
    unharmed.attempt("c", &firmware, |_| Ok(())).unwrap();
    let greeting = frames.get();
    run(&mut unharmed, &firmware).unwrap();
    // A handshake is simply repeated, and nothing is read after the final count's two frames.
    for victim in greeting..frames.get() - 2 {
        for harm in [Harm::Drop, Harm::Repeat, Harm::FlipBit(victim * 7)] {
            let mut session = harmful_session(&selection, only(victim, harm, &Rc::default()));
            run(&mut session, &firmware)
                .unwrap_or_else(|error| panic!("{harm:?} of frame {victim}: {error}"));
            assert_eq!(session.retries().len(), 1, "{harm:?} of frame {victim}");
        }
    }
}

#[test]
fn a_link_that_stays_bad_is_a_rig_fault_with_its_cause() {
    let selection = virtual_pico(Link::Rtt);
    let frames = Cell::new(0);
    let every_fourth =
        move || (frames.replace(frames.get() + 1) % 4 == 3).then_some(Harm::FlipBit(20));
    let mut session = harmful_session(&selection, Rc::new(every_fourth));
    let error = run(&mut session, &image(&selection, 0)).unwrap_err();
    assert_eq!(error.exit(), Exit::RigFault);
    assert!(error.to_string().contains("damaged"), "{error}");
    assert_eq!(session.retries().len(), 2);
}

#[test]
fn a_link_that_dies_is_not_blamed_on_the_firmware() {
    for link in [Link::Rtt, Link::Serial] {
        let selection = virtual_pico(link);
        let firmware = image(&selection, 0);
        let is_dead = Rc::new(Cell::new(false));
        let switch = is_dead.clone();
        let mut session = harmful_session(
            &selection,
            Rc::new(move || is_dead.get().then_some(Harm::Drop)),
        );
        let outcome = session.attempt("c", &firmware, |client| {
            switch.set(true);
            client.settle().inspect_err(|_| switch.set(false))
        });
        let error = crate::Error::from(outcome.unwrap_err());
        assert!(error.to_string().contains("carries nothing"), "{error}");
    }
}

/// `TICKBENCH_SOAK=1000` sets the number of runs.
#[test]
fn random_link_faults_give_no_false_pass_and_no_hang() {
    let runs: u64 = std::env::var("TICKBENCH_SOAK").map_or(12, |runs| runs.parse().unwrap());
    let selection = virtual_pico(Link::Rtt);
    let firmware = image(&selection, 0);
    let (mut retries, mut gave_up) = (0, 0);
    for seed in 0..runs {
        let random = std::cell::RefCell::new(fastrand::Rng::with_seed(seed));
        let fate = move || {
            let mut random = random.borrow_mut();
            let bit = Harm::FlipBit(random.usize(..4096));
            let harms = [Harm::Drop, Harm::Repeat, bit, Harm::CutShort, Harm::LogLine];
            harms.get(random.usize(..40)).copied()
        };
        let mut session = harmful_session(&selection, Rc::new(fate));
        if let Err(error) = run(&mut session, &firmware) {
            assert_eq!(error.exit(), Exit::RigFault, "seed {seed}: {error}");
            gave_up += 1;
        }
        retries += session.retries().len();
    }
    println!("{runs} runs: {retries} retries, {gave_up} gave up");
    assert!(retries > 0 && gave_up < runs);
}

#[test]
fn a_flash_that_changes_nothing_is_found_by_the_build_id() {
    let selection = virtual_pico(Link::Rtt);
    let mut session = session_through(&selection, Rc::new(|| None), Some(image(&selection, 0)));
    let error = run(&mut session, &image(&selection, 4)).unwrap_err();
    assert_eq!(error.exit(), Exit::RigFault);
    assert!(error.to_string().contains("stale image"), "{error}");
}

#[test]
fn a_port_that_leads_to_another_board_is_found_by_the_handshake() {
    let other = virtual_pico(Link::Serial);
    let mut other_session = BoardSession::open(&other, None, RunProgress::hidden()).unwrap();
    run(&mut other_session, &image(&other, 4)).unwrap();

    let mut selection = virtual_pico(Link::Serial);
    selection.port = Some(other.virtual_pico.as_ref().unwrap().serial_port().unwrap());
    let error = run(
        &mut harmful_session(&selection, Rc::new(|| None)),
        &image(&selection, 0),
    )
    .unwrap_err();
    assert_eq!(error.exit(), Exit::RigFault, "{error}");
}

#[test]
fn a_probe_that_drops_out_for_good_is_a_rig_fault() {
    let selection = virtual_pico(Link::Rtt);
    let firmware = image(&selection, 0);
    let mut session = BoardSession::open(&selection, None, RunProgress::hidden()).unwrap();
    session.attempt("c", &firmware, |_| Ok(())).unwrap();
    let pico = selection.virtual_pico.as_ref().unwrap();
    pico.inject(Faults {
        swd_cut_at: Some(Duration::ZERO),
        ..Faults::default()
    });
    assert_eq!(
        run(&mut session, &firmware).unwrap_err().exit(),
        Exit::RigFault
    );
    assert_eq!(session.retries().len(), 2);
}

#[test]
fn noise_before_the_handshake_does_no_harm() {
    let selection = virtual_pico(Link::Serial);
    let frames = Rc::default();
    let mut session = harmful_session(&selection, only(1, Harm::CutShort, &frames));
    session
        .attempt("c", &image(&selection, 0), |_| Ok(()))
        .unwrap();
    assert_eq!(session.retries(), []);
}

#[test]
fn work_that_fails_is_never_tried_again() {
    let mut attempts = 0;
    let outcome = BoardSession::on_host(None, RunProgress::hidden()).attempt::<()>(
        "c",
        &BoardFirmware::IN_PROCESS,
        |_| {
            attempts += 1;
            Err(super::AttemptError::Wrong("no".into()))
        },
    );
    assert!(matches!(outcome, Err(ItemError::Failed(_))));
    assert_eq!(attempts, 1);
}
