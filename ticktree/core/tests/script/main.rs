//! Texts, and numbers as text, against the standard library. The operations and the interpreter are
//! tested through the compiler, in `ticktree-xml`.

use fastrand::Rng;
use ticktree_core::script::{Fault, Text, ops};

fn printed(real: f64) -> Result<String, Fault> {
    let mut text = Text::<8>::EMPTY;
    text.push_real(real).map(|()| text.to_string())
}

fn parsed(text: &str) -> Result<f64, Fault> {
    ops::text_to_real(Text::<16>::new(text).cell())
}

#[test]
fn reals_print_with_six_correctly_rounded_decimals() {
    let mut rng = Rng::with_seed(1);
    let edges = [
        0.0,
        -0.0,
        5e-324,
        0.007_812_5,
        0.023_437_5,
        0.999_999_5,
        9.2e18,
    ];
    let random = (0..20_000).map(|_| (rng.f64() - 0.5) * 2f64.powi(rng.i32(-40..64)));
    for real in edges.into_iter().chain(random) {
        assert_eq!(printed(real), Ok(format!("{real:.6}")), "{real:e}");
    }
    for real in [9.3e18, f64::INFINITY, f64::NAN] {
        assert_eq!(printed(real), Err(Fault::Overflow));
    }
}

#[test]
fn whole_numbers_print_in_full() {
    for int in [0, -1, 10, i32::MIN, i32::MAX] {
        let mut text = Text::<4>::new("n");
        text.push_int(int).unwrap();
        assert_eq!(*text, format!("n{int}"));
    }
}

#[test]
fn numbers_of_fifteen_digits_are_read_exactly() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..20_000 {
        let (whole, fraction) = (rng.i32(-99_999_999..99_999_999), rng.u32(..9_999_999));
        let text = format!("{whole}.{fraction}e{}", rng.i32(-15..=15));
        assert_eq!(parsed(&text).ok(), text.parse().ok(), "{text}");
    }
    assert_eq!([parsed("true"), parsed("+.5")], [Ok(1.0), Ok(0.5)]);
    for text in [
        "", "-", ".", "1x", "1e", "1e1.5", "1.2.3", " 1", "nan", "1e999",
    ] {
        assert_eq!(parsed(text), Err(Fault::NotANumber), "{text}");
    }
}

#[test]
fn remainders_are_exact() {
    let mut rng = Rng::with_seed(3);
    let mut real = || (rng.f64() - 0.5) * 2f64.powi(rng.i32(-60..60));
    let edges = [
        (f64::MAX, 5e-324),
        (-6.0, 3.0),
        (1.5e-323, 1e-323),
        (1.0, f64::MAX),
    ];
    for (a, b) in (0..20_000).map(|_| (real(), real())).chain(edges) {
        let bits = ops::real_remainder(a, b).map(f64::to_bits);
        assert_eq!(bits, Ok((a % b).to_bits()), "{a:e} % {b:e}");
    }
}

#[test]
fn a_text_that_does_not_fit_changes_nothing() {
    let mut text = Text::<2>::new("größe");
    assert_eq!(text.push_text(&Text::<1>::new("!")), Err(Fault::TooLong));
    assert_eq!(text.set_str("12345678"), Err(Fault::TooLong));
    assert_eq!(
        text.assign(&Text::<3>::new("12345678")),
        Err(Fault::TooLong)
    );
    assert_eq!(&*text, "größe");
    assert_eq!(
        Text::<99>::default().set_str(&"x".repeat(256)),
        Err(Fault::TooLong)
    );
    assert_eq!(Text::<0>::default().set_str(""), Err(Fault::TooLong));
}

#[test]
fn what_is_left_of_a_longer_text_does_not_count() {
    let mut text = Text::<4>::new("a longer text");
    text.set_str("a lo").unwrap();
    assert_eq!(text, Text::<2>::new("a lo"));
    assert_ne!(text, Text::<2>::new("a lo\0"));
}
