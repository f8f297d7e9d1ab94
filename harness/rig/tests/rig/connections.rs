//! What every kind of connection must do.

use std::time::Duration;

use tickbench_rig::{Board, CoreState, Error, Link, Loaded, Machine, Selection};

use crate::echo::{self, Echo, MOMENT, exchange, greet, select, start, stop_with, symbol};

fn every_emulated_board() -> impl Iterator<Item = Selection> {
    let qemu = Board::all()
        .iter()
        .filter(|board| matches!(board.machine, Machine::Qemu(_)));
    let qemu = qemu.map(|board| select(&board.name, Link::Serial));
    [Link::Rtt, Link::Serial]
        .into_iter()
        .map(|link| select("virtual-pico", link))
        .chain(qemu)
}

#[test]
fn bytes_come_back_whole_and_in_order() {
    let bytes: Vec<u8> = (0..3000u32)
        .map(|index| (index * index % 239) as u8)
        .collect();
    for selection in every_emulated_board() {
        assert!(
            exchange(&mut *start(&selection), &bytes) == bytes,
            "{}",
            selection.board.name
        );
    }
}

#[test]
fn a_stopped_core_says_why_and_where_and_a_reset_revives_it() {
    for selection in every_emulated_board() {
        let (name, ram) = (&selection.board.name, selection.board.ram);
        let elf = Echo::default().elf(&selection.board);
        let mut connection = start(&selection);

        let state = stop_with(&mut *connection, echo::FAULT);
        let CoreState::HardFault(at) = state else {
            panic!("{name} is {state}")
        };
        assert_eq!(at.pc, symbol(&elf, "fault"), "{name}");
        assert!(
            (ram.start..ram.start + echo::STACK_BYTES).contains(&at.sp),
            "{name}: {at}"
        );
        let mut instruction = [0; 2];
        connection.read_memory(at.pc, &mut instruction).unwrap();
        assert_eq!(instruction, [0x00, 0xde], "{name}");

        connection.reset().unwrap();
        greet(&mut *connection);
        assert_eq!(
            stop_with(&mut *connection, echo::RESET),
            CoreState::Reset,
            "{name}"
        );
        assert_eq!(connection.state().unwrap(), CoreState::Reset, "{name}");

        connection.reset().unwrap();
        greet(&mut *connection);
        connection.send(&[echo::HANG], MOMENT).unwrap();
        assert_eq!(
            connection
                .receive(&mut [0], Duration::from_millis(200))
                .unwrap(),
            0
        );
        assert_eq!(connection.state().unwrap(), CoreState::Running, "{name}");
        assert_eq!(
            connection.halt().unwrap().pc,
            symbol(&elf, "hang"),
            "{name}"
        );
    }
}

#[test]
fn a_stack_overflow_leaves_the_stack_pointer_below_ram() {
    for selection in [
        select("virtual-pico", Link::Rtt),
        select("qemu-m0", Link::Serial),
    ] {
        let state = stop_with(&mut *start(&selection), echo::OVERFLOW);
        assert!(
            matches!(state, CoreState::HardFault(_) | CoreState::Lockup(_)),
            "{state}"
        );
        assert!(
            state.registers().unwrap().sp <= selection.board.ram.start,
            "{state}"
        );
    }
}

#[test]
fn a_breakpoint_and_sleep_are_told_from_a_fault() {
    let selection = select("virtual-pico", Link::Rtt);
    assert!(matches!(
        stop_with(&mut *start(&selection), echo::BREAK),
        CoreState::Halted(_)
    ));
    assert_eq!(
        stop_with(&mut *start(&selection), echo::SLEEP),
        CoreState::Sleeping
    );
}

#[test]
fn only_an_image_that_differs_is_flashed() {
    let selection = select("virtual-pico", Link::Rtt);
    let large = Echo {
        tag: 7,
        ballast: 500_000,
        ..Echo::default()
    };
    for (echo, expected) in [
        (large, Loaded::Flashed),
        (large, Loaded::AlreadyThere),
        (Echo::default(), Loaded::Flashed),
    ] {
        let (mut connection, mut last) = (selection.connect().unwrap(), (0, 0));
        let loaded = connection.load(&echo.elf(&selection.board), &mut |done, total| {
            last = (done, total)
        });
        assert_eq!(loaded.unwrap(), expected);
        assert_eq!(last.0, last.1);
        assert_eq!(
            last.1 > u64::from(echo.ballast),
            expected == Loaded::Flashed
        );
        connection.reset().unwrap();
        assert_eq!(exchange(&mut *connection, &[echo::TELL_TAG]), [echo.tag]);
    }
}

#[test]
fn the_model_takes_the_same_time_for_the_same_calls() {
    let run = || {
        let mut connection = start(&select("virtual-pico", Link::Rtt));
        exchange(&mut *connection, &[1; 500]);
        connection.now()
    };
    assert_eq!(run(), run());
}

#[test]
fn the_picos_setup_gives_the_clock_that_the_board_states() {
    let selection = select("virtual-pico", Link::Rtt);
    let _connection = start(&selection);
    let cycles = selection.virtual_pico.unwrap().with_chip(|chip| {
        let before = chip.cycles();
        chip.run_for(Duration::from_millis(1));
        chip.cycles() - before
    });
    assert_eq!(
        cycles / 100 * 100_000,
        u64::from(selection.board.clock_hz.unwrap())
    );
}

#[test]
fn an_image_for_another_board_is_the_users_mistake() {
    let other = Echo::default().elf(&Board::named("qemu-m0").unwrap());
    for (elf, expected) in [
        (&other[..], "link it for this board"),
        (b"text", "not an ELF file"),
    ] {
        let error = select("virtual-pico", Link::Rtt)
            .connect()
            .unwrap()
            .load(elf, &mut |_, _| {})
            .unwrap_err();
        assert!(
            error.is_usage() && error.to_string().contains(expected),
            "{error}"
        );
    }
}

#[test]
fn a_wrong_boot2_checksum_keeps_the_chip_in_its_rom() {
    let echo = Echo {
        bad_boot2: true,
        ..Echo::default()
    };
    let error = echo::try_start(&select("virtual-pico", Link::Rtt), echo)
        .err()
        .unwrap();
    assert!(matches!(error, Error::NoBoot { .. }), "{error}");
}

#[test]
#[cfg(target_os = "linux")]
fn qemu_ends_with_its_connection_and_its_end_is_a_rig_fault() {
    use rustix::process::{Pid, Signal, kill_process};

    let children = || std::fs::read_to_string("/proc/thread-self/children").unwrap();
    let selection = select("qemu-m3", Link::Serial);
    let mut connection = start(&selection);
    let child = Pid::from_raw(children().trim().parse().unwrap()).unwrap();
    kill_process(child, Signal::KILL).unwrap();
    let error = connection
        .receive(&mut [0], Duration::from_secs(60))
        .unwrap_err();
    assert!(
        matches!(error, Error::Qemu { .. }) && !error.is_usage(),
        "{error}"
    );

    connection.reset().unwrap();
    assert_ne!(children(), "");
    drop(connection);
    assert_eq!(children(), "");
}

#[test]
#[cfg(target_os = "linux")]
fn qemu_ends_even_if_no_destructor_runs() {
    let leaked = std::thread::spawn(|| {
        std::mem::forget(start(&select("qemu-m3", Link::Serial)));
        std::fs::read_to_string("/proc/thread-self/children").unwrap()
    });
    let status = format!("/proc/{}/stat", leaked.join().unwrap().trim());
    let is_dead = || std::fs::read_to_string(&status).unwrap().contains(") Z ");
    assert!((0..3000).any(|_| is_dead() || {
        std::thread::sleep(Duration::from_millis(10));
        false
    }));
}

#[test]
fn a_fault_with_no_handler_is_a_lockup() {
    let selection = select("virtual-pico", Link::Rtt);
    let mut connection = start(&selection);
    let hard_fault_vector = selection.board.flash.start + 0x10c;
    let pico = selection.virtual_pico.unwrap();
    pico.with_chip(|chip| chip.write(hard_fault_vector, &[0; 4]))
        .unwrap();
    assert!(matches!(
        stop_with(&mut *connection, echo::FAULT),
        CoreState::Lockup(_)
    ));
}
