//! Firmware that goes wrong, a board that is not there, and Ctrl-C.

use tickbench_image::{Platform, Recipe};
use tickbench_reports::Outcome;
use tickbench_rig::Board;

use crate::sandbox::Sandbox;

fn with_faulty_image(board: &str) -> Sandbox {
    let platform = Platform::of(&Board::named(board).unwrap(), 115_200);
    let image = tickbench_image::build(
        &Recipe {
            faults: true,
            ..Recipe::new(platform)
        },
        &mut |_| {},
    )
    .unwrap();
    let sandbox = Sandbox::new();
    sandbox.write("faults.elf", std::fs::read(image.path()).unwrap());
    sandbox
}

fn each_fault_is_named_and_the_run_goes_on(board: &str, timeout: &str, more: &[(&str, [&str; 2])]) {
    let faults = [
        ("hard-fault", ["HardFault in", "fixtures.rs:"]),
        ("panic", ["fixtures.rs:", "index out of bounds"]),
        ("stack-overflow", ["stack overflow in", "recurse"]),
        ("hang", ["hang in", "never_return"]),
        ("reset", ["unexpected reset", ""]),
    ];
    let faults = [&faults[..], more].concat();
    let filters: String = faults
        .iter()
        .map(|fault| format!(" -f {}", fault.0))
        .collect();
    let line = format!(
        "hil --elf faults.elf --board {board} --timeout {timeout}{filters} -f unwritten-frame"
    );
    let results = with_faulty_image(board).run(&line).exits(1).results();
    assert_eq!(results.scenarios.len(), faults.len());
    for (result, (name, parts)) in results.scenarios.iter().zip(faults) {
        assert_eq!((&*result.name, result.outcome), (name, Outcome::Failed));
        let message = &result.failure.as_ref().unwrap().message;
        assert!(
            parts.iter().all(|part| message.contains(part)),
            "{name}: {message}"
        );
    }
    assert_eq!(results.run.retries, []);
    // It comes last. Painting sees 8 of its 264 bytes, which is why stack is called a lower bound.
    assert_eq!(results.functions[0].stack_bytes, Some(8));
}

#[test]
fn faults_on_the_virtual_board() {
    let too_long = ("outlast-systick", ["longer than the counter can tell", ""]);
    each_fault_is_named_and_the_run_goes_on("virtual-pico", "0.15", &[too_long]);
}

#[test]
fn faults_on_qemu() {
    each_fault_is_named_and_the_run_goes_on("qemu-m3", "2", &[]);
}

#[test]
fn a_named_board_that_is_missing_is_a_rig_fault() {
    // No probe has this serial number, so a developer's own board is left alone.
    let ran = Sandbox::new().run("hil --board pico --probe 2e8a:000c:NO-SUCH-PROBE");
    ran.exits(5).says(&["probe", "tickbench doctor"]);
    assert!(ran.results().partial.is_some() && ran.results().benchmarks.is_empty());
}

#[test]
fn a_file_that_is_no_image_is_bad_input() {
    Sandbox::new()
        .write("a.elf", "text")
        .run("hil --elf a.elf")
        .exits(2)
        .says(&["a.elf"]);
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_keeps_partial_results_and_leaves_no_process() {
    use std::process::{Command, Stdio};

    let sandbox = with_faulty_image("qemu-m3");
    let args = [
        "hil",
        "--elf",
        "faults.elf",
        "--board",
        "qemu-m3",
        "--timeout",
        "600",
        "-f",
        "hang",
    ];
    let child = sandbox
        .command(&args)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let qemu = loop {
        let children =
            std::fs::read_to_string(format!("/proc/{0}/task/{0}/children", child.id())).unwrap();
        let is_qemu = |pid: &&str| {
            std::fs::read_to_string(format!("/proc/{pid}/comm"))
                .is_ok_and(|name| name.starts_with("qemu"))
        };
        match children.split_whitespace().find(is_qemu) {
            Some(pid) => break std::path::Path::new("/proc").join(pid),
            None => std::thread::sleep(std::time::Duration::from_millis(20)),
        }
        assert!(
            !sandbox.path("target/tickbench/results.json").exists(),
            "the run ended by itself"
        );
    };
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -INT {}", child.id())])
            .status()
            .unwrap()
            .success()
    );

    let results = sandbox
        .ran(child.wait_with_output().unwrap())
        .exits(130)
        .results();
    assert_eq!(
        results.partial.unwrap().reason,
        tickbench_reports::Stop::Interrupted
    );
    assert!(!qemu.exists());
}
