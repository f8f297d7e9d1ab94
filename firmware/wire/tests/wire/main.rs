//! The frame decoder and the host's checks, against a link that misbehaves.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tickbench_wire::frame::{self, Chunk, Decoder, MAX_REQUEST_PAYLOAD};
use tickbench_wire::*;

const NONCE: u64 = 77;

fn board_frame(number: u16, replies: &[Reply<&str>]) -> Vec<u8> {
    let payload: Vec<u8> = replies
        .iter()
        .flat_map(|reply| postcard::to_allocvec(reply).unwrap())
        .collect();
    frame::encode(number, &payload, &mut [0; 512]).to_vec()
}

fn hello(protocol: u16, nonce: u64) -> Vec<u8> {
    let hello = Hello {
        protocol,
        nonce,
        build_id: BuildId::default(),
        counter: None,
        clock_hz: None,
        stack_bytes: 0,
        memory_bytes: 0,
        tables: false,
    };
    board_frame(0, &[Reply::Hello(hello), Reply::Done])
}

/// A handshake, eight bins and the final count.
fn run() -> Vec<Vec<u8>> {
    let bins = (1..9).map(|number| {
        let (count, ticks) = (number.into(), 300);
        board_frame(number, &[Reply::Bin { count, ticks }])
    });
    let (received, sent) = (1, 9);
    let last = board_frame(9, &[Reply::Finished { received, sent }]);
    [hello(PROTOCOL, NONCE)]
        .into_iter()
        .chain(bins)
        .chain([last])
        .collect()
}

fn listen(stream: &[u8], piece: usize) -> Result<Vec<Reply<String>>, LinkError> {
    let mut conversation = Conversation::new();
    conversation.hello(NONCE);
    let mut replies = Vec::new();
    for bytes in stream.chunks(piece) {
        conversation.feed(bytes, &mut replies)?;
    }
    Ok(replies)
}

fn finishes(stream: &[u8]) -> bool {
    listen(stream, 64).is_ok_and(|replies| matches!(replies.last(), Some(Reply::Finished { .. })))
}

#[test]
fn the_handshake_has_these_bytes() {
    let bytes = [0, 1, 1, 1, 6, 77, 168, 26, 52, 182, 0];
    assert_eq!(Conversation::new().hello(NONCE), bytes);
}

#[test]
fn an_earlier_run_is_not_heard() {
    let mut stale = run();
    stale[0] = hello(PROTOCOL, NONCE + 1);
    assert_eq!(listen(&stale.concat(), 7), Ok(vec![]));
}

#[test]
fn another_protocol_is_named() {
    assert_eq!(listen(&hello(99, NONCE), 7), Err(LinkError::Protocol(99)));
}

#[test]
fn a_reset_is_named() {
    let stream = [hello(PROTOCOL, NONCE), board_frame(0, &[Reply::Booted])];
    assert_eq!(listen(&stream.concat(), 7), Err(LinkError::Reset));
}

#[test]
fn a_wrong_final_count_is_refused() {
    let (received, sent) = (1, 65_537);
    let last = board_frame(1, &[Reply::Finished { received, sent }]);
    let error = listen(&[hello(PROTOCOL, NONCE), last].concat(), 7);
    assert_eq!(
        error,
        Err(LinkError::Miscounted {
            board: sent,
            host: 1
        })
    );
}

#[test]
fn no_frame_can_be_dropped_repeated_or_changed() {
    let frames = run();
    assert!(finishes(&frames.concat()));
    for index in 0..frames.len() {
        let with = |change: &dyn Fn(&mut Vec<u8>)| {
            let mut frames = frames.clone();
            change(&mut frames[index]);
            frames.concat()
        };
        assert!(!finishes(&with(&|frame| frame.clear())));
        assert!(!finishes(&with(&|frame| frame.extend_from_within(..))));
        for bit in 8..(frames[index].len() - 1) * 8 {
            assert!(!finishes(&with(&|frame| frame[bit / 8] ^= 1 << (bit % 8))));
        }
    }
}

#[test]
fn damage_is_told_from_log_lines() {
    let mut conversation = Conversation::new();
    conversation.feed(b"boot ok\r\n\0", &mut vec![]).unwrap();
    assert!(!conversation.saw_damage());
    assert_eq!(conversation.noise(), "boot ok\r\n");
    let cut_short = &board_frame(1, &[Reply::Done])[..4];
    conversation.feed(cut_short, &mut vec![]).unwrap();
    assert!(conversation.saw_damage());
}

#[test]
fn a_request_that_fits_no_frame_is_refused() {
    let name = "x".repeat(MAX_REQUEST_PAYLOAD);
    assert!(
        Batch::new()
            .push(&Request::Get(Key::Named(&name)))
            .payloads()
            .is_err()
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn noise_and_splits_change_nothing(
        noise in vec(vec(any::<u8>(), 0..600), 10),
        piece in 1..300usize,
    ) {
        let noisy: Vec<u8> = noise.into_iter().zip(run()).flat_map(|(a, b)| [a, b]).flatten().collect();
        prop_assert_eq!(listen(&noisy, piece), listen(&run().concat(), usize::MAX));
    }

    #[test]
    fn any_payload_survives_any_bytes_before_it(
        junk in vec(prop_oneof![0..4u8, any::<u8>()], 0..1500),
        number: u16,
        payload in vec(any::<u8>(), 0..=MAX_REQUEST_PAYLOAD),
    ) {
        const LONGEST: usize = frame::encoded_len(MAX_REQUEST_PAYLOAD);
        let mut decoder = Decoder::<LONGEST>::new();
        let stream = [&junk, frame::encode(number, &payload, &mut [0; LONGEST])].concat();
        let last = stream.into_iter().filter_map(|byte| decoder.push(byte)).last();
        prop_assert_eq!(last, Some(Chunk::Frame(number)));
        prop_assert_eq!(decoder.payload(), payload);
    }

    #[test]
    fn a_segment_arrives_whole(before in 0..1100usize, bytes in vec(any::<u8>(), 0..3000)) {
        let mut batch = Batch::new();
        for _ in 0..before {
            batch.push(&Request::List);
        }
        let mut arrived = Vec::new();
        for payload in batch.segment(Segment::Table, &bytes).payloads().unwrap() {
            let mut rest = &payload[..];
            while let Ok((request, after)) = postcard::take_from_bytes(rest) {
                if let Request::Piece(piece) = request {
                    arrived.extend_from_slice(piece);
                }
                rest = after;
            }
        }
        prop_assert_eq!(arrived, bytes);
    }
}
