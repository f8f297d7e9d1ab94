//! Statuses, script faults and leaf answers, in any letter case.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};
use ticktree::script::Fault;
use ticktree::{Answer, Status};

/// A status as a scenario spells it: a word in any letter case, or its letter in a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StatusWord(pub Status);

const STATUSES: [(&str, &str, Status); 5] = [
    ("success", "s", Status::Success),
    ("failure", "f", Status::Failure),
    ("running", "r", Status::Running),
    ("skipped", "k", Status::Skipped),
    ("idle", "i", Status::Idle),
];

fn status_named(text: &str) -> Option<Status> {
    let text = text.trim().to_ascii_lowercase();
    let mut statuses = STATUSES.into_iter();
    statuses.find_map(|(word, letter, status)| (text == word || text == letter).then_some(status))
}

/// A JSON Schema pattern has no flag for letter case.
fn any_case(statuses: &[(&str, &str, Status)]) -> Schema {
    let words: Vec<&str> = statuses.iter().map(|status| status.0).collect();
    let spellings: Vec<String> = (statuses.iter().flat_map(|status| [status.0, status.1]))
        .map(|word| {
            let both_cases = |letter: char| format!("[{letter}{}]", letter.to_ascii_uppercase());
            word.chars().map(both_cases).collect()
        })
        .collect();
    let pattern = format!("^({})$", spellings.join("|"));
    json_schema!({ "anyOf": [{ "enum": words }, { "type": "string", "pattern": pattern }] })
}

impl fmt::Display for StatusWord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named = STATUSES.iter().find(|status| status.2 == self.0);
        f.pad(named.map_or("", |status| status.0))
    }
}

impl<'de> Deserialize<'de> for StatusWord {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        const WORDS: &[&str] = &["success", "failure", "running", "skipped", "idle"];
        let text = String::deserialize(deserializer)?;
        (status_named(&text).map(Self)).ok_or_else(|| de::Error::unknown_variant(&text, WORDS))
    }
}

impl JsonSchema for StatusWord {
    fn schema_name() -> Cow<'static, str> {
        "Status".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        any_case(&STATUSES)
    }
}

/// A script's fault as a scenario spells it. `DivideByZero` and `divide_by_zero` do as well.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FaultWord(pub Fault);

const FAULTS: [Fault; 6] = [
    Fault::Unset,
    Fault::Overflow,
    Fault::DivideByZero,
    Fault::Fraction,
    Fault::NotANumber,
    Fault::TooLong,
];
const FAULT_WORDS: &[&str; FAULTS.len()] = &[
    "unset",
    "overflow",
    "divide-by-zero",
    "fraction",
    "not-a-number",
    "too-long",
];

impl fmt::Display for FaultWord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match FAULTS.iter().position(|&fault| fault == self.0) {
            Some(index) => f.pad(FAULT_WORDS[index]),
            None => self.0.fmt(f),
        }
    }
}

impl<'de> Deserialize<'de> for FaultWord {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let letters = |text: &str| text.replace(['-', '_', ' '], "").to_ascii_lowercase();
        let text = String::deserialize(deserializer)?;
        let mut words = FAULT_WORDS.iter();
        let index = words.position(|word| letters(word) == letters(&text));
        (index.map(|index| Self(FAULTS[index])))
            .ok_or_else(|| de::Error::unknown_variant(&text, FAULT_WORDS))
    }
}

impl JsonSchema for FaultWord {
    fn schema_name() -> Cow<'static, str> {
        "Fault".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "enum": FAULT_WORDS })
    }
}

/// What a stand-in leaf answers, call after call. The list is never empty, and wraps round.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answers(pub Vec<Answer>);

/// The most answers that a board keeps for one leaf.
const MAX_ANSWERS: usize = u16::MAX as usize;

struct AnswersVisitor;

impl<'de> Visitor<'de> for AnswersVisitor {
    type Value = Answers;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("\"success\", \"failure\", \"running\", true, false, or a list of them")
    }

    fn visit_bool<E: de::Error>(self, succeeds: bool) -> Result<Answers, E> {
        Ok(Answers(vec![succeeds.into()]))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Answers, E> {
        match status_named(text) {
            Some(Status::Success) => Ok(Answers(vec![Answer::Success])),
            Some(Status::Failure) => Ok(Answers(vec![Answer::Failure])),
            Some(Status::Running) => Ok(Answers(vec![Answer::Running])),
            _ => Err(E::unknown_variant(text, &["success", "failure", "running"])),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Answers, A::Error> {
        let mut all = Vec::new();
        while let Some(Answers(answers)) = list.next_element()? {
            all.extend(answers);
        }
        if all.is_empty() {
            return Err(de::Error::custom("a leaf needs at least one answer"));
        }
        if all.len() > MAX_ANSWERS {
            return Err(de::Error::custom(format_args!(
                "this list has {} answers, and the limit is {MAX_ANSWERS}; give the rest in a later step",
                all.len()
            )));
        }
        Ok(Answers(all))
    }
}

impl<'de> Deserialize<'de> for Answers {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnswersVisitor)
    }
}

impl JsonSchema for Answers {
    fn schema_name() -> Cow<'static, str> {
        "Answers".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let one = json_schema!({ "anyOf": [any_case(&STATUSES[..3]), { "type": "boolean" }] });
        json_schema!({ "anyOf": [one, { "type": "array", "items": one, "minItems": 1 }] })
    }
}
