//! The ports of the user's own nodes.

use std::hash::{Hash, Hasher};
use std::ops::RangeInclusive;

use ticktree_core::script::{EntryId, Type};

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
}

impl PortType {
    /// Reads a C++ or Rust type name. `None` for the names that stand for any type.
    pub fn parse(name: &str) -> Option<Self> {
        let name = name.trim();
        let number_words = ["signed", "unsigned", "short", "long", "int", "char"];
        let stored = match base_name(name) {
            "" | "Any" | "AnyTypeAllowed" | "any" | "void" => return None,
            "bool" => Type::Bool,
            "double" | "float" | "long double" | "f32" | "f64" => Type::Real,
            "string" | "basic_string" | "string_view" | "String" | "str" | "&str" => Type::Text,
            "size_t" | "usize" | "isize" | "uint" => Type::Int,
            base if base.split(' ').all(|word| number_words.contains(&word)) => Type::Int,
            base if integer_bits(base).is_some() => Type::Int,
            _ => Type::Opaque,
        };
        Some(Self {
            name: name.into(),
            stored,
        })
    }

    /// The whole numbers that both this type and an `i32` hold.
    pub(crate) fn range(&self) -> RangeInclusive<i32> {
        let base = self.base_name();
        let has = |word| base.split(' ').any(|it| it == word);
        let is_unsigned = base.starts_with('u') || has("unsigned") || base == "size_t";
        let bits = match integer_bits(base) {
            Some(bits) => bits,
            // Whether a plain `char` has a sign depends on the compiler.
            None if base == "char" => return i8::MIN.into()..=u8::MAX.into(),
            None if has("char") => 8,
            None if has("short") => 16,
            None => 32,
        };
        let most = i32::MAX >> (32 - u32::min(32, bits + u32::from(is_unsigned)));
        if is_unsigned { 0..=most } else { !most..=most }
    }

    /// Whether two ports can share an entry. Models spell one type with and without its namespace.
    pub(crate) fn agrees_with(&self, other: &Self) -> bool {
        self.stored == other.stored
            && (self.stored != Type::Opaque || self.base_name() == other.base_name())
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

/// The width of `uint8_t`, `int32`, `u16` and so on.
fn integer_bits(name: &str) -> Option<u32> {
    let bits = ["uint", "int", "u", "i"]
        .iter()
        .find_map(|prefix| name.trim_end_matches("_t").strip_prefix(prefix));
    bits?
        .parse()
        .ok()
        .filter(|bits| matches!(bits, 8 | 16 | 32 | 64))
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
