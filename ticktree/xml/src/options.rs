//! What the user says about a tree, beside its files.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use ticktree_core::node_table::NodeKind;

use crate::blackboard::BlackboardOptions;

use crate::builtin;
use crate::diagnostic::{nearest, quoted};

/// How to load a tree.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// The ID of the tree to load. Without it, the file must say which, or hold only one.
    pub tree: Option<String>,
    /// Nodes that stand in for the user's own.
    pub substitutions: Vec<Substitution>,
    /// The folder of each ROS package that an `<include ros_pkg="…">` names.
    pub packages: BTreeMap<String, PathBuf>,
    /// What the tree is compiled for, and the entries and constants that it is given.
    pub outside: BlackboardOptions,
    /// The `wrap_around` of each `RoundRobin` that states none. Releases of Nav2 differ in it.
    pub wrap_around: Option<bool>,
    /// For traces that were recorded so: see [`ticktree_core::Builder::set_stateful_actions`].
    pub stateful_actions: bool,
}

impl Options {
    /// The defaults, with this tree picked.
    pub fn tree(id: impl Into<String>) -> Self {
        Self {
            tree: Some(id.into()),
            ..Self::default()
        }
    }
}

/// A node of ours that stands in for one of the user's.
///
/// It is parsed from `Theirs=Sequence` or, with settings, `Theirs=Repeat,num_cycles=3`. Holding
/// one proves that we have the second node and not the first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Substitution {
    theirs: String,
    pub(crate) kind: &'static NodeKind,
    pub(crate) settings: Vec<(String, String)>,
}

impl Substitution {
    /// The name in the file.
    pub fn theirs(&self) -> &str {
        &self.theirs
    }
}

impl FromStr for Substitution {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let pair = |text: &str| match text.split_once('=') {
            Some((name, value)) if !name.trim().is_empty() => {
                Ok((name.trim().to_owned(), value.trim().to_owned()))
            }
            _ => Err("write `Theirs=Sequence`, or `Theirs=Repeat,num_cycles=3`".to_owned()),
        };
        let mut pairs = text.split(',').map(pair);
        let (theirs, ours) = pairs.next().unwrap_or_else(|| pair(""))?;
        let settings: Vec<_> = pairs.collect::<Result<_, _>>()?;
        let is_taken = builtin::find(&theirs).is_some() && !builtin::is_our_addition(&theirs);
        if is_taken || theirs == "SubTree" {
            return Err(format!(
                "{} is built in; name your own node first",
                quoted(&theirs)
            ));
        }
        let Some(kind) = builtin::find_ours(&ours) else {
            let hint = nearest(&ours, builtin::names());
            let hint = hint.map(|name| format!("; did you mean `{name}`?"));
            return Err(format!(
                "we have no node {}{}",
                quoted(&ours),
                hint.unwrap_or_default()
            ));
        };
        if let Some((name, _)) = settings
            .iter()
            .find(|(name, _)| kind.settings.iter().all(|known| known.name != name))
        {
            return Err(format!("`{ours}` has no attribute {}", quoted(name)));
        }
        Ok(Self {
            theirs,
            kind,
            settings,
        })
    }
}

/// As it is parsed.
impl fmt::Display for Substitution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.theirs, self.kind.name)?;
        let mut settings = self.settings.iter();
        settings.try_for_each(|(name, value)| write!(f, ",{name}={value}"))
    }
}
