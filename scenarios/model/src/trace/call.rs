//! Leaf calls and statuses, and the letters that spell them.

use std::fmt;
use std::str::FromStr;

use ticktree::{Answer, Status};

use crate::CallEvent;

/// A call or a halt of a leaf, spelt `Drive:R` or `Drive:H`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LeafCall {
    /// The leaf's name.
    pub leaf: String,
    /// What happened to it.
    pub event: CallEvent,
}

/// `S`, `F`, `R`, `K` for skipped or `I` for idle.
pub fn status_letter(status: Status) -> char {
    match status {
        Status::Idle => 'I',
        Status::Success => 'S',
        Status::Failure => 'F',
        Status::Running => 'R',
        Status::Skipped => 'K',
    }
}

/// `S`, `F` or `R`.
pub fn answer_letter(answer: Answer) -> char {
    status_letter(answer.into())
}

pub(super) fn parse_answer(letter: char) -> Option<Answer> {
    [Answer::Success, Answer::Failure, Answer::Running]
        .into_iter()
        .find(|&answer| answer_letter(answer) == letter.to_ascii_uppercase())
}

/// Calls as a trace spells them: `Ready:S Drive:R`.
pub fn spell_calls(calls: &[LeafCall]) -> String {
    let words: Vec<String> = calls.iter().map(LeafCall::to_string).collect();
    words.join(" ")
}

/// A leaf's name may hold spaces, so a call ends only at a word that ends in a colon and a letter.
pub(super) fn parse_calls(text: &str) -> Result<Vec<LeafCall>, String> {
    let mut calls = Vec::new();
    let mut pending = String::new();
    for word in text.split_inclusive(char::is_whitespace) {
        pending.push_str(word);
        if word.trim_end().chars().rev().nth(1) == Some(':') {
            calls.push(std::mem::take(&mut pending).trim().parse()?);
        }
    }
    if !pending.trim().is_empty() {
        calls.push(pending.trim().parse()?);
    }
    Ok(calls)
}

impl LeafCall {
    /// A call or halt of the leaf with this name.
    pub fn new(leaf: &str, event: CallEvent) -> Self {
        let leaf = leaf.to_owned();
        Self { leaf, event }
    }
}

impl fmt::Display for LeafCall {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let letter = match self.event {
            CallEvent::Answered(answer) => answer_letter(answer),
            CallEvent::Halted => 'H',
        };
        write!(out, "{}:{letter}", self.leaf)
    }
}

impl FromStr for LeafCall {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parsed = text.rsplit_once(':').and_then(|(leaf, letter)| {
            let event = match letter.parse().ok()? {
                'H' | 'h' => CallEvent::Halted,
                letter => CallEvent::Answered(parse_answer(letter)?),
            };
            (!leaf.is_empty()).then(|| Self::new(leaf, event))
        });
        parsed.ok_or_else(|| {
            format!("`{text:.40}` is not a call: write the leaf, a colon and S, F, R or H")
        })
    }
}
