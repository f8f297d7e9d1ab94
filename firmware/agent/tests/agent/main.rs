//! The real agent against the real client, in one process.

use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tickbench_agent::host::{self, HostAgent};
use tickbench_agent::wire::*;
use tickbench_agent::{Output, Study, Subject, context, function, study, tree};
use ticktree::table::{self, Leaf, Leaves as Pointers, Table, TableTree, Word};
use ticktree::{Builder, ControlId, Entry, Node};

use Answer::{Failure, Running, Success};

struct Robot {
    battery: u8,
}
context!(Robot { battery });

static ROBOT_LEAVES: Pointers<Robot, 2> = Pointers::new([
    Leaf::condition(|robot| robot.battery > 20),
    Leaf::action(|robot| {
        robot.battery -= 10;
        Success
    }),
]);

struct Echo;

impl Study for Echo {
    fn command(
        &mut self,
        name: &str,
        text: &str,
        numbers: &[i32],
        output: &mut Output,
    ) -> Result<(), &'static str> {
        output.log(format_args!("{text} {numbers:?}"));
        (name == "echo").then_some(()).ok_or("no such command")
    }
}

const SUBJECTS: &[&dyn Subject] = &[
    &tree("robot", "table", || {
        let table = Table::from_bytes(guarded(Node::Sequence).leak()).unwrap();
        (
            TableTree::new(table, &ROBOT_LEAVES, [0; 4]).unwrap(),
            Robot { battery: 30 },
        )
    }),
    &function(
        "spin",
        || 0_u32,
        |n| {
            *n += 1;
            (0..*n % 100).map(std::hint::black_box).sum::<u32>()
        },
    ),
    &study("echo", || Echo),
];

/// Condition 0 and action 1 under one parent.
fn guarded(parent: Node) -> Vec<u8> {
    let mut storage = [Entry::EMPTY; 3];
    let mut builder = Builder::new(&mut storage);
    let root = builder.add(None, parent).unwrap();
    builder.add(Some(root), Node::Condition(LeafId(0))).unwrap();
    builder.add(Some(root), Node::Action(LeafId(1))).unwrap();
    builder.set_root(root).unwrap();
    table::build(&mut builder, &mut [Word::default(); 128])
        .unwrap()
        .bytes()
        .to_vec()
}

/// The same under a `ReactiveSequence`, as a table file.
fn table_file() -> Vec<u8> {
    let xml = r#"<root BTCPP_format="4"><BehaviorTree ID="T">
        <ReactiveSequence><Condition ID="Holds"/><Go speed="3"/></ReactiveSequence>
    </BehaviorTree></root>"#;
    let definition = ticktree_xml::Definition::parse(xml, &Default::default()).unwrap();
    ticktree_xml::generate::table(&definition).unwrap()
}

struct Client(HostAgent, Conversation);

impl Client {
    fn new() -> Self {
        let mut client = Self(host::spawn(|| &[SUBJECTS]).unwrap(), Conversation::new());
        let hello = client.1.hello(1);
        assert!(matches!(client.exchange(&hello)[..], [Reply::Hello(_)]));
        client
    }

    fn exchange(&mut self, bytes: &[u8]) -> Vec<Reply<String>> {
        self.0.send(bytes).unwrap();
        let mut replies = Vec::new();
        while replies.pop_if(|last| *last == Reply::Done).is_none() {
            let bytes = self.0.receive(Duration::from_secs(60)).unwrap();
            assert!(!bytes.is_empty(), "the agent is silent");
            self.1.feed(&bytes, &mut replies).unwrap();
        }
        replies
    }

    fn send_payload(&mut self, payload: &[u8]) -> Vec<Reply<String>> {
        let frame = self.1.frame(payload);
        self.exchange(&frame)
    }

    fn send(&mut self, batch: &Batch) -> Vec<Reply<String>> {
        batch
            .payloads()
            .unwrap()
            .iter()
            .flat_map(|payload| self.send_payload(payload))
            .collect()
    }
}

fn select(choice: Choice) -> Request<'static> {
    let (leaves, scripts) = (2, 2);
    Request::Select {
        choice,
        leaves,
        scripts,
    }
}

fn bind(leaf: u16, script: u16) -> Request<'static> {
    let leaf = LeafId(leaf);
    Request::Bind { leaf, script }
}

fn brief(replies: &[Reply<String>]) -> String {
    let words = replies.iter().filter_map(|reply| {
        Some(match reply {
            Reply::Selected(_) | Reply::Bin { .. } => return None,
            Reply::Called { leaf, answer } => format!("{}:{answer:?}", leaf.0),
            Reply::Halted(leaf) => format!("halt:{}", leaf.0),
            Reply::Active(node) => format!("active:{}", node.0),
            Reply::Stepped { status, .. } => format!("={status:?}"),
            Reply::Timing(_) => "timing".into(),
            Reply::Value { name, value } => format!("{name}={value:?}"),
            Reply::Measured(it) => {
                format!("ticks:{} calls:{} halts:{}", it.ticks, it.calls, it.halts)
            }
            other => format!("{other:?}"),
        })
    });
    words.collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn check(batch: &Batch, expected: &str) {
    let mut client = Client::new();
    assert_eq!(brief(&client.send(batch)), expected);
    let finished = client.send(Batch::new().push(&Request::Finish));
    assert!(matches!(finished[..], [Reply::Finished { .. }]));
}

fn on(choice: Choice) -> Batch {
    Batch::new()
        .table(&table_file())
        .push(&select(choice))
        .clone()
}

#[test]
fn stand_ins_wrap_and_report_calls_halts_and_active_nodes() {
    let active = Observe {
        active: true,
        ..Observe::default()
    };
    check(
        on(Choice::TableOnStandIns)
            .script(0, &[Success, Failure])
            .script(1, &[Running])
            .push(&bind(0, 0))
            .push(&bind(1, 1))
            .push(&Request::Observe(active))
            .step(Step::Tick)
            .step(Step::Tick)
            .step(Step::Tick)
            .step(Step::Halt),
        "0:Success 1:Running active:0 active:2 =Running 0:Failure halt:1 =Failure \
         0:Success 1:Running active:0 active:2 =Running halt:1 =Idle",
    );
}

#[test]
fn leaves_that_share_a_script_share_its_position() {
    check(
        on(Choice::TableOnStandIns)
            .script(0, &[Success, Failure])
            .push(&bind(0, 0))
            .push(&bind(1, 0))
            .step(Step::Tick)
            .script(0, &[Failure; 3000])
            .step(Step::Tick),
        "0:Success 1:Failure =Failure 0:Failure =Failure",
    );
}

#[test]
fn a_profile_times_each_call_and_the_end() {
    let timing = Observe {
        timing: true,
        ..Observe::default()
    };
    check(
        on(Choice::TableOnStandIns)
            .push(&Request::Observe(timing))
            .step(Step::Tick),
        "timing 0:Success timing 1:Success timing =Success",
    );
}

#[test]
fn a_plan_plays_the_tape_and_leaves_the_table_as_it_was() {
    let (rounds, each) = (10, true);
    check(
        on(Choice::TableOnTape)
            .tape(&[Success, Running, Failure])
            .plan(&[
                Step::Tick,
                Step::Advance(5),
                Step::Tick,
                Step::Seek(0),
                Step::Tick,
                Step::Halt,
            ])
            .push(&Request::Measure { rounds, each })
            .push(&select(Choice::TableOnStandIns))
            .step(Step::Tick),
        "=Running =Failure =Running =Idle ticks:30 calls:50 halts:20 0:Success 1:Success =Success",
    );
}

#[test]
fn a_short_tape_is_refused_and_ends_its_frame() {
    check(
        on(Choice::TableOnTape)
            .tape(&[Success])
            .step(Step::Tick)
            .push(&Request::List),
        "Refused(TapeOverrun)",
    );
}

#[test]
fn bins_hold_every_tick_but_the_first() {
    let (rounds, each) = (5000, false);
    let mut batch = Batch::new();
    batch
        .push(&select(Choice::Listed(1)))
        .plan(&[Step::Tick])
        .push(&Request::Measure { rounds, each });
    let ticks = |reply: &Reply<String>| {
        if let Reply::Bin { ticks, .. } = reply {
            *ticks
        } else {
            0
        }
    };
    assert_eq!(
        Client::new().send(&batch).iter().map(ticks).sum::<u32>(),
        rounds - 1
    );
}

#[test]
fn context_values_are_set_read_and_checked() {
    let set = |value| Step::Set(Key::Named("battery"), Value::Int(value));
    check(
        Batch::new()
            .push(&select(Choice::Listed(0)))
            .step(Step::Tick)
            .step(Step::Tick)
            .step(set(90))
            .step(Step::Tick)
            .push(&Request::Get(Key::Named("battery")))
            .push(&select(Choice::Listed(0)))
            .push(&Request::Describe)
            .step(set(256)),
        "=Success =Failure =Success battery=Int(80) battery=Int(30) Refused(BadValue)",
    );
}

#[test]
fn a_study_takes_commands() {
    let command = |name| Request::Command {
        name,
        text: "hi",
        numbers: [Some(1), Some(-2), None, None],
    };
    check(
        Batch::new()
            .push(&select(Choice::Listed(2)))
            .push(&command("echo"))
            .push(&command("x")),
        r#"Log("hi [1, -2]") Completed(Ok(())) Log("hi [1, -2]") Completed(Err("no such command"))"#,
    );
}

#[test]
fn a_table_with_a_control_node_of_the_users_is_refused() {
    let table = guarded(Node::Custom(ControlId(0)));
    let select = select(Choice::TableOnStandIns);
    check(
        Batch::new().table(&table).push(&select),
        "Refused(BadTable)",
    );
}

#[test]
fn what_does_not_fit_or_is_incomplete_is_refused() {
    let begin = |bytes| Request::Begin {
        segment: Segment::Table,
        bytes,
    };
    let replies = Client::new().send(Batch::new().push(&begin(1 << 30)));
    assert!(
        matches!(replies[..], [Reply::Refused(Refusal::NoRoom { needed, available })] if needed >= 1 << 30 && available < needed)
    );
    check(
        Batch::new()
            .push(&begin(24))
            .push(&select(Choice::TableOnTape)),
        "Refused(BadSegment)",
    );
    check(
        Batch::new().push(&select(Choice::Listed(9))),
        "Refused(NoSubject)",
    );
    check(Batch::new().step(Step::Tick), "Refused(NoSubject)");
}

#[test]
fn a_damaged_or_repeated_request_is_refused() {
    let mut client = Client::new();
    let mut frame = client
        .1
        .frame(&Batch::new().push(&Request::List).payloads().unwrap()[0]);
    assert_eq!(client.exchange(&frame).len(), SUBJECTS.len());
    assert_eq!(brief(&client.exchange(&frame)), "Refused(DamagedRequest)");
    frame[3] ^= 0x40;
    assert_eq!(brief(&client.exchange(&frame)), "Refused(DamagedRequest)");
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_changed_table_is_refused_or_runs(changes in vec((any::<usize>(), 0..70u8), 1..4), on_tape: bool) {
        let mut table = table_file();
        for (at, value) in changes {
            let at = at % table.len();
            table[at] = value;
        }
        table::seal(&mut table);
        let choice = if on_tape { Choice::TableOnTape } else { Choice::TableOnStandIns };
        let replies = Client::new().send(Batch::new().table(&table).push(&select(choice)).tape(&[Running; 99]).step(Step::Tick).step(Step::Halt));
        let ended = matches!(replies.last(), Some(Reply::Refused(_) | Reply::Stepped { .. }));
        prop_assert!(ended);
    }

    #[test]
    fn any_requests_are_answered(payloads in vec(vec(1..12u8, 1..8), 1..30)) {
        let mut client = Client::new();
        client.send(&on(Choice::TableOnTape));
        for payload in payloads {
            client.send_payload(&payload);
        }
        prop_assert_eq!(client.send(Batch::new().push(&Request::List)).len(), SUBJECTS.len());
    }
}
