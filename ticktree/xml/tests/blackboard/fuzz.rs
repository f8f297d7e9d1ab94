//! Any text is refused or compiles. `FUZZ_ROUNDS` runs longer.

use fastrand::Rng;
use ticktree::ScriptId;
use ticktree_xml::XmlTree;
use ticktree_xml::blackboard::{Blackboard, Fault, Purpose, Type};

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
