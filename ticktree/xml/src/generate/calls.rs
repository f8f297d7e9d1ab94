//! The code that calls one use of a leaf with its ports.

use std::collections::HashSet;
use std::fmt::Write;

use crate::blackboard::rust::{EntriesType, RUNTIME, literal};
use crate::blackboard::{BlackboardEntry, Constant, Port, Type, WriteTracking};
use ticktree_codegen::LeafCode;

use super::ENTRIES;
use super::signatures::{
    LeafParameter, LeafSignatures, ParameterType, PortValue, given, plain_name,
};
use crate::diagnostic::{Diagnostic, quoted};
use crate::{BoundLeaf, Definition, Result};

/// A port's literal as a Rust value of a number's type, or as a `&str`.
pub(super) fn typed_literal(text: &str, stored: Type, port: &Port) -> Result<String> {
    const REMEDY: &str = "change the value, or the port's type";
    let value = Constant::parse(text, stored).ok_or_else(|| {
        let (name, ty) = (quoted(&port.name), plain_name(stored));
        let message = format!(
            "the port {name} takes `{ty}`, and {} is not one",
            quoted(text)
        );
        Diagnostic::error(&port.span, message).help(REMEDY)
    })?;
    if let (Constant::Int(number), Some(declared)) = (&value, &port.declared)
        && declared.stored == Type::Int
        && !declared.range().contains(number)
    {
        let (name, ty) = (quoted(&port.name), quoted(&declared.name));
        let (least, most) = declared.range().into_inner();
        let message =
            format!("the port {name} is a {ty}, and {number} is not from {least} to {most}");
        return Err(Diagnostic::error(&port.span, message).help(REMEDY));
    }
    Ok(literal(&value))
}

/// By `LeafId`. `owner` is the path of the trait's methods. Notes the types that must be `Clone`.
pub(super) fn leaves(
    definition: &Definition,
    signatures: &mut LeafSignatures<'_>,
    entries: &EntriesType<'_>,
    owner: &str,
) -> Result<Vec<LeafCode>> {
    let mut leaves = Vec::new();
    let mut cloned = Vec::new();
    for (leaf, &position) in definition.leaves().iter().zip(&signatures.of_leaf) {
        let signature = &signatures.leaves[position];
        let mut call = CallWriter {
            signatures,
            entries,
            before: String::new(),
            after: String::new(),
            lent: HashSet::new(),
            cloned: &mut cloned,
        };
        let arguments = call.arguments(definition, leaf, &signature.parameters)?;
        let (before, after, method) = (call.before, call.after, &signature.method);
        leaves.push(LeafCode {
            call: format!(
                "{{ {before}let answer = {owner}::{method}(context{arguments}); {after}answer }}"
            ),
            halt: (signature.halt.as_ref()).map(|halt| format!("{owner}::{halt}(context)")),
        });
    }
    cloned
        .into_iter()
        .for_each(|entry| signatures.needs_clone(entry));
    Ok(leaves)
}

struct CallWriter<'a> {
    signatures: &'a LeafSignatures<'a>,
    entries: &'a EntriesType<'a>,
    /// Statements before the call, and after it.
    before: String,
    after: String,
    /// The entries that the leaf borrows mutably. Any other port on one of them gets a clone.
    lent: HashSet<usize>,
    cloned: &'a mut Vec<usize>,
}

impl CallWriter<'_> {
    /// The arguments, each after a comma.
    fn arguments(
        &mut self,
        definition: &Definition,
        leaf: &BoundLeaf,
        parameters: &[LeafParameter<'_>],
    ) -> Result<String> {
        let mut arguments = vec![String::new(); parameters.len()];
        // Outputs first, so that each input knows whether its entry is lent out.
        for outputs in [true, false] {
            for (position, parameter) in parameters.iter().enumerate() {
                let given = given(leaf, parameter.port, definition.blackboard());
                let local = format!("port_{position}");
                arguments[position] = match given {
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
        Ok(arguments.iter().flat_map(|it| [", ", it]).collect())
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
        let ty = self.signatures.stored_type(kind, "C");
        Ok(match (given, kind) {
            (PortValue::Literal(text), ParameterType::Plain(stored)) => {
                typed_literal(&text, stored, port)?
            }
            (PortValue::Literal(text), ParameterType::Own(_)) => {
                self.bind(
                    local,
                    &ty,
                    &format!("::core::convert::From::from({text:?})"),
                );
                format!("&{local}")
            }
            (PortValue::Entry(entry), ParameterType::Plain(stored)) if stored != Type::Text => {
                let field = EntriesType::field(ENTRIES, entry.id);
                self.bind(local, &ty, &format!("::core::convert::From::from({field})"));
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
                    ParameterType::Plain(_) => format!("{place}.as_str()"),
                    ParameterType::Own(_) => format!("&{place}"),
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
                    (Some((port, PortValue::Literal(text))), ParameterType::Plain(stored)) => {
                        self.kept_literal(&text, stored, port)?
                    }
                    (Some((_, PortValue::Literal(text))), _) => {
                        format!("::core::convert::From::from({text:?})")
                    }
                    _ => "::core::default::Default::default()".into(),
                };
                self.bind(local, &self.signatures.stored_type(kind, "C"), &value);
                return Ok(format!("{RUNTIME}::Output::new(&mut {local})"));
            }
        };
        let field = EntriesType::field(ENTRIES, entry.id);
        let mut on_write = self.entries.note_write(ENTRIES, entry.id);
        let mut place = field.clone();
        if !self.lent.insert(entry.id.index()) {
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
    fn kept_literal(&self, text: &str, stored: Type, port: &Port) -> Result<String> {
        let value = typed_literal(text, stored, port)?;
        match (stored, self.signatures.text_bytes) {
            (Type::Text, room) if text.len() > room => {
                let message = format!("a text that a leaf may write holds {room} bytes");
                Err(Diagnostic::error(&port.span, message).help("declare the port as an input"))
            }
            (Type::Text, _) => Ok(format!("const {{ {RUNTIME}::Text::new({value}) }}")),
            _ => Ok(value),
        }
    }
}
