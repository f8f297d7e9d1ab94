//! The control nodes that the firmware supplies.
//!
//! Such a node is made once, from its literal ports. Ports that name entries change from tick to
//! tick, so the trait has a method that gets them before each tick of the node. Another gets the
//! outputs after it.

use std::collections::BTreeMap;
use std::fmt::Write;

use ticktree_codegen::ControlCode;

use super::calls::{CallWriter, typed_literal};
use super::methods::PortMethod;
use super::names::{Identifiers, code, doc};
use super::signatures::{NodeUse, Parameter, ParameterType, PortValue, Signatures};
use crate::Result;
use crate::blackboard::Program;

/// One kind of control node.
pub(super) struct ControlKind<'a> {
    /// Its position in [`Signatures::nodes`].
    pub position: usize,
    /// Its associated type.
    pub ty: String,
    /// The parameters of the function that makes it.
    pub settings: Vec<Parameter<'a>>,
    pub before: Option<PortMethod<'a>>,
    pub after: Option<PortMethod<'a>>,
}

/// One use of a control node.
pub(super) struct ControlInstance {
    /// Its kind's position in [`Signatures::nodes`].
    pub position: usize,
    pub link_name: String,
    pub ty: String,
    pub initial: String,
    pub code: ControlCode,
}

/// The sets from which the generated items take their names.
pub(super) struct ItemNames {
    pub methods: Identifiers,
    pub types: Identifiers,
    pub groups: Identifiers,
}

impl<'a> ControlKind<'a> {
    pub fn all(
        signatures: &Signatures<'a>,
        program: &'a Program,
        tree: &str,
        names: &mut ItemNames,
    ) -> Vec<Self> {
        let mut uses = BTreeMap::<_, Vec<_>>::new();
        for &(node, position) in signatures.uses.iter().filter(|it| it.0.kind.is_none()) {
            uses.entry(position).or_default().push(node);
        }
        let kind = |(position, uses): (usize, Vec<NodeUse<'a>>)| {
            let signature = &signatures.nodes[position];
            let name = signature.first.name;
            let mut method = |when: &str, what: &str, parameters: Vec<Parameter<'a>>| {
                (!parameters.is_empty()).then(|| {
                    let method = names.methods.snake(&format!("{when}_{}", signature.method));
                    PortMethod::new(method, parameters, || {
                        names.groups.camel(&format!("{tree} {name} {what}"))
                    })
                })
            };
            let outputs = signature.parameters.iter().filter(|it| it.output);
            Self {
                position,
                settings: settings(&uses, program),
                before: method("before", "ports", signature.parameters.clone()),
                after: method("after", "outputs", outputs.cloned().collect()),
                ty: names.types.camel(name),
            }
        };
        uses.into_iter().map(kind).collect()
    }

    /// Its items in the trait.
    pub fn trait_items(&self, signatures: &Signatures<'_>) -> String {
        let (signature, ty) = (&signatures.nodes[self.position], &self.ty);
        let name = code(signature.first.name);
        let (mut names, mut settings) = (Identifiers::default(), String::new());
        for setting in &self.settings {
            let ty = setting.kind.input_name().replace('&', "&'static ");
            let ty = if setting.optional {
                format!("::core::option::Option<{ty}>")
            } else {
                ty
            };
            let _ = write!(settings, "{}: {ty}, ", names.snake(setting.port));
        }
        let mut items = format!(
            "{}\ntype {ty}: ::ticktree::Control<Self>;\n{}\nfn {}({settings}) -> Self::{ty};\n",
            doc(&format!("The control node {name}.")),
            doc(&format!("Makes one use of {name} from its literal ports.")),
            signature.method
        );
        if let Some(before) = &self.before {
            let about = doc(&format!(
                "Reads and writes the ports of {name} before each of its ticks."
            ));
            let ports = before.declare(signatures);
            let _ = writeln!(
                items,
                "{about}\nfn {}(&mut self, node: &mut Self::{ty}{ports});",
                before.name
            );
        }
        if let Some(after) = &self.after {
            let about = doc(&format!(
                "Writes the outputs of {name} after each of its ticks. By default it does nothing."
            ));
            let (method, ports) = (&after.name, after.declare(signatures));
            let _ = writeln!(
                items,
                "{about}\nfn {method}(&mut self, node: &mut Self::{ty}, status: ::ticktree::Status{ports}) {{}}"
            );
        }
        items
    }

    /// The structs of its ports.
    pub fn groups(&self, signatures: &Signatures<'_>) -> String {
        let name = signatures.nodes[self.position].first.name;
        let methods = self.before.iter().chain(&self.after);
        methods
            .map(|it| it.define_group(signatures, name))
            .collect()
    }
}

/// By `ControlId`. `owner` is the path of the trait's items.
pub(super) fn instances(
    kinds: &[ControlKind<'_>],
    signatures: &Signatures<'_>,
    program: &Program,
    calls: &mut CallWriter<'_>,
    owner: &str,
) -> Result<Vec<ControlInstance>> {
    let uses = signatures.uses.iter().filter(|it| it.0.kind.is_none());
    let instance = |(id, &(node, position)): (usize, &(NodeUse<'_>, usize))| {
        let kind = &kinds[position - kinds[0].position];
        let mut arguments = String::new();
        for setting in &kind.settings {
            arguments += &match node.given(setting.port, program) {
                Some((port, PortValue::Literal(text))) => {
                    let value = typed_literal(&text, setting.kind, port)?;
                    if setting.optional {
                        format!("Some({value}), ")
                    } else {
                        value + ", "
                    }
                }
                _ => "None, ".into(),
            };
        }
        let mut call = |method: &Option<PortMethod<'_>>, first| match method {
            Some(method) => calls.call(node, method, first).map(|call| call + ";"),
            None => Ok(String::new()),
        };
        Ok(ControlInstance {
            position,
            link_name: link_name(node, program),
            ty: format!("{owner}::{}", kind.ty),
            initial: format!(
                "{owner}::{}({arguments})",
                signatures.nodes[position].method
            ),
            code: ControlCode {
                place: format!("self.control_{id}"),
                before: call(&kind.before, "context, control")?,
                after: call(&kind.after, "context, control, status")?,
            },
        })
    };
    uses.enumerate().map(instance).collect()
}

/// The name by which a table asks for a control node. The firmware makes one from its literal ports,
/// which must outlive the table, so it can only make those that its own tree has.
pub(super) fn link_name(node: NodeUse<'_>, program: &Program) -> String {
    let mut name = node.name.to_owned();
    for port in node.ports {
        if let Some(PortValue::Literal(text)) = PortValue::of(port, program) {
            let _ = write!(name, " {}={text:?}", port.name);
        }
    }
    name
}

/// The ports to which some use gives a literal.
fn settings<'a>(uses: &[NodeUse<'a>], program: &'a Program) -> Vec<Parameter<'a>> {
    let mut given = BTreeMap::<_, (_, Vec<_>)>::new();
    for port in uses.iter().flat_map(|node| node.ports) {
        if let Some(PortValue::Literal(text)) = PortValue::of(port, program) {
            given
                .entry(&*port.name)
                .or_insert((port, Vec::new()))
                .1
                .push(text);
        }
    }
    let setting = |(name, (port, literals)): (&'a str, (&'a crate::Port, Vec<String>))| Parameter {
        port: name,
        kind: match port.declared {
            Some(_) => ParameterType::of_port(port).unwrap_or(ParameterType::Text),
            None => ParameterType::of_literals(&literals),
        },
        output: false,
        optional: literals.len() < uses.len(),
    };
    given.into_iter().map(setting).collect()
}
