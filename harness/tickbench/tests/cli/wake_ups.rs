//! The programs of `examples/scheduler` on the bare virtual core, an instruction at a time.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use tickbench_image::toolchain::Toolchain;
use virtual_board::{Chip, ChipState, Exception};

use crate::sandbox::in_repository;

const TARGET: &str = "thumbv6m-none-eabi";
const CYCLES_PER_MS: u64 = 125_000;
const EMERGENCY_STOP: Exception = Exception::Irq(0);
const BUTTON: Exception = Exception::Irq(1);
/// No way from an interrupt back to sleep is this long.
const MOST_STEPS: usize = 20_000;

static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    let examples = in_repository("examples/scheduler");
    let sysroot = Toolchain::of(&examples).and_then(|it| it.install(TARGET, &mut |_| {}));
    let flags = format!("--sysroot={}", sysroot.unwrap().display());
    let target_dir = Path::new(env!("CARGO_TARGET_TMPDIR")).join("examples");
    let built = Command::new(env!("CARGO"))
        .args(["build", "--locked", "--release", "--target", TARGET])
        .env("CARGO_TARGET_DIR", &target_dir)
        .env("CARGO_ENCODED_RUSTFLAGS", flags)
        .current_dir(examples)
        .output()
        .unwrap();
    let errors = String::from_utf8_lossy(&built.stderr);
    assert!(built.status.success(), "{errors}");
    target_dir.join(TARGET).join("release")
});

struct Example {
    chip: Chip,
    elf: Vec<u8>,
    first_leaf: u32,
    handler: u32,
}

impl Example {
    fn load(name: &str) -> Self {
        let elf = std::fs::read(BUILT.join(name)).unwrap();
        let mut chip = Chip::new();
        chip.load_elf(&elf).unwrap();
        let [first_leaf, handler] =
            ["is_stopped", "DefaultHandler"].map(|name| chip.symbol(name).unwrap() & !1);
        Self {
            chip,
            elf,
            first_leaf,
            handler,
        }
    }

    /// Starts afresh, and lets `cycles` pass after the first sleep.
    fn boot(&mut self, cycles: u64) {
        self.chip.load_elf(&self.elf).unwrap();
        assert!(!self.runs_to(self.first_leaf), "no event, no tick");
        self.chip.run(cycles);
    }

    /// Whether the core comes to this address before it next sleeps.
    fn runs_to(&mut self, address: u32) -> bool {
        for _ in 0..MOST_STEPS {
            match self.chip.state() {
                _ if self.chip.step() == 0 => return false,
                _ if self.chip.pc() == address => return true,
                ChipState::Running | ChipState::Sleeping => {}
                state => panic!("the core is {state:?}"),
            }
        }
        panic!("the core never sleeps");
    }

    /// Raises an interrupt, and gives the cycles from its handler's first instruction to the first
    /// leaf's. There are none if the core sleeps before that.
    fn latency(&mut self, interrupt: Exception) -> Option<u64> {
        self.chip.pend(interrupt);
        assert!(self.runs_to(self.handler));
        let entry = self.chip.cycles();
        self.runs_to(self.first_leaf)
            .then(|| self.chip.cycles() - entry)
    }

    fn read(&mut self, name: &str) -> u32 {
        let address = self.chip.symbol(name).unwrap();
        self.chip.read_word(address).unwrap()
    }

    fn is_valve_open(&mut self) -> bool {
        self.read("VALVE") == 1
    }
}

/// A press wakes the core. The second interrupt then comes at each instruction in turn: in the
/// handler, the tick, the scheduler's last check, and the arming of the timer, up to the sleep.
#[test]
fn no_wake_up_is_lost_at_any_instruction() {
    for name in ["bare_loop", "embassy"] {
        let mut example = Example::load(name);
        for second in [EMERGENCY_STOP, BUTTON] {
            let instructions = (0..MOST_STEPS).find(|&steps| {
                example.boot(1000);
                example.chip.pend(BUTTON);
                assert!(example.runs_to(example.handler));
                let is_asleep = (0..steps).any(|_| example.chip.step() == 0);
                example.chip.pend(second);
                while example.runs_to(example.first_leaf) {}
                let is_served = match second {
                    BUTTON => example.read("PRESSES") == 2 && example.is_valve_open(),
                    _ => !example.is_valve_open(),
                };
                assert!(
                    is_served,
                    "{name} lost {second:?} after {steps} instructions"
                );
                is_asleep
            });
            assert!(instructions.unwrap() > 200, "{name}: {instructions:?}");
        }
    }
}

#[test]
fn an_urgent_interrupt_reaches_the_first_leaf_within_150_cycles() {
    let mut example = Example::load("bare_loop");
    example.boot(1000);
    let latency = example.latency(EMERGENCY_STOP).unwrap();
    assert!(latency <= 150, "{latency} cycles");
}

/// The presses fall all over a millisecond, and on either side of the end of SysTick's first count.
#[test]
fn a_deadline_wakes_the_core_on_time() {
    let around_the_wrap = (0..200).map(|step| 134 * CYCLES_PER_MS - 1500 + 11 * step);
    let phases: Vec<_> = ((0..130).map(|step| 997 * step).chain(around_the_wrap)).collect();
    for (name, stride) in [("bare_loop", 1), ("embassy", 20)] {
        let mut example = Example::load(name);
        for &phase in phases.iter().step_by(stride) {
            example.boot(phase);
            example.chip.pend(BUTTON);
            example.chip.run(24 * CYCLES_PER_MS - 1000);
            assert!(example.is_valve_open(), "{name} was early at {phase}");
            example.chip.run(CYCLES_PER_MS + 4000);
            assert!(!example.is_valve_open(), "{name} was late at {phase}");
        }
    }
}

#[test]
fn an_idle_core_makes_no_tick_and_sleeps() {
    let mut example = Example::load("bare_loop");
    example.boot(0);
    let mut awake = 0;
    for _ in 0..8 {
        example.chip.run(134 * CYCLES_PER_MS - 2000);
        while example.chip.state() == ChipState::Sleeping {
            example.chip.run(1);
        }
        let woke = example.chip.cycles();
        assert!(!example.runs_to(example.first_leaf));
        awake += example.chip.cycles() - woke;
    }
    assert!(awake < 8 * 500, "{awake} cycles");
}
