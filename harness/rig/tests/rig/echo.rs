//! Builds `echo_firmware.rs` for a board, and talks to it.

use std::collections::HashMap;
use std::process::Command;
use std::sync::{LazyLock, Mutex};
use std::time::Duration;
use std::{env, fs};

use object::{Object, ObjectSymbol};
use tickbench_image::toolchain::Toolchain;
use tickbench_rig::{
    Board, BoardOptions, BootHeader, Connection, CoreState, Link, Machine, Result, Selection,
};

// What the firmware does in place of echoing these bytes.
pub const FAULT: u8 = 0xf0;
pub const OVERFLOW: u8 = 0xf1;
pub const HANG: u8 = 0xf2;
pub const RESET: u8 = 0xf3;
pub const SLEEP: u8 = 0xf4;
pub const BREAK: u8 = 0xf5;
pub const TELL_TAG: u8 = 0xf6;

pub const STACK_BYTES: u32 = 1024;
pub const MOMENT: Duration = Duration::from_millis(2);
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Echo {
    /// Tells one image from another.
    pub tag: u8,
    /// Extra bytes of flash.
    pub ballast: u32,
    /// A word of the RTT control block, and what to overwrite it with.
    pub damage: Option<(u32, u32)>,
    pub bad_boot2: bool,
}

impl Echo {
    pub fn elf(self, board: &Board) -> Vec<u8> {
        type Built = HashMap<(Echo, Board), Vec<u8>>;
        static BUILT: LazyLock<Mutex<Built>> = LazyLock::new(Mutex::default);
        let mut built = BUILT.lock().unwrap();
        built
            .entry((self, board.clone()))
            .or_insert_with(|| self.build(board))
            .clone()
    }

    fn build(self, board: &Board) -> Vec<u8> {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("echo.rs"), self.source(board)).unwrap();
        fs::write(folder.path().join("link.x"), linker_script(board)).unwrap();
        let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
        let toolchain = Toolchain::of(folder.path()).unwrap();
        rustc
            .arg("--sysroot")
            .arg(toolchain.install(&board.target, &mut |_| {}).unwrap());
        rustc.args([
            "echo.rs",
            "--edition=2024",
            "-Awarnings",
            "-Copt-level=1",
            "-Clink-arg=-Tlink.x",
            "-Clink-arg=--nmagic",
        ]);
        let output = rustc
            .args(["-o", "echo.elf", "--target", &board.target])
            .current_dir(&folder)
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        fs::read(folder.path().join("echo.elf")).unwrap()
    }

    fn source(self, board: &Board) -> String {
        let Self {
            tag,
            ballast,
            damage,
            bad_boot2,
        } = self;
        let uart = board.uart.as_ref().unwrap();
        let steps = [
            board.setup.clone(),
            uart.setup(board.clock_hz.unwrap(), 115_200).unwrap(),
        ]
        .concat();
        let mut boot2 = rp2040_boot2::BOOT_LOADER_W25Q080;
        boot2[255] ^= u8::from(bad_boot2);
        format!(
            "{}
            use SetupStep::*;
            static SETUP: &[SetupStep] = &{steps:?};
            static UART: UartRegisters = {:?};
            static BALLAST: [u8; {ballast} + 1] = [{tag}; {ballast} + 1];
            const DAMAGE: Option<(u32, u32)> = {damage:?};
            #[used] #[unsafe(link_section = \".boot2\")] static BOOT2: [u8; 256] = {boot2:?};",
            include_str!("echo_firmware.rs"),
            uart.registers(),
        )
    }
}

fn linker_script(board: &Board) -> String {
    let boot2 = if board.boot_header == BootHeader::Rp2040Boot2 {
        "KEEP(*(.boot2))"
    } else {
        ""
    };
    let stack_top = board.ram.start + STACK_BYTES;
    format!(
        "ENTRY(start) SECTIONS {{
          .text {:#x} : {{ {boot2} LONG({stack_top:#x}) KEEP(*(.vectors)) *(.text .text.* .rodata .rodata.*) }}
          .bss {stack_top:#x} (NOLOAD) : {{ *(.bss .bss.*) }}
          /DISCARD/ : {{ *(.ARM.exidx* .boot2) }}
        }}",
        board.flash.start
    )
}

pub fn symbol(elf: &[u8], name: &str) -> u32 {
    object::File::parse(elf)
        .unwrap()
        .symbol_by_name(name)
        .unwrap()
        .address() as u32
        & !1
}

pub fn select(board: &str, link: Link) -> Selection {
    let options = BoardOptions {
        board: Some(board.to_owned()),
        link: Some(link),
        ..Default::default()
    };
    let selection = options.select().unwrap();
    assert_ne!(
        selection.board.machine,
        Machine::Silicon,
        "tests must not flash a real board"
    );
    selection
}

pub fn try_start(selection: &Selection, echo: Echo) -> Result<Box<dyn Connection>> {
    let mut connection = selection.connect()?;
    connection.load(&echo.elf(&selection.board), &mut |_, _| {})?;
    connection.reset()?;
    Ok(connection)
}

/// A connection to firmware that has answered once, with nothing left in flight.
pub fn start(selection: &Selection) -> Box<dyn Connection> {
    let mut connection = try_start(selection, Echo::default()).unwrap();
    greet(&mut *connection);
    connection
}

/// Asks until the firmware answers, and drops the answers to the earlier tries.
pub fn greet(connection: &mut dyn Connection) {
    for (question, repeat) in [(b'?', true), (b'!', false)] {
        let (start, mut byte) = (connection.now(), [0]);
        connection.send(&[question], MOMENT).unwrap();
        while byte != [question] {
            assert!(
                connection.now() - start < PATIENCE,
                "the core is {:?}",
                connection.state()
            );
            if connection.receive(&mut byte, MOMENT).unwrap() == 0 && repeat {
                connection.send(&[question], MOMENT).unwrap();
            }
        }
    }
}

/// Sends bytes, and returns as many in reply.
pub fn exchange(connection: &mut dyn Connection, mut bytes: &[u8]) -> Vec<u8> {
    let (start, mut reply, mut received) = (connection.now(), vec![0; bytes.len()], 0);
    while received < reply.len() {
        assert!(
            connection.now() - start < PATIENCE,
            "only {received} bytes came back"
        );
        if !bytes.is_empty() {
            bytes = &bytes[connection.send(bytes, Duration::ZERO).unwrap()..];
        }
        received += connection.receive(&mut reply[received..], MOMENT).unwrap();
    }
    reply
}

/// Sends a command, and waits for the core to stop.
pub fn stop_with(connection: &mut dyn Connection, command: u8) -> CoreState {
    let start = connection.now();
    assert_eq!(connection.send(&[command], MOMENT).unwrap(), 1);
    loop {
        assert_eq!(connection.receive(&mut [0], MOMENT).unwrap(), 0);
        let state = connection.state().unwrap();
        if state != CoreState::Running || connection.now() - start > PATIENCE {
            return state;
        }
    }
}
