//! The code that calls one use of a leaf, or of a control node, with its ports.

use std::collections::HashSet;
use std::fmt::Write;
use std::mem::take;

use crate::blackboard::rust::{EntriesType, RUNTIME, cast, literal};
use crate::blackboard::{
    BlackboardEntry, Constant, NumberType, Port, Program, Type, WriteTracking,
};

use super::ENTRIES;
use super::methods::PortMethod;
use super::signatures::{NodeUse, ParameterType, PortValue, Signatures};
use crate::Result;
use crate::diagnostic::{Diagnostic, quoted};

/// A port's literal as a value of the port's type.
pub(super) fn parse_literal(text: &str, kind: ParameterType, port: &Port) -> Result<Constant> {
    let ParameterType::Number(number) = kind else {
        return Ok(text.into());
    };
    let (name, ty) = (quoted(&port.name), number.name());
    let error = |message| {
        Diagnostic::error(&port.span, message).help("change the value, or the port's type")
    };
    let stored = match number.stored() {
        Type::Int => Type::Long,
        stored => stored,
    };
    let value = Constant::parse(text, stored);
    let value = value.ok_or_else(|| {
        error(format!(
            "the port {name} takes `{ty}`, and {} is not one",
            quoted(text)
        ))
    })?;
    value.fit(number).ok_or_else(|| {
        let (least, most) = number.range().into_inner();
        error(match number {
            NumberType::F32 => {
                format!("the port {name} takes `f32`, and {value} is too large for one")
            }
            _ => format!("the port {name} takes `{ty}`, and {value} is not from {least} to {most}"),
        })
    })
}

/// The same in Rust. A text is a `&str`.
pub(super) fn typed_literal(text: &str, kind: ParameterType, port: &Port) -> Result<String> {
    let number = match kind {
        ParameterType::Number(number) => Some(number),
        _ => None,
    };
    Ok(literal(&parse_literal(text, kind, port)?, number))
}

/// Writes the calls of the trait's methods.
pub(super) struct CallWriter<'a> {
    program: &'a Program,
    signatures: &'a Signatures<'a>,
    entries: &'a EntriesType<'a>,
    /// The path of the trait's methods.
    owner: &'a str,
    /// The entries, by index, that some call clones.
    pub cloned: Vec<usize>,
    /// Statements before the present call, and after it.
    before: String,
    after: String,
    /// The entries that it borrows mutably. Any other port on one of them gets a clone.
    lent: HashSet<usize>,
}

impl<'a> CallWriter<'a> {
    pub fn new(
        program: &'a Program,
        signatures: &'a Signatures<'a>,
        entries: &'a EntriesType<'a>,
        owner: &'a str,
    ) -> Self {
        Self {
            program,
            signatures,
            entries,
            owner,
            cloned: Vec::new(),
            before: String::new(),
            after: String::new(),
            lent: HashSet::new(),
        }
    }

    /// A block that calls `method` with the arguments `first`, and then the ports of `node`.
    pub fn call(
        &mut self,
        node: NodeUse<'_>,
        method: &PortMethod<'_>,
        first: &str,
    ) -> Result<String> {
        let mut values = vec![String::new(); method.parameters.len()];
        // Outputs first, so that each input knows whether its entry is lent out.
        for outputs in [true, false] {
            for (position, parameter) in method.parameters.iter().enumerate() {
                let local = format!("port_{position}");
                values[position] = match node.given(parameter.port, self.program) {
                    _ if parameter.output != outputs => continue,
                    given if outputs => self.output(&local, parameter.kind, given)?,
                    None => "None".into(),
                    Some((port, argument)) => {
                        let value = self.input(&local, parameter.kind, port, argument)?;
                        match parameter.optional {
                            true => format!("Some({value})"),
                            false => value,
                        }
                    }
                };
            }
        }
        self.lent.clear();
        let (before, after) = (take(&mut self.before), take(&mut self.after));
        let (owner, name, ports) = (self.owner, &method.name, method.pass(&values));
        Ok(format!(
            "{{ {before}let answer = {owner}::{name}({first}{ports}); {after}answer }}"
        ))
    }

    /// The type in which an entry's field keeps a number.
    fn number_of(&self, entry: &BlackboardEntry) -> Option<NumberType> {
        match self.signatures.entries[entry.id.index()] {
            Some(ParameterType::Number(number)) => Some(number),
            _ => None,
        }
    }

    fn bind(&mut self, local: &str, ty: &str, value: &str) {
        let _ = write!(self.before, "let mut {local}: {ty} = {value}; ");
    }

    fn clone_of(&mut self, local: &str, entry: &BlackboardEntry) {
        self.cloned.push(entry.id.index());
        let field = EntriesType::field(ENTRIES, entry.id);
        self.bind(
            local,
            "_",
            &format!("::core::clone::Clone::clone(&{field})"),
        );
    }

    fn input(
        &mut self,
        local: &str,
        kind: ParameterType,
        port: &Port,
        given: PortValue<'_>,
    ) -> Result<String> {
        let ty = self.signatures.field_type(kind, "C").name;
        Ok(match (given, kind) {
            (PortValue::Literal(text), ParameterType::Own(_)) => {
                self.bind(
                    local,
                    &ty,
                    &format!("::core::convert::From::from({text:?})"),
                );
                format!("&{local}")
            }
            (PortValue::Literal(text), _) => typed_literal(&text, kind, port)?,
            (PortValue::Entry(entry), ParameterType::Number(number)) => {
                let field = EntriesType::field(ENTRIES, entry.id);
                let held = self.number_of(entry).unwrap_or(number);
                self.bind(local, &ty, &cast(&field, held, number));
                local.into()
            }
            (PortValue::Entry(entry), _) => {
                let place = match self.lent.contains(&entry.id.index()) {
                    true => {
                        self.clone_of(local, entry);
                        local.into()
                    }
                    false => EntriesType::field(ENTRIES, entry.id),
                };
                match kind {
                    ParameterType::Own(_) => format!("&{place}"),
                    _ => format!("{place}.as_str()"),
                }
            }
        })
    }

    fn output(
        &mut self,
        local: &str,
        kind: ParameterType,
        given: Option<(&Port, PortValue<'_>)>,
    ) -> Result<String> {
        let entry = match given {
            Some((_, PortValue::Entry(entry))) => entry,
            // With no entry behind it, what the leaf writes is dropped.
            given => {
                let value = match (given, kind) {
                    (Some((_, PortValue::Literal(text))), ParameterType::Own(_)) => {
                        format!("::core::convert::From::from({text:?})")
                    }
                    (Some((port, PortValue::Literal(text))), _) => {
                        self.kept_literal(&text, kind, port)?
                    }
                    _ => "::core::default::Default::default()".into(),
                };
                self.bind(local, &self.signatures.field_type(kind, "C").name, &value);
                return Ok(format!("{RUNTIME}::Output::new(&mut {local})"));
            }
        };
        let field = EntriesType::field(ENTRIES, entry.id);
        let mut on_write = self.entries.note_write(ENTRIES, entry.id);
        let mut place = field.clone();
        if let (ParameterType::Number(number), Some(held)) = (kind, self.number_of(entry))
            && number != held
        {
            self.bind(local, number.name(), &cast(&field, held, number));
            on_write = format!("{field} = {}; {on_write}", cast(local, number, held));
            place = local.into();
        } else if !self.lent.insert(entry.id.index()) {
            self.clone_of(local, entry);
            on_write = format!("{field} = {local}; {on_write}");
            place = local.into();
        } else if entry.mark == WriteTracking::None {
            return Ok(format!("{RUNTIME}::Output::new(&mut {field})"));
        }
        let written = format!("{local}_written");
        self.bind(&written, "bool", "false");
        let _ = write!(self.after, "if {written} {{ {on_write} }} ");
        Ok(format!(
            "{RUNTIME}::Output::watched(&mut {place}, &mut {written})"
        ))
    }

    /// A literal in the type in which an entry would keep it.
    fn kept_literal(&self, text: &str, kind: ParameterType, port: &Port) -> Result<String> {
        let value = typed_literal(text, kind, port)?;
        match (kind, self.signatures.text_bytes) {
            (ParameterType::Text, room) if text.len() > room => {
                let message = format!("a text that a leaf may write holds {room} bytes");
                Err(Diagnostic::error(&port.span, message).help("declare the port as an input"))
            }
            (ParameterType::Text, _) => Ok(format!("const {{ {RUNTIME}::Text::new({value}) }}")),
            _ => Ok(value),
        }
    }
}
