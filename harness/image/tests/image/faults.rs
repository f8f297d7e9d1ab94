//! Each way in which firmware goes wrong is named, with its place.

use tickbench_image::{Location, Stop};
use tickbench_rig::{CoreState, Registers};
use tickbench_wire::{Batch, Reply, Step};

use crate::client::{Client, Replies};

const BOARDS: [&str; 2] = ["virtual-pico", "qemu-m3"];

fn provoke(board: &str, fault: &str) -> (Client, Replies) {
    let mut client = Client::start(board);
    client.select(fault, "function");
    let replies = client.send_within(Batch::new().step(Step::Tick), 10);
    (client, replies)
}

fn explain(client: &Client, Registers { pc, lr, sp }: Registers) -> Stop {
    client.image.explain(pc, lr, sp)
}

#[track_caller]
fn assert_in(location: &Location, function: &str) {
    let text = location.to_string();
    assert!(
        text.contains(function) && text.contains("fixtures.rs:"),
        "{text}"
    );
}

#[test]
fn a_panic_gives_its_message_and_line() {
    let (_, replies) = provoke("virtual-pico", "panic");
    let [
        Reply::Panicked {
            message,
            file,
            line,
        },
    ] = &replies[..]
    else {
        panic!("{replies:?}")
    };
    assert_eq!(
        message,
        "index out of bounds: the len is 3 but the index is 7"
    );
    assert!(file.ends_with("fixtures.rs") && *line > 0);
}

#[test]
fn a_hard_fault_names_its_function() {
    for board in BOARDS {
        let (mut client, _) = provoke(board, "hard-fault");
        let state = client.connection.state().unwrap();
        let CoreState::HardFault(registers) = state else {
            panic!("{board}: {state}")
        };
        match explain(&client, registers) {
            Stop::At(location) => assert_in(&location, "undefined_instruction"),
            other => panic!("{board}: {other}"),
        }
    }
}

#[test]
fn a_stack_overflow_names_its_function() {
    for board in BOARDS {
        let (mut client, _) = provoke(board, "stack-overflow");
        let registers = match client.connection.state().unwrap() {
            CoreState::HardFault(registers) | CoreState::Lockup(registers) => registers,
            // QEMU's MPS2 ignores writes below its RAM, so there the overflow looks like a hang.
            _ => client.connection.halt().unwrap(),
        };
        let stop = explain(&client, registers);
        assert!(matches!(stop, Stop::StackOverflow(_)), "{board}: {stop}");
        let mut stack = [0; 256];
        let end = client.image.stack_end().unwrap();
        client.connection.read_memory(end, &mut stack).unwrap();
        assert_in(&client.image.deepest_caller(&stack).unwrap(), "recurse");
    }
}

#[test]
fn a_hang_names_its_function() {
    for board in BOARDS {
        let (mut client, replies) = provoke(board, "hang");
        assert_eq!(replies, []);
        let registers = client.connection.halt().unwrap();
        match explain(&client, registers) {
            Stop::At(location) => assert_in(&location, "never_return"),
            other => panic!("{board}: {other}"),
        }
    }
}

#[test]
fn a_reset_is_seen() {
    let (mut client, _) = provoke("virtual-pico", "reset");
    assert_eq!(client.connection.state().unwrap(), CoreState::Reset);
}
