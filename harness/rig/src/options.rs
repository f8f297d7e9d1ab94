//! From what the user named to one board and one link.

use clap::builder::BoolishValueParser;
use probe_rs::probe::{DebugProbeSelector, WireProtocol};
use serde::Deserialize;

use crate::{Board, Error, Machine, Result, VirtualPico, chip};

pub(crate) const DEFAULT_BOARD: &str = "virtual-pico";
const DEFAULT_BAUD: u32 = 115_200;

/// The options that choose a board, from the command line or a project file.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Board")]
pub struct BoardOptions {
    /// The board to run on; `tickbench boards` lists them [default: virtual-pico]
    #[arg(long, env = "TICKBENCH_BOARD", value_name = "NAME")]
    pub board: Option<String>,
    /// How to talk to the firmware [default: rtt, and serial on QEMU]
    #[arg(long, ignore_case = true)]
    pub link: Option<Link>,
    /// The serial port of a real board, such as /dev/serial/by-id/… or COM3
    #[arg(long)]
    pub port: Option<String>,
    /// The rate of the serial link [default: 115200]
    #[arg(long)]
    pub baud: Option<u32>,
    /// A real chip by its probe-rs name, in place of a board
    #[arg(long, env = "PROBE_RS_CHIP")]
    pub chip: Option<String>,
    /// The probe to use, when several are plugged in
    #[arg(long, env = "PROBE_RS_PROBE", value_name = "VID:PID[:SERIAL]")]
    pub probe: Option<DebugProbeSelector>,
    /// The probe's protocol: swd or jtag
    #[arg(long, env = "PROBE_RS_PROTOCOL")]
    pub protocol: Option<WireProtocol>,
    /// The probe's clock
    #[arg(long, env = "PROBE_RS_SPEED", value_name = "KHZ")]
    pub speed: Option<u32>,
    /// Hold the reset pin low while attaching
    #[arg(long, env = "PROBE_RS_CONNECT_UNDER_RESET", value_parser = BoolishValueParser::new())]
    pub connect_under_reset: bool,
}

/// What carries bytes between the host and the firmware.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Link {
    /// Ring buffers in the chip's RAM, through the probe
    Rtt,
    /// A UART
    Serial,
}

/// A board and a link that go together. Nothing has been touched yet.
#[derive(Clone, Debug)]
pub struct Selection {
    /// The board to build for.
    pub board: Board,
    /// The link to build for.
    pub link: Link,
    /// The rate of a serial link.
    pub baud: u32,
    /// The serial port. `virtual-pico` makes its own unless one is given here.
    pub port: Option<String>,
    /// The board behind `virtual-pico`. Like a real one it keeps its flash from one connection to
    /// the next, and a test can inject [`Faults`](crate::Faults) into it.
    pub virtual_pico: Option<VirtualPico>,
    pub(crate) options: BoardOptions,
}

impl BoardOptions {
    /// Fills what these options leave open from `fallback`, such as a project file's. Where they
    /// name another board, the fallback describes other hardware and is not used.
    pub fn or(self, mut fallback: Self) -> Self {
        let lowercase = |name: &Option<String>| name.as_deref().map(str::to_lowercase);
        if self.board.is_some()
            && fallback.names_a_board()
            && lowercase(&self.board) != lowercase(&fallback.board)
        {
            return self;
        }
        // A chip that is named must not end up on the fallback's emulator.
        let is_emulated = |name: &mut String| {
            Board::named(name).is_ok_and(|board| board.machine != Machine::Silicon)
        };
        if self.chip.is_some() {
            fallback.board.take_if(is_emulated);
        }
        let wants_port = self.link != Some(Link::Rtt);
        Self {
            board: self.board.or(fallback.board),
            link: self.link.or(fallback.link),
            port: self.port.or(fallback.port.filter(|_| wants_port)),
            baud: self.baud.or(fallback.baud),
            chip: self.chip.or(fallback.chip),
            probe: self.probe.or(fallback.probe),
            protocol: self.protocol.or(fallback.protocol),
            speed: self.speed.or(fallback.speed),
            connect_under_reset: self.connect_under_reset || fallback.connect_under_reset,
        }
    }

    /// Checks the options against each other. With no board or chip named, the board is
    /// `virtual-pico`, whatever is plugged in.
    pub fn select(&self) -> Result<Selection> {
        let board = self.board()?;
        let link = self.link(&board)?;
        let baud = self.baud.unwrap_or(DEFAULT_BAUD);
        if let (Link::Serial, Some(uart), Some(clock_hz)) = (link, &board.uart, board.clock_hz) {
            uart.setup(clock_hz, baud)?;
        }
        let virtual_pico = (board.machine == Machine::VirtualPico).then(VirtualPico::new);
        Ok(Selection {
            board,
            link,
            baud,
            port: self.port.clone(),
            virtual_pico,
            options: self.clone(),
        })
    }

    pub(crate) fn names_a_board(&self) -> bool {
        self.board.is_some() || self.chip.is_some()
    }

    fn board(&self) -> Result<Board> {
        match (&self.board, &self.chip) {
            (Some(name), chip) => {
                let board = Board::named(name)?;
                // An emulated board ignores the chip, which may be a PROBE_RS_CHIP set for other work.
                if let (Machine::Silicon, Some(own), Some(chip)) =
                    (&board.machine, &board.chip, chip)
                    && !chip::find(chip)?.name.starts_with(own)
                {
                    return Err(Error::Options(format!(
                        "{name} has the chip {own}, but --chip or PROBE_RS_CHIP says {chip}; give only one of them"
                    )));
                }
                Ok(board)
            }
            (None, Some(chip)) => Board::for_chip(chip),
            (None, None) if self.probe.is_some() => Err(Error::Options(
                "--probe or PROBE_RS_PROBE names a probe, but not what is behind it; \
                 add --board or --chip, or --board virtual-pico to leave it alone"
                    .to_owned(),
            )),
            (None, None) => Board::named(DEFAULT_BOARD),
        }
    }

    fn link(&self, board: &Board) -> Result<Link> {
        let is_qemu = matches!(board.machine, Machine::Qemu(_));
        let is_silicon = board.machine == Machine::Silicon;
        let usual = if is_qemu || self.port.is_some() {
            Link::Serial
        } else {
            Link::Rtt
        };
        let link = self.link.unwrap_or(usual);
        let name = &board.name;
        let problem = match (link, &self.port) {
            (_, Some(_)) if !is_silicon => {
                format!(
                    "--port is for a real board, and {name} is not one; name yours with --board, or leave --port out"
                )
            }
            (Link::Rtt, Some(_)) => {
                "--port has no use with --link rtt; leave one of them out".to_owned()
            }
            (Link::Rtt, None) if is_qemu => {
                format!("{name} has no probe to carry RTT; use --link serial")
            }
            (Link::Serial, _) if is_silicon && board.uart.is_none() => {
                format!("Tickbench does not know how the UART of {name} is wired; use --link rtt")
            }
            (Link::Serial, None) if is_silicon => {
                format!("--link serial on {name} needs --port; `tickbench doctor` lists the ports")
            }
            _ => return Ok(link),
        };
        Err(Error::Options(problem))
    }
}
