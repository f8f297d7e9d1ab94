//! The ports of the user's own nodes.

use std::hash::{Hash, Hasher};

use ticktree_core::script::{EntryId, NumberType, Type};

use crate::Span;
use crate::text::SpannedText;

/// Which way a port's value goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Direction {
    /// The node reads it.
    Input,
    /// The node writes it.
    Output,
    /// The node reads and writes it.
    InOut,
    /// No model declares the port, so the node may do either.
    #[default]
    Undeclared,
}

/// What a port is connected to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Binding {
    /// A value that is written out.
    Literal(String),
    /// An entry.
    Entry(EntryId),
}

/// A port's type, as a `TreeNodesModel` declares it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PortType {
    /// The name in the model.
    pub name: String,
    /// What it is to a script.
    pub stored: Type,
    /// Its Rust type, if it is a number.
    pub number: Option<NumberType>,
}

impl PortType {
    /// Reads a C++ or Rust type name. `None` for the names that stand for any type.
    pub fn parse(name: &str) -> Option<Self> {
        let name = name.trim();
        let (base, number) = (base_name(name), number_type(base_name(name)));
        let stored = match base {
            "" | "Any" | "AnyTypeAllowed" | "any" | "void" => return None,
            "string" | "basic_string" | "string_view" | "String" | "str" | "&str" => Type::Text,
            _ => number.map_or(Type::Opaque, NumberType::stored),
        };
        Some(Self {
            name: name.into(),
            stored,
            number,
        })
    }

    /// Whether two ports can share an entry. Models spell one type with and without its namespace.
    pub(crate) fn agrees_with(&self, other: &Self) -> bool {
        match (self.stored, other.stored) {
            (Type::Opaque, Type::Opaque) => self.base_name() == other.base_name(),
            (ours, theirs) => ours == theirs || self.number.and(other.number).is_some(),
        }
    }

    /// Whether it is a queue that a loop consumes in place.
    pub(crate) fn is_shared_queue(&self) -> bool {
        self.name.contains("SharedQueue") || self.name.contains("deque")
    }

    /// The name without its namespace and template arguments.
    pub(crate) fn base_name(&self) -> &str {
        base_name(&self.name)
    }
}

fn base_name(name: &str) -> &str {
    let path = name.split('<').next().unwrap_or(name);
    // ROS names a message's template `Pose_`, and its instance `Pose`.
    let base = path.rsplit("::").next().unwrap_or(path);
    base.trim().trim_end_matches('_')
}

/// The number that a C++ or Rust type is. Models are written on desktops, where a `long` has 64
/// bits. A `char` and a `size_t` are as on a Cortex-M.
fn number_type(name: &str) -> Option<NumberType> {
    const WORDS: [&str; 6] = ["signed", "unsigned", "short", "long", "int", "char"];
    let has = |word| name.split(' ').any(|it| it == word);
    let rust = match name {
        "float" | "float32" => "f32".into(),
        "double" | "long double" | "float64" => "f64".into(),
        "char" => "u8".into(),
        "size_t" | "usize" | "uint" => "u32".into(),
        "isize" => "i32".into(),
        _ if name.split(' ').all(|word| WORDS.contains(&word)) => {
            let sizes = [("char", 8), ("short", 16), ("long", 64)];
            let size = sizes.into_iter().find(|&(word, _)| has(word));
            let sign = if has("unsigned") { 'u' } else { 'i' };
            format!("{sign}{}", size.map_or(32, |(_, bits)| bits))
        }
        _ => (name.trim_end_matches("_t").replace("uint", "u")).replace("int", "i"),
    };
    NumberType::ALL.into_iter().find(|it| it.name() == rust)
}

/// A port as a `TreeNodesModel` declares it.
pub(crate) struct DeclaredPort {
    pub name: SpannedText,
    pub direction: Direction,
    pub type_name: Option<SpannedText>,
    pub default: Option<SpannedText>,
}

/// One port of one node, after all remapping. Ports that differ only in their places are equal.
#[derive(Clone, Debug, Eq)]
pub struct Port {
    /// Its name.
    pub name: String,
    /// Which way its value goes.
    pub direction: Direction,
    /// Its type, if a model declares one.
    pub declared: Option<PortType>,
    /// What it is connected to.
    pub binding: Binding,
    /// Its default, if a model gives one.
    pub default: Option<String>,
    /// Where its value stands.
    pub span: Span,
}

impl Port {
    fn key(&self) -> (&str, Direction, &Option<PortType>, &Binding) {
        (&self.name, self.direction, &self.declared, &self.binding)
    }
}

impl PartialEq for Port {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Hash for Port {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}
