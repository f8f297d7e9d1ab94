//! The example in `docs/architecture.md` is what the code does.

use tickbench_wire::{Reply, Request, Step, frame};
use ticktree::{Answer, LeafId, Status};
use ticktree_xml::{Definition, Options};

const PAGE: &str = include_str!("../../../../docs/architecture.md");

#[test]
fn the_page_lists_the_ops_of_its_tree() {
    let xml = PAGE
        .split("```")
        .nth(1)
        .unwrap()
        .trim_start_matches("xml\n");
    let tree = Definition::parse(xml, &Options::default()).unwrap();
    assert_eq!(tree.graph().ops.len(), 17);
    for (index, op) in tree.graph().ops.iter().enumerate() {
        let op = format!("{op:?}");
        let row = format!("| {index} | `{}` |", op.split(' ').next().unwrap());
        assert!(PAGE.contains(&row), "{row}");
    }
}

#[test]
fn the_page_shows_the_frames_of_a_tick() {
    let called = |leaf, answer| Reply::<&str>::Called {
        leaf: LeafId(leaf),
        answer,
    };
    let (status, count) = (Status::Running, None);
    let replies = (
        called(0, Answer::Success),
        called(1, Answer::Running),
        Reply::<&str>::Stepped { status, count },
        Reply::<&str>::Done,
    );
    let (request, reply) = (&mut [0; 32], &mut [0; 32]);
    let payloads = [
        postcard::to_slice(&Request::Step(Step::Tick), request).unwrap(),
        postcard::to_slice(&replies, reply).unwrap(),
    ];
    let frames = payloads.map(|payload| {
        let buffer = &mut [0; 64];
        let bytes = frame::encode(1, payload, buffer).iter();
        bytes
            .map(|byte| format!("{byte:02x}"))
            .collect::<Vec<_>>()
            .join(" ")
    });
    assert!(frames.iter().all(|it| PAGE.contains(it)), "{frames:?}");
}
