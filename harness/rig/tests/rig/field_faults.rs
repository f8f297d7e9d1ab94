//! Ways in which probes, RTT, flash and ports have failed other tools.

use std::time::Duration;

use tickbench_rig::{CoreState, Error, Faults, Link, Selection, VirtualPico};

use crate::echo::{self, Echo, MOMENT, exchange, greet, select, start, symbol, try_start};

fn virtual_pico(link: Link) -> (Selection, VirtualPico) {
    let selection = select("virtual-pico", link);
    let pico = selection.virtual_pico.clone().unwrap();
    (selection, pico)
}

#[test]
fn nothing_from_the_last_run_is_read_after_a_reset() {
    for link in [Link::Rtt, Link::Serial] {
        let (selection, pico) = virtual_pico(link);
        let mut earlier = start(&selection);
        earlier.send(b"stale", MOMENT).unwrap();
        pico.run_for(MOMENT);
        drop(earlier);

        let mut connection = try_start(&selection, Echo::default()).unwrap();
        assert_eq!(connection.receive(&mut [0; 8], MOMENT * 10).unwrap(), 0);
        assert_eq!(exchange(&mut *connection, b"fresh"), b"fresh");
    }
}

#[test]
fn a_control_block_with_any_bad_field_is_refused_by_a_deadline() {
    let (selection, _) = virtual_pico(Link::Rtt);
    // The two channel counts, then each channel's name, buffer, size, offsets and mode.
    let counts = [(4, 0), (4, 1000), (5, 0)];
    let channels =
        [6, 12].map(|first| (first..).zip([0x7000_0000, 0x1000_0000, 1 << 20, 61, 61, 3]));
    for damage in counts.into_iter().chain(channels.into_iter().flatten()) {
        let error = try_start(
            &selection,
            Echo {
                damage: Some(damage),
                ..Echo::default()
            },
        )
        .err()
        .unwrap();
        assert!(matches!(error, Error::NoRtt { .. }), "{damage:?}: {error}");
    }
}

#[test]
fn a_control_block_that_goes_bad_later_is_a_rig_fault() {
    let (selection, pico) = virtual_pico(Link::Rtt);
    let block = symbol(&Echo::default().elf(&selection.board), "_SEGGER_RTT");
    // The ID, then the up channel's offsets: one out of range, one moved by another reader.
    for (word, value) in [(0, 0u32), (9, 1000), (10, 33)] {
        let mut connection = start(&selection);
        pico.with_chip(|chip| chip.write(block + 4 * word, &value.to_le_bytes()))
            .unwrap();
        let error = connection.receive(&mut [0; 64], MOMENT).unwrap_err();
        assert!(
            matches!(error, Error::RttDamaged { .. }) && !error.is_usage(),
            "{word}: {error}"
        );
    }
}

#[test]
fn a_chip_that_goes_dark_in_sleep_gets_an_error_that_names_sleep() {
    let zeros = Faults {
        zeros_in_sleep: true,
        ..Faults::default()
    };
    let waits = Faults {
        waits_in_sleep: true,
        ..Faults::default()
    };
    for (faults, has_talked) in [(zeros, false), (zeros, true), (waits, true)] {
        let (selection, pico) = virtual_pico(Link::Rtt);
        let mut connection = try_start(&selection, Echo::default()).unwrap();
        if has_talked {
            greet(&mut *connection);
        }
        connection.send(&[echo::SLEEP], MOMENT).unwrap();
        pico.inject(faults);
        let error = connection.receive(&mut [0], MOMENT).unwrap_err();
        assert!(
            matches!(error, Error::Asleep { .. }) && error.to_string().contains("sleep"),
            "{error}"
        );
    }
}

#[test]
fn a_flash_that_changes_nothing_is_a_rig_fault() {
    let (selection, pico) = virtual_pico(Link::Rtt);
    drop(start(&selection));
    pico.inject(Faults {
        flash_is_stuck: true,
        ..Faults::default()
    });
    let error = try_start(
        &selection,
        Echo {
            tag: 1,
            ..Echo::default()
        },
    )
    .err()
    .unwrap();
    assert!(
        matches!(error, Error::Flash { .. }) && !error.is_usage(),
        "{error}"
    );
}

#[test]
fn a_cut_swd_wire_is_a_rig_fault() {
    let (selection, pico) = virtual_pico(Link::Rtt);
    let mut connection = start(&selection);
    pico.inject(Faults {
        swd_cut_at: Some(pico.time() + MOMENT),
        ..Faults::default()
    });
    let error = connection.receive(&mut [0], MOMENT * 2).unwrap_err();
    assert!(
        matches!(error, Error::Lost(_)) && !error.is_usage(),
        "{error}"
    );
}

#[test]
fn a_reset_that_clears_the_debuggers_catch_is_still_seen() {
    for link in [Link::Rtt, Link::Serial] {
        let (selection, pico) = virtual_pico(link);
        let mut connection = start(&selection);
        pico.brown_out();
        assert_eq!(connection.receive(&mut [0], MOMENT * 20).unwrap(), 0);
        assert_eq!(connection.state().unwrap(), CoreState::Reset);
        connection.reset().unwrap();
        greet(&mut *connection);
    }
}

#[test]
#[cfg(unix)]
fn a_port_that_vanishes_is_a_rig_fault() {
    let (selection, pico) = virtual_pico(Link::Serial);
    let mut connection = start(&selection);
    pico.inject(Faults {
        port_removed_at: Some(pico.time() + MOMENT),
        ..Faults::default()
    });
    let error = connection.receive(&mut [0], MOMENT * 2).unwrap_err();
    assert!(
        matches!(error, Error::Port { .. }) && !error.is_usage(),
        "{error}"
    );
}

#[test]
#[cfg(unix)]
fn a_port_is_awaited_and_its_link_followed_anew_at_each_reset() {
    use std::os::unix::fs::symlink;

    let (mut selection, pico) = virtual_pico(Link::Serial);
    let folder = tempfile::tempdir().unwrap();
    let by_id = folder.path().join("usb-Debug Probe-if01");
    selection.port = Some(by_id.to_str().unwrap().to_owned());
    let mut connection = selection.connect().unwrap();
    connection
        .load(&Echo::default().elf(&selection.board), &mut |_, _| {})
        .unwrap();
    let error = connection.reset().unwrap_err();
    assert!(
        matches!(error, Error::Port { .. }) && error.to_string().contains("Debug Probe"),
        "{error}"
    );

    let other_board = VirtualPico::new();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            std::thread::sleep(Duration::from_millis(100));
            symlink(other_board.serial_port().unwrap(), &by_id).unwrap();
        });
        connection.reset().unwrap();
    });
    connection.send(b"?", MOMENT).unwrap();
    assert_eq!(connection.receive(&mut [0], MOMENT * 10).unwrap(), 0);

    std::fs::remove_file(&by_id).unwrap();
    symlink(pico.serial_port().unwrap(), &by_id).unwrap();
    connection.reset().unwrap();
    greet(&mut *connection);
}

#[test]
fn a_board_that_was_left_with_full_rings_serves_the_next_run() {
    let (selection, _) = virtual_pico(Link::Rtt);
    let mut deserter = start(&selection);
    while deserter.send(b"unread", MOMENT).unwrap() > 0 {}
    drop(deserter);
    assert_eq!(exchange(&mut *start(&selection), b"fresh"), b"fresh");
}
