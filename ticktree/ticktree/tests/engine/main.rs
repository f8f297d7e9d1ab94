//! The engine through its public API. The node rules are tested in `scenarios/properties`.

mod builder;
mod macros;
mod nav2;

#[test]
fn misuse_does_not_compile() {
    trybuild::TestCases::new().compile_fail("tests/misuse/*.rs");
}
