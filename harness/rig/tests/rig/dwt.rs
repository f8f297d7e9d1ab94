//! The agent's DWT path, which no bundled board runs, on an emulated RP2350.
//!
//! That emulator gets parts of ARMv8-M wrong and its timing is its own, so the image is built for
//! ARMv7-M and no figure leaves this test.

use object::LittleEndian;
use object::read::elf::{ElfFile32, ProgramHeader};
use rp2350_emu::{Config, Emulator, EmulatorBuilder};
use tickbench_image::{Image, Platform, Recipe};
use tickbench_rig::Board;
use tickbench_wire::{Batch, Choice, Conversation, Counter, Reply, Request, Step};

// Offsets in the RTT control block, then in one of its channels.
const UP: u32 = 24;
const DOWN: u32 = 48;
const BUFFER: u32 = 4;
const SIZE: u32 = 8;
const WRITE: u32 = 12;
const READ: u32 = 16;

/// The lengths of the functions that are counted.
const ADDS: [u32; 3] = [0, 100, 1000];

struct Fixture {
    emulator: Emulator,
    control_block: u32,
    conversation: Conversation,
}

impl Fixture {
    fn boot(image: &Image, board: &Board) -> Self {
        let mut flash = Vec::new();
        for segment in ElfFile32::<LittleEndian>::parse(image.bytes())
            .unwrap()
            .elf_program_headers()
        {
            let data = segment.data(LittleEndian, image.bytes()).unwrap();
            if let Some(start) = segment
                .p_paddr(LittleEndian)
                .checked_sub(board.flash.start)
                .filter(|_| !data.is_empty())
            {
                let range = start as usize..start as usize + data.len();
                flash.resize(flash.len().max(range.end), 0xff);
                flash[range].copy_from_slice(data);
            }
        }
        let mut emulator = EmulatorBuilder::new(Config::default()).build().unwrap();
        emulator.load_flash(&flash);
        // The fixture has no boot ROM, so it starts from the image's first two vectors.
        emulator.load_bootrom(&flash[..8]);
        emulator.reset();
        emulator.core_mut(1).halt();
        emulator.run(100_000).unwrap();
        Self {
            emulator,
            control_block: image.symbol("_SEGGER_RTT").unwrap(),
            conversation: Conversation::new(),
        }
    }

    fn field(&self, offset: u32) -> u32 {
        self.emulator.peek(self.control_block + offset)
    }

    fn exchange(&mut self, frame: &[u8]) -> Vec<Reply<String>> {
        let written = self.field(DOWN + WRITE);
        assert!(
            written + (frame.len() as u32) < self.field(DOWN + SIZE),
            "the test is too short to wrap"
        );
        self.emulator
            .load_image(self.field(DOWN + BUFFER) + written, frame);
        self.emulator.poke(
            self.control_block + DOWN + WRITE,
            written + frame.len() as u32,
        );
        let mut replies = Vec::new();
        for _ in 0..200 {
            self.emulator.run(20_000).unwrap();
            let (buffer, end) = (self.field(UP + BUFFER), self.field(UP + WRITE));
            let bytes: Vec<u8> = (self.field(UP + READ)..end)
                .map(|at| self.emulator.peek(buffer + at) as u8)
                .collect();
            self.emulator.poke(self.control_block + UP + READ, end);
            self.conversation.feed(&bytes, &mut replies).unwrap();
            if replies.pop_if(|reply| *reply == Reply::Done).is_some() {
                return replies;
            }
        }
        panic!(
            "no answer; the core is at {:#x}",
            self.emulator.core(0).regs.pc()
        );
    }

    fn count(&mut self, subject: u16) -> u32 {
        let mut batch = Batch::new();
        batch
            .push(&Request::Select {
                choice: Choice::Listed(subject),
                leaves: 0,
                scripts: 0,
            })
            .step(Step::Tick);
        let frame = self.conversation.frame(&batch.payloads().unwrap()[0]);
        match self.exchange(&frame)[..] {
            [
                _,
                Reply::Stepped {
                    count: Some(count), ..
                },
            ] => count,
            ref other => panic!("{other:?}"),
        }
    }
}

/// It runs the Pico 2's own start-up steps too, against another author's reading of the datasheet.
#[test]
fn cycles_come_from_dwt_where_it_advances() {
    let board = Board {
        target: "thumbv7m-none-eabi".into(),
        ..Board::named("pico2").unwrap()
    };
    let mut recipe = Recipe {
        tables: false,
        ..Recipe::new(Platform::of(&board, 115_200))
    };
    for adds in ADDS {
        recipe.items += &format!(
            r#"#[unsafe(naked)] extern "C" fn adds_{adds}() {{
                core::arch::naked_asm!(".rept {adds}", "adds r0, 1", ".endr", "bx lr")
            }}"#
        );
        recipe.subjects.push(format!(
            r#"tickbench_agent::raw_function("{adds}", adds_{adds})"#
        ));
    }
    let image =
        tickbench_image::build(&recipe, &mut |_| {}).unwrap_or_else(|error| panic!("{error}"));
    let mut fixture = Fixture::boot(&image, &board);

    let frame = fixture.conversation.hello(1);
    let [Reply::Hello(hello)] = fixture.exchange(&frame)[..] else {
        panic!("no handshake")
    };
    assert_eq!(hello.counter, Some(Counter::Dwt));
    assert_eq!(Some(fixture.emulator.bus.sys_clk_hz()), board.clock_hz);
    for (subject, adds) in (0..).zip(ADDS) {
        // The fixture charges a cycle more for a branch to some addresses.
        let count = fixture.count(subject);
        assert!(count.abs_diff(adds + 2) <= 2, "{adds} adds took {count}");
    }
}
