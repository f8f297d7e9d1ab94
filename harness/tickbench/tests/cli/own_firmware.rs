//! `init`, and firmware that the user builds, as `docs/own-firmware.md` describes them.

use std::fs;
use std::process::Command;

use tickbench_reports::Engine;

use crate::sandbox::{Sandbox, benchmark, in_repository};

#[test]
fn a_new_project_passes_and_then_notices_mistakes() {
    let sandbox = Sandbox::new();
    sandbox.run("init").exits(0);
    // Keeps the project's dependencies built from one test run to the next.
    #[cfg(unix)]
    {
        let kept = concat!(env!("CARGO_TARGET_TMPDIR"), "/new-project");
        fs::create_dir_all(kept).unwrap();
        std::os::unix::fs::symlink(kept, sandbox.path("target")).unwrap();
    }
    let ran = sandbox.run("hil");
    ran.exits(0)
        .says(&["obstacle", "if-else does as the tree", "path-is-clear"]);
    let results = ran.results();
    crate::searches::real_leaves_got_an_estimate(&results);
    assert!(
        results
            .scenarios
            .iter()
            .all(|it| it.skipped_checks.is_empty())
    );
    for engine in [Engine::IfElse, Engine::Compiled] {
        benchmark(&results, "patrol", engine);
    }

    sandbox.edit("src/by_hand.rs", "robot.halt_drive()", "{}");
    sandbox
        .run("hil")
        .exits(1)
        .says(&["if-else differs", "Drive:H"]);
    sandbox.edit(
        "src/robot.rs",
        "self.obstacle_cm > 30",
        "300 / (self.obstacle_cm - 10) < 9",
    );
    sandbox
        .run("hil")
        .exits(1)
        .says(&["divide by zero", "src/robot.rs:"]);
    sandbox.edit("trees/patrol.xml", "\"Report\"", "\"Beep\"");
    sandbox.run("hil").exits(101).says(&["beep"]);
}

#[test]
fn init_overwrites_nothing() {
    let sandbox = Sandbox::new();
    sandbox
        .write("src/main.rs", "mine")
        .write("1 new/.gitignore", "mine");
    sandbox
        .run("init")
        .exits(2)
        .says(&["src/main.rs", "nothing was written"]);
    assert!(!sandbox.path("Cargo.toml").exists());
    sandbox.run_args(&["init", "1 new"]).exits(0);
    for file in ["src/main.rs", "1 new/.gitignore"] {
        assert_eq!(fs::read_to_string(sandbox.path(file)).unwrap(), "mine");
    }
}

const MANIFEST: &str = r#"
[package]
name = "pump"
edition = "2024"
[workspace]
exclude = ["hil"]
[profile.release]
lto = true
opt-level = "s"
[dependencies]
cortex-m = { version = "0.7", features = ["critical-section-single-core"] }
cortex-m-rt = "0.7"
rp2040-boot2 = "0.3"
"#;

const MEMORY: &str = "
MEMORY {
  BOOT2 : ORIGIN = 0x10000000, LENGTH = 256
  FLASH : ORIGIN = 0x10000100, LENGTH = 1024K
  RAM : ORIGIN = 0x20000000, LENGTH = 256K
}
SECTIONS { .boot2 ORIGIN(BOOT2) : { KEEP(*(.boot2)) } > BOOT2 } INSERT BEFORE .text;
";

const MAIN: &str = r#"
#![no_std]
#![no_main]
use cortex_m as _;

#[used]
#[unsafe(link_section = ".boot2")]
static BOOT2: [u8; 256] = rp2040_boot2::BOOT_LOADER_W25Q080;

#[derive(Default)]
struct Pump { pressure: u32 }
tickbench_agent::context!(Pump { pressure });

impl Pump {
    fn filter(&mut self) -> u32 { self.pressure = self.pressure * 7 / 8 + 1; self.pressure }
}
fn is_safe(pump: &mut Pump) -> bool { pump.pressure < 100 }
ticktree::tree! { struct Guard for Pump { Sequence { condition(is_safe) } } }

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! { tickbench_agent::report_panic(info) }

#[cortex_m_rt::entry]
fn main() -> ! {
    GUIDE
    loop {}
}
"#;

const SCENARIO: &str = r#"
tree = "guard"
[[step]]
do = "tick"
context.pressure = 100
expect.status = "failure"
"#;

fn guide_block(language: &str) -> String {
    let guide = fs::read_to_string(in_repository("docs/own-firmware.md")).unwrap();
    let (_, rest) = guide.split_once(&format!("```{language}\n")).unwrap();
    rest.split_once("```").unwrap().0.to_owned()
}

#[test]
fn existing_firmware_takes_the_agent_in_the_guides_lines() {
    const TARGET: &str = "thumbv6m-none-eabi";
    let sandbox = Sandbox::new();
    sandbox.run("init hil").exits(0);
    sandbox
        .write("Cargo.toml", MANIFEST.to_owned() + &guide_block("toml"))
        .write(
            "Cargo.lock",
            fs::read(sandbox.path("hil/Cargo.lock")).unwrap(),
        )
        .write("memory.x", MEMORY)
        .write("src/main.rs", MAIN.replace("GUIDE", &guide_block("rust")))
        .write("guard.toml", SCENARIO);
    let sysroot = sandbox
        .run_args(&["sysroot", TARGET])
        .exits(0)
        .stdout
        .trim()
        .to_owned();
    let target_dir = concat!(env!("CARGO_TARGET_TMPDIR"), "/own-firmware");
    let built = Command::new(env!("CARGO"))
        .args([
            "build",
            "--release",
            "--target",
            TARGET,
            "--target-dir",
            target_dir,
        ])
        .env(
            "CARGO_ENCODED_RUSTFLAGS",
            format!("--sysroot={sysroot}\x1f-Clink-arg=-Tlink.x"),
        )
        .current_dir(sandbox.path(""))
        .output();
    sandbox.ran(built.unwrap()).exits(0);

    let elf = format!("{target_dir}/{TARGET}/release/pump");
    sandbox
        .run_args(&["hil", "--elf", &elf, "guard.toml"])
        .exits(0)
        .says(&["1 scenario"]);
    let ran = sandbox.run_args(&["hil", "--elf", &elf]);
    ran.exits(0).says(&["filter"]);
    benchmark(&ran.results(), "guard", Engine::Compiled);
}

#[cfg(unix)]
#[test]
fn with_no_micromamba_a_missing_target_comes_from_rustup() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = Sandbox::new();
    for (program, script) in [
        (
            "bin/rustc",
            "[ $1 = --version ] && echo rustc 1.95.0 || echo /no/targets",
        ),
        ("bin/rustup", "echo \"offline, so no $*\" >&2; exit 1"),
    ] {
        sandbox.write(program, format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(sandbox.path(program), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let mut command = sandbox.command(&["sysroot", "thumbv7m-none-eabi"]);
    command
        .env("PATH", sandbox.path("bin"))
        .env_remove("RUSTC")
        .env("TICKBENCH_CACHE", sandbox.path("cache"));
    let said = [
        "installing the thumbv7m-none-eabi target",
        "offline, so no target add thumbv7m-none-eabi",
    ];
    sandbox
        .ran(command.output().unwrap())
        .exits(101)
        .says(&said);
}
