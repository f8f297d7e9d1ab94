use ticktree::ScriptId;
use ticktree_xml::blackboard::{Blackboard, Constant, PortType, Purpose, Type, rust::EntriesType};

use crate::compile;

#[track_caller]
fn stored(code: &str) -> Type {
    compile(code, Purpose::Ship)
        .unwrap()
        .find("a")
        .unwrap()
        .stored
}

#[test]
fn an_entry_is_as_narrow_as_its_writes_allow() {
    assert_eq!(stored("a := true; a = n > 1"), Type::Bool);
    assert_eq!(stored("a := true; a = n + 1"), Type::Int);
    assert_eq!(stored("a := -1; a = n / 2"), Type::Real);
    assert_eq!(stored("a := 1; a = n / 2"), Type::Int);
    assert_eq!(stored("a := 2.0"), Type::Real);
    assert_eq!(stored("b := -1; a := b; b = 0.5"), Type::Real);
}

#[test]
fn an_entry_that_nothing_writes_is_typed_by_its_use() {
    assert_eq!(stored("!a"), Type::Bool);
    assert_eq!(stored("a == true"), Type::Bool);
    assert_eq!(stored("!a; a > 20"), Type::Int);
    assert_eq!(stored("a > 20; a < 0.5"), Type::Real);
    assert_eq!(stored("a > 1; a == 'x'"), Type::Text);
    assert_eq!(stored("a == IDLE"), Type::Int);
    assert_eq!(stored("b := a; b > 0.5"), Type::Real);
    assert_eq!(stored("'x' .. a"), Type::Text);
    assert_eq!(stored("b := a"), Type::Opaque);
}

#[test]
fn whole_numbers_need_no_floating_point() {
    let code =
        "n := 4; m := n * 3 - 1; n = m / 11; n += 1.0; ok := m > 2.5 && n != 2.0; s := '' .. m * 2";
    let program = compile(code, Purpose::Ship).unwrap();
    let rust = EntriesType::new(&program, "Entries").print("");
    assert!(!rust.contains("f64") && !rust.contains("real"), "{rust}");
}

#[test]
fn inputs_come_with_the_values_that_steer_scripts() {
    let code = "own := 1; own > 7 && level > 20 && state == 'kick' && ready";
    let inputs = compile(code, Purpose::Ship).unwrap().writable();
    let names: Vec<_> = inputs.iter().map(|input| input.name.as_str()).collect();
    assert_eq!(names, ["level", "state", "ready"]);
    assert_eq!(
        inputs[0].candidates[..4],
        [0, 20, 21, 19].map(Constant::Int)
    );
    assert_eq!(inputs[1].candidates[..2], ["".into(), "kick".into()]);
    assert_eq!(inputs[2].candidates, [false.into(), true.into()]);
}

#[test]
fn a_computed_comparison_is_solved_for_its_entry() {
    for code in [
        "mv / 1000 > 12.5 && mv / 1000 < 12.6",
        "(raw - 512) * 3 + 7 == 1000",
        "volts := mv * 0.001; 7 - volts == -5.25",
        "gain := 40; x * gain == 4920",
        "100 / x == 0.125",
        "x * x == 15129",
        "(flags ^ 0x55) == 0x1234",
        "-x == 777",
        "x % 360 == 271",
    ] {
        let program = compile(code, Purpose::Ship).unwrap();
        let [writable] = &program.writable()[..] else {
            panic!("{code}: {:?}", program.writable());
        };
        let holds = |value: &Constant| {
            let mut board = program.interpreter();
            board.set(writable.entry, value.as_value()).unwrap();
            board.run(ScriptId(0)) == Some(1)
        };
        assert!(
            writable.candidates.iter().any(holds),
            "{code}: {writable:?}"
        );
    }
}

#[test]
fn declared_types_are_read_in_their_usual_spellings() {
    let stored = |name| PortType::parse(name).map(|it| it.stored);
    assert_eq!(stored("std::uint16_t"), Some(Type::Int));
    assert_eq!(stored("long long"), Some(Type::Long));
    assert_eq!(stored("std::__cxx11::basic_string<char>"), Some(Type::Text));
    assert_eq!(stored("float"), Some(Type::Real));
    assert_eq!(stored("std::vector<int>"), Some(Type::Opaque));
    assert_eq!(stored("BT::AnyTypeAllowed"), None);
}
