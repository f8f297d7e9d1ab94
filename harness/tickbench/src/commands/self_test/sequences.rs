//! Instruction sequences whose cost follows from the Cortex-M0+ manual.

use tickbench_image::Recipe;
use tickbench_rig::Board;

/// A function in assembly, with its cost from the first instruction through the return.
pub struct Sequence {
    pub name: &'static str,
    /// Statements, parted by semicolons.
    assembly: &'static str,
    /// On a Cortex-M0+ at zero wait states.
    pub cycles: u32,
    pub instructions: u32,
    /// The one chip that it runs on, if it touches a peripheral.
    chip: Option<&'static str>,
}

const fn sequence(
    name: &'static str,
    assembly: &'static str,
    cycles: u32,
    instructions: u32,
) -> Sequence {
    Sequence {
        name,
        assembly,
        cycles,
        instructions,
        chip: None,
    }
}

const SEQUENCES: &[Sequence] = &[
    sequence("return", "bx lr", 2, 1),
    sequence("16 adds", ".rept 16; adds r0, 1; .endr; bx lr", 16 + 2, 17),
    sequence(
        "16 multiplies",
        ".rept 16; muls r0, r1, r0; .endr; bx lr",
        16 + 2,
        17,
    ),
    sequence(
        "16 loads",
        ".rept 16; ldr r0, [sp]; .endr; bx lr",
        16 * 2 + 2,
        17,
    ),
    sequence(
        "16 stores",
        "sub sp, 8; .rept 16; str r0, [sp]; .endr; add sp, 8; bx lr",
        1 + 16 * 2 + 1 + 2,
        19,
    ),
    sequence(
        "16 branches taken",
        "cmp r0, r0; .rept 16; beq 2f; nop; 2: .endr; bx lr",
        1 + 16 * 2 + 2,
        18,
    ),
    sequence(
        "16 branches not taken",
        "cmp r0, r0; .rept 16; bne 2f; .endr; nop; 2: bx lr",
        1 + 16 + 1 + 2,
        19,
    ),
    sequence(
        "16 pushes and pops of 4",
        ".rept 16; push {r4-r7}; pop {r4-r7}; .endr; bx lr",
        16 * (5 + 5) + 2,
        33,
    ),
    sequence(
        "16 calls of a leaf",
        "mov r3, lr; .rept 16; bl 2f; .endr; bx r3; 2: bx lr",
        1 + 16 * (3 + 2) + 2,
        34,
    ),
    sequence(
        "16 calls that pop the PC",
        "mov r3, lr; .rept 16; bl 2f; .endr; bx r3; 2: push {r4, lr}; pop {r4, pc}",
        1 + 16 * (3 + 3 + 5) + 2,
        50,
    ),
    sequence(
        "16 reads of PRIMASK",
        ".rept 16; mrs r0, primask; .endr; bx lr",
        16 * 3 + 2,
        17,
    ),
    sequence(
        "a loop of 1,000",
        "movs r0, 250; lsls r0, r0, 2; 2: subs r0, 1; bne 2b; bx lr",
        2 + 1000 * 3 - 1 + 2,
        2003,
    ),
    Sequence {
        chip: Some("RP2040"),
        ..sequence(
            "16 loads from SIO",
            "movs r1, 0xd0; lsls r1, r1, 24; .rept 16; ldr r0, [r1]; .endr; bx lr",
            2 + 16 + 2,
            19,
        )
    },
];

/// The sequences that `board` can run.
pub fn for_board(board: &Board) -> Vec<&'static Sequence> {
    let fits =
        |sequence: &&Sequence| sequence.chip.is_none() || sequence.chip == board.chip.as_deref();
    SEQUENCES.iter().filter(fits).collect()
}

/// Adds each sequence to an image, as a function of its name.
pub fn add_to(recipe: &mut Recipe, sequences: &[&Sequence]) {
    for (index, Sequence { name, assembly, .. }) in sequences.iter().enumerate() {
        let lines = assembly.replace("; ", "\n").replace("2: ", "2:\n");
        recipe.items += &format!(
            "#[unsafe(naked)] extern \"C\" fn sequence_{index}() {{ core::arch::naked_asm!({lines:?}, options(raw)) }}\n"
        );
        recipe.subjects.push(format!(
            "tickbench_agent::raw_function({name:?}, sequence_{index})"
        ));
    }
}
