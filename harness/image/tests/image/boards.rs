//! Every board's image links, and lies where its chip expects it.

use object::{Object, ObjectSection, ObjectSegment};
use tickbench_image::{Image, Platform, Recipe};
use tickbench_rig::{Board, BoardOptions, BootHeader, Machine};

use crate::client::{BAUD, build};

fn check(board: &Board) {
    // The two together outgrow the smallest flash, where a run builds them apart.
    let is_small = board.flash.bytes <= 64 * 1024;
    let contents = if is_small {
        &[(true, false), (false, true)][..]
    } else {
        &[(true, true)]
    };
    for &(benchmarks, tables) in contents {
        let recipe = Recipe {
            benchmarks,
            tables,
            ..Recipe::new(Platform::of(board, BAUD))
        };
        println!("{}: benchmarks {benchmarks}, tables {tables}", board.name);
        check_image(board, &build(&recipe));
    }
}

fn check_image(board: &Board, image: &Image) {
    let name = &board.name;
    let flashed = image.flashed_ranges();
    assert_eq!(
        flashed.iter().map(|range| range.start).min(),
        Some(board.flash.start),
        "{name}"
    );
    for range in flashed {
        assert!(
            board.flash.contains(range.start.into(), range.len() as u64),
            "{name}: {range:x?}"
        );
    }
    let elf = object::File::parse(image.bytes()).unwrap();
    for segment in elf.segments().filter(|segment| segment.size() > 0) {
        let fits = [board.flash, board.ram]
            .iter()
            .any(|region| region.contains(segment.address(), segment.size()));
        assert!(fits, "{name}: {segment:x?}");
    }

    let (table_at, table) = section(image, ".vector_table");
    assert!(
        board.ram.contains(u64::from(table[0]) - 4096, 4096),
        "{name}: the stack"
    );
    assert!(
        table[1] & 1 == 1 && board.flash.contains(table[1].into(), 2),
        "{name}: the reset vector"
    );
    let header_bytes = match board.boot_header {
        BootHeader::None => 0,
        BootHeader::Rp2040Boot2 => section(image, ".boot2").1.len() as u32 * 4,
        BootHeader::Rp2350ImageDef => {
            let (at, block) = section(image, ".start_block");
            assert!(
                at + 20 <= board.flash.start + 4096 && block[0] == 0xffff_ded3,
                "{name}"
            );
            0
        }
    };
    assert_eq!(table_at, board.flash.start + header_bytes, "{name}");
    assert!(
        board
            .ram
            .contains(image.symbol("_SEGGER_RTT").unwrap().into(), 72),
        "{name}"
    );
}

fn section(image: &Image, name: &str) -> (u32, Vec<u32>) {
    let elf = object::File::parse(image.bytes()).unwrap();
    let section = elf.section_by_name(name).expect(name);
    let words = section.data().unwrap().as_chunks().0.iter();
    (
        section.address() as u32,
        words.map(|word| u32::from_le_bytes(*word)).collect(),
    )
}

#[test]
fn every_real_board_links() {
    Board::all()
        .iter()
        .filter(|board| board.machine == Machine::Silicon)
        .for_each(check);
}

#[test]
fn a_chip_from_the_registry_links() {
    let options = BoardOptions {
        chip: Some("STM32H743ZI".into()),
        ..BoardOptions::default()
    };
    check(&options.select().unwrap().board);
}

#[test]
fn the_pico_and_its_model_run_the_same_image() {
    let [real, model] = ["pico", "virtual-pico"].map(|name| build(&crate::client::recipe(name)));
    assert_eq!(real.path(), model.path());
}
