//! Functions of known cost read exactly that.

use tickbench_image::OptLevel;
use tickbench_wire::{
    Answer, Batch, Choice, Counter, Observe, Refusal, Reply, Request, Step, Timing,
};

use crate::client::Client;

fn check(board: &str, counter: Counter, costs: [(&str, u32, u32); 2]) {
    let mut client = Client::start(board);
    assert_eq!(client.hello.counter, Some(counter));
    assert_eq!(client.hello.build_id, client.image.build_id());
    for (name, count, stack_bytes) in costs {
        client.select(name, "function");
        let (bins, totals) = client.measure(500);
        assert_eq!(
            (totals.first, bins),
            (count, vec![(count, 499)]),
            "{name} on {board}"
        );
        assert_eq!(totals.stack_bytes, Some(stack_bytes), "{name} on {board}");
    }
}

#[test]
fn cycles_on_the_virtual_pico() {
    check(
        "virtual-pico",
        Counter::SysTick,
        [("empty", 2, 0), ("known-cost", 60, 8)],
    );
}

#[test]
fn instructions_on_qemu() {
    for board in ["qemu-m0", "qemu-m3", "qemu-m4", "qemu-m7", "qemu-m33"] {
        check(
            board,
            Counter::Instructions,
            [("empty", 1, 0), ("known-cost", 34, 8)],
        );
    }
}

#[test]
fn a_tick_that_outlasts_systick_gets_no_count() {
    let mut client = Client::start("virtual-pico");
    client.select("outlast-systick", "function");
    let replies = client.send(Batch::new().step(Step::Tick));
    assert_eq!(replies, [Reply::Refused(Refusal::CounterOverflow)]);
}

#[test]
fn painted_stack_is_a_lower_bound() {
    let mut client = Client::start("virtual-pico");
    client.select("unwritten-frame", "function");
    assert_eq!(client.measure(1).1.stack_bytes, Some(8));
}

#[test]
fn flash_is_read_from_the_image() {
    let mut client = Client::start("virtual-pico");
    let selected = client.select("known-cost", "function");
    assert_eq!(client.image.code_bytes(&selected).unwrap().tree, 14);
}

#[test]
fn a_table_file_costs_little_more_than_a_table_whose_leaves_are_bound_by_id() {
    let mut client = Client::start("virtual-pico");
    let measure = |client: &mut Client| {
        client.send(Batch::new().tape(&[
            Answer::Success,
            Answer::Success,
            Answer::Success,
            Answer::Failure,
            Answer::Success,
        ]));
        client.measure(3)
    };
    let in_flash = (client.select("mixed", "table"), measure(&mut client));
    let xml = include_str!("../../../../scenarios/format/trees/mixed.xml");
    let definition = ticktree_xml::Definition::parse(xml, &Default::default()).unwrap();
    let file = &ticktree_xml::generate::table(&definition).unwrap();
    let sent = (
        client.select_by(Batch::new().table(file), Choice::TableOnTape),
        measure(&mut client),
    );
    let [by_name, by_id] = [sent.1.1.first, in_flash.1.1.first];
    assert!(by_name <= by_id + 5 * 12, "{by_name} against {by_id}");
    assert_eq!(sent.1.1.calls, 3 * 5);
    assert_eq!(sent.0.table_bytes as usize, file.len());
}

#[test]
fn a_profile_adds_up_to_about_the_headline() {
    let mut client = Client::start("virtual-pico");
    let table = tickbench_suite::benchmarks::flat::TABLE.table().bytes();
    client.select_by(Batch::new().table(table), Choice::TableOnStandIns);
    let timing = Observe {
        timing: true,
        ..Observe::default()
    };
    let replies = client.send(
        Batch::new()
            .push(&Request::Observe(timing))
            .step(Step::Tick),
    );
    let timings: Vec<Timing> = replies
        .iter()
        .filter_map(|reply| match reply {
            Reply::Timing(timing) => Some(*timing),
            _ => None,
        })
        .collect();
    assert_eq!(
        timings.iter().map(|timing| timing.leaf).collect::<Vec<_>>(),
        [9, 9, 9, 9, 9, 9, 9, 9, 0]
    );
    client.select("flat", "table");
    client.send(Batch::new().tape(&[Answer::Success; 8]));
    let headline = client.measure(1).1.first;
    let total: u32 = timings
        .iter()
        .map(|timing| timing.engine + timing.leaf)
        .sum();
    assert!(
        total.abs_diff(headline) * 5 <= headline,
        "{total} against {headline}"
    );
}

#[test]
fn stack_is_measured_while_replies_are_sent_between_ticks() {
    for board in ["virtual-pico", "qemu-m0", "qemu-m4"] {
        let mut client = Client::start(board);
        client.select("known-cost", "function");
        let (rounds, each) = (1, true);
        let replies = client.send(
            Batch::new()
                .plan(&[Step::Tick; 200])
                .push(&Request::Measure { rounds, each }),
        );
        assert!(
            matches!(replies.last(), Some(Reply::Measured(it)) if it.stack_bytes == Some(8)),
            "{board}: {:?}",
            replies.last()
        );
    }
}

#[test]
fn a_counted_tick_gives_its_status_at_any_level() {
    for level in [OptLevel::Speed, OptLevel::MinSize] {
        let mut client = Client::start_at("virtual-pico", level);
        for engine in ["if-else", "compiled", "table"] {
            client.select("deep", engine);
            for answer in [Answer::Running, Answer::Failure, Answer::Success] {
                let replies = client.send(Batch::new().tape(&[answer]).step(Step::Tick));
                let expected = answer.into();
                assert!(
                    matches!(replies[..], [Reply::Stepped { status, .. }] if status == expected),
                    "{level:?} {engine}: {replies:?}"
                );
            }
        }
        client.select("known-cost", "function");
        assert_eq!(client.measure(1).1.first, 60);
    }
}
