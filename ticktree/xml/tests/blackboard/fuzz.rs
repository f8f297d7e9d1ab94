//! Any text is refused or compiles, and any words are refused or safe. `FUZZ_ROUNDS` runs longer.

use fastrand::Rng;
use ticktree::ScriptId;
use ticktree::script::{Bytecode, BytecodeError, Interpreter};
use ticktree_xml::XmlTree;
use ticktree_xml::blackboard::{Blackboard, EntryId, Fault, Purpose, Type, Value};

use crate::compile;

fn rounds() -> u64 {
    std::env::var("FUZZ_ROUNDS").map_or(20_000, |rounds| rounds.parse().unwrap())
}

/// Mostly operands and operators in turn, so that many scripts get past the parser.
fn soup(rng: &mut Rng) -> String {
    let operands =
        "a b c @a é 0 1 2.5 0x7FFFFFFF 1e308 true 'x' \"1\" '' -a !b ~c (a b) (a:=1) (c?a:b)";
    let operators = ":= := = += -= *= /= == != < <= > >= && || .. + - * / % & | ^ ; ; ;";
    let [operands, operators] = [operands, operators].map(|it| it.split(' ').collect::<Vec<_>>());
    let mut code = String::new();
    for position in 0..rng.usize(..6) * 2 + 1 {
        match (rng.u8(..30), position % 2) {
            (0, _) => code.push(rng.char(..)),
            (1, _) => code.push(rng.char(' '..='~')),
            (_, 0) => code += operands[rng.usize(..operands.len())],
            _ => code += operators[rng.usize(..operators.len())],
        }
    }
    code
}

#[test]
fn any_text_is_refused_or_runs() {
    let mut compiled = 0;
    for seed in 0..rounds() {
        let code = soup(&mut Rng::with_seed(seed));
        match compile(&code, Purpose::Ship) {
            Ok(program) => {
                let mut board = program.interpreter();
                for (entry, value) in program.default_inputs() {
                    board.set(entry, value.as_value()).unwrap();
                }
                for writable in program.writable() {
                    for value in &writable.candidates {
                        board.clone().set(writable.entry, value.as_value()).unwrap();
                    }
                }
                board.run(ScriptId(0));
                let fault = board.take_fault().map(|incident| incident.fault);
                assert_ne!(fault, Some(Fault::BadBytecode), "{code}");
                // An opaque entry has no default to write.
                let has_opaque = program.entries().iter().any(|it| it.stored == Type::Opaque);
                assert!(has_opaque || fault != Some(Fault::Unset), "{code}");
                compiled += 1;
            }
            Err(error) => {
                let xml = XmlTree::element("Script", []).with("code", &code).to_xml();
                let written = xml.split('"').nth(7).unwrap();
                let mut spans = error.spans.iter().map(|(span, _)| span.text());
                assert!(spans.all(|text| written.contains(text)), "{code}");
            }
        }
    }
    assert!(compiled > rounds() / 5, "only {compiled} compiled");
}

const SAMPLE: &str =
    "n := 3; r := n / 2; s := 'a' .. r .. n; s += 'b'; ok := s < 'z' ? n % 2 < r : s == t";

#[test]
fn any_words_are_refused_or_safe() {
    let program = compile(SAMPLE, Purpose::Ship).unwrap();
    let mut accepted = 0;
    for seed in 0..rounds() {
        let (mut rng, mut words) = (Rng::with_seed(seed), program.words().to_vec());
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(..words.len());
            match rng.u8(..8) {
                0 => words.truncate(at + 1),
                1 => words[at] = rng.u32(..),
                2 => words[at] = words[rng.usize(..words.len())],
                _ => words[at] ^= 1 << rng.u32(..32),
            }
        }
        let Ok(bytecode) = Bytecode::validate(words) else {
            continue;
        };
        let memory = vec![u32::MAX; bytecode.header().memory_words.into()];
        let mut board = Interpreter::new(bytecode, memory).unwrap();
        for id in 0..8 {
            let _ = board.set(
                EntryId(id),
                [Value::Int(1), Value::Text("é")][rng.usize(..2)],
            );
            board.run(ScriptId(id % 2));
            board.get(EntryId(id));
        }
        accepted += 1;
    }
    assert!(
        (rounds() / 20..rounds() * 9 / 10).contains(&accepted),
        "{accepted} were accepted"
    );
}

#[test]
fn a_refusal_says_why() {
    let program = compile(SAMPLE, Purpose::Ship).unwrap();
    let words = program.words();
    let refusal = |words: &[u32]| Bytecode::validate(words).err();
    assert_eq!(refusal(&words[1..]), Some(BytecodeError::Header));
    assert_eq!(
        refusal(&words[..words.len() - 1]),
        Some(BytecodeError::CutShort)
    );
    let (needed, available) = (program.memory_words() as u16, 2);
    let small = Interpreter::new(Bytecode::validate(words).unwrap(), [0; 2]);
    assert_eq!(
        small.err(),
        Some(BytecodeError::Memory { needed, available })
    );
}

#[test]
fn the_format_is_as_documented() {
    let program = compile("a := 7", Purpose::Ship).unwrap();
    let header = [0x5453_0001, 0x0001_0001, 0x0001_0001, 3];
    let (constants, entry, starts) = ([7, 1, 0], [0x0000_0101, 0x0001_0600], [11, 15]);
    let code = [0x500, 0x8004_8004, 0x502, 0x8005_8005, 0x502, 0x8006_8006];
    let parts: [&[u32]; 5] = [&header, &constants, &entry, &starts, &code];
    assert_eq!(program.words(), parts.concat());
}
