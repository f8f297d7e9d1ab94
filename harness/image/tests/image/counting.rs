//! Functions of known cost read exactly that.

use tickbench_wire::{Batch, Counter, Refusal, Reply, Step};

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
