//! The only ways by which the user's names reach generated Rust: as identifiers, and as docs.

use std::collections::{HashMap, HashSet};

use deunicode::deunicode;
use heck::{ToSnakeCase, ToUpperCamelCase};

use crate::printable;

const KEYWORDS: &str = "Self abstract as async await become box break const continue crate do dyn \
    else enum extern false final fn for gen if impl in let loop macro match mod move mut override \
    priv pub ref return self static struct super trait true try type typeof unsafe unsized use \
    virtual where while yield";

/// Hands out identifiers that differ from each other and from keywords.
#[derive(Default)]
pub(super) struct Identifiers {
    taken: HashSet<String>,
    /// The last number that was added to each name.
    suffixes: HashMap<String, usize>,
}

impl Identifiers {
    /// A set in which these names are taken.
    pub fn without(taken: &[&str]) -> Self {
        Self {
            taken: taken.iter().map(|&name| name.into()).collect(),
            ..Self::default()
        }
    }

    /// A name for a function or an argument.
    pub fn snake(&mut self, name: &str) -> String {
        self.unique(deunicode(name).to_snake_case(), "x", "_")
    }

    /// A name for a type.
    pub fn camel(&mut self, name: &str) -> String {
        self.unique(deunicode(name).to_upper_camel_case(), "X", "")
    }

    /// `name` has only ASCII letters, digits and single underscores.
    fn unique(&mut self, mut name: String, first: &str, joint: &str) -> String {
        if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
            name.insert_str(0, first);
        }
        let mut candidate = name.clone();
        if KEYWORDS.split(' ').any(|keyword| keyword == name) {
            candidate.push('_');
        }
        let suffix = self.suffixes.entry(name.clone()).or_insert(1);
        while !self.taken.insert(candidate.clone()) {
            *suffix += 1;
            candidate = format!("{name}{joint}{suffix}");
        }
        candidate
    }
}

/// A doc attribute. `text` may hold the results of [`code`].
pub(super) fn doc(text: &str) -> String {
    format!("#[doc = {text:?}]")
}

/// The user's text as Markdown code, on one line, so that it can start no link and no doctest.
pub(super) fn code(text: &str) -> String {
    format!("` {} `", printable(text).replace('`', "'"))
}
