//! Why a board could not be chosen or reached. Each message ends with what to do.

/// The result of talking to a rig.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A mistake in the options, or a fault of the rig. [`Error::is_usage`] tells which.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No board has this name.
    #[error("there is no board `{name}`; use one of {}, or --chip for another Cortex-M", known.join(", "))]
    UnknownBoard {
        /// What was asked for.
        name: String,
        /// The names that exist.
        known: Vec<String>,
    },
    /// probe-rs's registry has no single chip of this name.
    #[error("probe-rs knows no single chip `{name}`; {}", if similar.is_empty() {
        "`probe-rs chip list` prints its names".to_owned()
    } else {
        format!("use a full name, such as {}", similar.join(", "))
    })]
    UnknownChip {
        /// What was asked for.
        name: String,
        /// Some names that start the same way.
        similar: Vec<String>,
    },
    /// Tickbench cannot make an image that this chip starts.
    #[error(
        "{chip} {reason}, so Tickbench makes no image for it; `tickbench boards` lists what it supports"
    )]
    UnsupportedChip {
        /// The chip.
        chip: String,
        /// What stands in the way.
        reason: &'static str,
    },
    /// The UART's divisor cannot make this rate.
    #[error("this board's UART cannot make {baud} baud from {clock_hz} Hz; try --baud 115200")]
    Baud {
        /// The rate asked for.
        baud: u32,
        /// The UART's clock.
        clock_hz: u32,
    },
    /// The options contradict each other or the board.
    #[error("{0}")]
    Options(String),
    /// The ELF file is not one for this board and link.
    #[error("the image {0}")]
    Image(String),
    /// More than one probe fits.
    #[error("several debug probes fit; choose one:{}", lines(.0))]
    SeveralProbes(Vec<String>),
    /// No probe is plugged in.
    #[error(
        "{board} was named, but no debug probe is plugged in. Check the probe's USB cable and that it carries data; \
         `tickbench doctor` shows what this computer sees. A Pico needs a separate probe on its SWD pins"
    )]
    NoProbe {
        /// The board that was named.
        board: String,
    },
    /// The probe that was named is not among those plugged in.
    #[error("the probe that --probe or PROBE_RS_PROBE names is not plugged in; check its cable, or use:{}", lines(.0))]
    OtherProbes(Vec<String>),
    /// Another run holds the probe.
    #[error("another run of Tickbench is using {0}; try again when it has finished")]
    ProbeBusy(String),
    /// The probe is there, but cannot be opened or set up.
    #[error(
        "cannot use the probe {probe}: {cause}. Close any debugger that holds it; \
         `tickbench doctor` checks its permissions"
    )]
    ProbeUnusable {
        /// The probe's name.
        probe: String,
        /// What went wrong.
        cause: String,
    },
    /// The probe works, but the chip does not answer it.
    #[error(
        "the probe cannot reach the {chip}: {cause}. Check the board's power, that it has this chip, and the SWDIO, \
         SWCLK and ground wires; then try --speed 500 or --connect-under-reset"
    )]
    Attach {
        /// The chip that was expected.
        chip: String,
        /// What probe-rs said.
        cause: String,
    },
    /// The chip stopped answering the probe.
    #[error("the probe lost the chip: {}. Check the board's power and wires, or try a lower --speed", causes(.0))]
    Lost(Box<probe_rs::Error>),
    /// The image could not be written, or did not read back.
    #[error(
        "flashing failed: {cause}. Check the board's power and that its flash is not protected, or try a lower --speed"
    )]
    Flash {
        /// What probe-rs said.
        cause: String,
    },
    /// The chip never reached the image.
    #[error(
        "the chip did not start the image, and is at {pc:#010x} in its boot ROM. Check the board's BOOT pin or button, \
         and that the image has the chip's boot header, such as boot2 on an RP2040"
    )]
    NoBoot {
        /// Where the core is.
        pc: u32,
    },
    /// The image runs, but has no usable RTT control block.
    #[error(
        "the firmware runs, now at {pc:#010x}, but RTT did not come up: {cause}. Check that it starts the agent"
    )]
    NoRtt {
        /// What is wrong with the control block.
        cause: String,
        /// Where the core is.
        pc: u32,
    },
    /// The RTT control block went bad while the firmware ran.
    #[error(
        "RTT broke while the firmware ran: {cause}. Look for a stray write or a stack overflow, or another RTT reader"
    )]
    RttDamaged {
        /// What is wrong with the control block.
        cause: String,
    },
    /// RTT cannot be read while the core sleeps.
    #[error(
        "RTT cannot be read while the core is in sleep: {cause}. Some chips stop the probe's bus in WFI; \
         enable debugging in sleep (DBGMCU on an STM32), spin in place of sleeping, or use --link serial"
    )]
    Asleep {
        /// What the probe saw.
        cause: String,
    },
    /// The serial port did not open, or went away.
    #[error(
        "the serial port {port} cannot be used: {cause}. Check its cable and close any terminal on it; \
         `tickbench doctor` lists the ports"
    )]
    Port {
        /// Its path or name.
        port: String,
        /// What the system said.
        cause: String,
    },
    /// QEMU is missing, or ended.
    #[error(
        "{} failed: {cause}. `tickbench doctor` shows whether it is installed, and how to install it",
        crate::QEMU_PROGRAM
    )]
    Qemu {
        /// What it or the system said.
        cause: String,
    },
}

impl Error {
    /// Whether the user must change the command (exit 2). Anything else is a rig fault (exit 5),
    /// which is safe to retry.
    pub fn is_usage(&self) -> bool {
        matches!(
            self,
            Self::UnknownBoard { .. }
                | Self::UnknownChip { .. }
                | Self::UnsupportedChip { .. }
                | Self::Baud { .. }
                | Self::Options(_)
                | Self::Image(_)
                | Self::SeveralProbes(_)
        )
    }
}

impl From<probe_rs::Error> for Error {
    fn from(error: probe_rs::Error) -> Self {
        Self::Lost(Box::new(error))
    }
}

/// An error and its sources on one line. probe-rs keeps the telling part in the last of them.
pub(crate) fn causes(error: &dyn std::error::Error) -> String {
    let chain = std::iter::successors(Some(error), |error| error.source());
    let first_line = |text: String| {
        text.lines()
            .next()
            .unwrap_or_default()
            .trim_end_matches('.')
            .to_owned()
    };
    chain
        .map(|error| first_line(error.to_string()))
        .collect::<Vec<_>>()
        .join(": ")
}

fn lines(probes: &[String]) -> String {
    probes.iter().map(|probe| format!("\n  {probe}")).collect()
}
