//! The builder's cache, options and errors.

use std::time::Duration;

use tickbench_agent::host::HostAgent;
use tickbench_image::{Image, ImageError, Recipe};
use tickbench_wire::{Batch, Choice, Conversation, Reply, Request, Step};

use crate::client::{build, recipe};

fn with_function(board: &str, items: &str, body: &str) -> Recipe {
    Recipe {
        tables: false,
        items: items.into(),
        subjects: vec![format!(
            "tickbench_agent::function(\"f\", || 1_usize, |n| {body})"
        )],
        ..recipe(board)
    }
}

fn error_of(recipe: &Recipe) -> ImageError {
    tickbench_image::build(recipe, &mut |_| {}).unwrap_err()
}

#[test]
fn a_second_build_runs_no_cargo() {
    let first = build(&recipe("virtual-pico"));
    let second = tickbench_image::build(&recipe("virtual-pico"), &mut |line| panic!("{line}"));
    assert_eq!(second.unwrap().build_id(), first.build_id());
}

#[test]
fn padding_moves_the_code_and_changes_the_id() {
    let [plain, padded] = [0, 12].map(|padding| {
        build(&Recipe {
            padding,
            ..recipe("virtual-pico")
        })
    });
    assert_eq!(
        padded.symbol("Reset").unwrap() - plain.symbol("Reset").unwrap(),
        12
    );
    assert_ne!(padded.build_id(), plain.build_id());
}

#[test]
fn too_large_an_image_gives_both_sizes() {
    let error = error_of(&with_function(
        "virtual-pico",
        "static BIG: [u8; 3 << 20] = [1; _];",
        "core::hint::black_box(&BIG)[*n]",
    ));
    let ImageError::TooLarge {
        memory: "flash",
        needed,
        available: 0x20_0000,
    } = error
    else {
        panic!("{error}")
    };
    assert!((3 << 20..(3 << 20) + 80_000).contains(&needed), "{needed}");
    assert_eq!(error.exit_code(), 2);
}

#[test]
fn a_compile_error_is_shown() {
    let error = error_of(&with_function("virtual-pico", "", "missing(n)"));
    assert!(
        error.to_string().contains("cannot find function `missing`"),
        "{error}"
    );
    assert_eq!(error.exit_code(), 101);
}

#[test]
fn a_file_that_is_no_image_is_refused() {
    let whole = std::fs::read(build(&recipe("virtual-pico")).path()).unwrap();
    let symbol = whole
        .windows(18)
        .rposition(|it| it == b"TICKBENCH_BUILD_ID")
        .unwrap();
    let mut without_agent = whole.clone();
    without_agent[symbol] = b'_';
    for (contents, cause) in [
        (&b""[..], "not a whole ELF"),
        (&whole[..whole.len() / 2], "not a whole ELF"),
        (&without_agent, "agent is not in this firmware"),
    ] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, contents).unwrap();
        let error = Image::open(file.path()).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_host_image_speaks_on_its_streams_and_reports_a_panic() {
    let image = build(&with_function("host", "", "assert!(*n == 0, \"planted\")"));
    let mut agent = HostAgent::start(image.path()).unwrap();
    let mut conversation = Conversation::new();
    let (choice, leaves, scripts) = (Choice::Listed(0), 0, 0);
    let mut batch = Batch::new();
    batch
        .push(&Request::Select {
            choice,
            leaves,
            scripts,
        })
        .step(Step::Tick);
    agent.send(&conversation.hello(1)).unwrap();
    agent
        .send(&conversation.frame(&batch.payloads().unwrap()[0]))
        .unwrap();
    let mut replies = Vec::new();
    while let Ok(bytes) = agent.receive(Duration::from_secs(60)) {
        assert!(!bytes.is_empty(), "the agent is silent");
        conversation.feed(&bytes, &mut replies).unwrap();
    }
    assert!(
        matches!(replies.last(), Some(Reply::Panicked { message, .. }) if message == "planted"),
        "{replies:?}"
    );
}
