//! `boards`, `doctor` and `self-test`, and the pages that show their output.

use crate::sandbox::{Sandbox, assert_shown};

#[test]
fn the_list_says_how_far_each_board_is_tested() {
    let ran = Sandbox::new().run("boards");
    assert_shown(
        ran.exits(0).says(&["None has run on silicon"]),
        "docs/boards.md",
    );
}

#[test]
fn one_board_or_chip_is_shown_in_full() {
    let sandbox = Sandbox::new();
    sandbox
        .run("boards nucleo-f401re")
        .exits(0)
        .says(&["16 MHz", "TX on PA2"]);
    sandbox
        .run("boards STM32F407VG")
        .exits(0)
        .says(&["1024 KB at 0x08000000", "untried"]);
    sandbox.run("boards MIMXRT1060").exits(2).says(&["header"]);
    sandbox
        .run("boards piko")
        .exits(2)
        .says(&["no board `piko`", "virtual-pico"]);
}

#[test]
fn the_doctor_gives_a_remedy_for_what_is_missing() {
    let sandbox = Sandbox::new();
    sandbox.run("doctor").says(&[
        "ok rustc",
        "thumbv6m-none-eabi",
        "Probes",
        "Serial ports",
        "ok QEMU",
    ]);
    let mut bare = sandbox.command(&["doctor"]);
    bare.env("PATH", "").env_remove("RUSTC").env_remove("CARGO");
    let ran = sandbox.ran(bare.output().unwrap());
    ran.exits(5).says(&[
        "broken rustc does not run Install Rust",
        "absent qemu-system-arm",
        "install",
    ]);
}

#[test]
fn the_self_test_is_exact_on_the_model_and_on_qemu() {
    let sandbox = Sandbox::new();
    assert_shown(sandbox.run("self-test").exits(0), "docs/first-board.md");
    let beside = [
        "model cycles qemu instructions",
        "16 loads 17 34 34 17",
        "qemu-m3: passed",
    ];
    sandbox
        .run("self-test --board qemu-m3")
        .exits(0)
        .says(&beside);
    sandbox.run("self-test --board host").exits(2);
}
