//! Names a firmware failure, with its function and source line where the image has them.

use tickbench_image::{Image, Stop};
use tickbench_rig::{Connection, Registers};

/// How much of an overflowed stack is searched for a return address.
const DEEPEST_STACK_BYTES: usize = 512;

/// The files and modules in which the agent polls its link.
const LINK_CODE: [&str; 8] = [
    "agent/src/inbox.rs",
    "agent/src/link.rs",
    "agent/src/rtt.rs",
    "images/src/links.rs",
    "/rtt-target-",
    "tickbench_agent::inbox",
    "tickbench_agent::link::Link>",
    "rtt_target::",
];

/// How the firmware failed.
#[derive(Clone, Debug)]
pub enum Crash {
    /// It panicked, at this place and with this message.
    Panic(String),
    /// The probe caught a HardFault.
    HardFault(Registers),
    /// The core faulted where no handler can run.
    Lockup(Registers),
    /// It stopped at a breakpoint instruction.
    Breakpoint(Registers),
    /// It started again.
    Reset,
    /// It did not answer for so many seconds, and was found here.
    Hang(f32, Registers),
    /// It reported calls without end.
    Endless,
}

impl Crash {
    /// Whether this is no hang at all: the agent was waiting on a link that carries nothing.
    pub(super) fn is_dead_link(&self, chip: Option<&Image>) -> bool {
        let (Self::Hang(_, at), Some(image)) = (self, chip) else {
            return false;
        };
        // Not every instruction has a source line, so the caller counts too.
        [at.pc, at.lr.wrapping_sub(2)].into_iter().any(|address| {
            let place = image.locate(address).to_string().replace('\\', "/");
            LINK_CODE.iter().any(|code| place.contains(code))
        })
    }

    /// Says what happened. A host program has no `chip` image, and no registers.
    pub(super) fn explain(&self, chip: Option<&Image>, connection: &mut dyn Connection) -> String {
        let (what, at, advice) = match self {
            Self::Panic(text) => return format!("panic at {text}"),
            Self::Endless => return "hang: one tick calls leaves without end".into(),
            Self::Reset => return "unexpected reset: the firmware started again".into(),
            Self::HardFault(at) => ("HardFault", at, String::new()),
            Self::Lockup(_) if chip.is_none() => return "the host program crashed".into(),
            Self::Lockup(at) => ("lockup", at, String::new()),
            Self::Breakpoint(at) => ("breakpoint", at, String::new()),
            Self::Hang(seconds, at) => {
                let advice =
                    format!(": no answer for {seconds:.2} s. If it is only slow, raise --timeout");
                ("hang", at, advice)
            }
        };
        let Some(image) = chip else {
            return format!("{what}{advice}");
        };
        match image.explain(at.pc, at.lr, at.sp) {
            Stop::At(location) => format!("{what} in {location}{advice}"),
            Stop::StackOverflow(None) => {
                Stop::StackOverflow(deepest_caller(image, connection)).to_string()
            }
            stop => stop.to_string(),
        }
    }
}

fn deepest_caller(
    image: &Image,
    connection: &mut dyn Connection,
) -> Option<tickbench_image::Location> {
    let mut stack = [0; DEEPEST_STACK_BYTES];
    connection
        .read_memory(image.stack_end()?, &mut stack)
        .ok()?;
    image.deepest_caller(&stack)
}
