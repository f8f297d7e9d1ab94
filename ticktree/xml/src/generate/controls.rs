//! The control nodes that the firmware supplies.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::blackboard::{Port, Type};

use super::calls::typed_literal;
use super::names::{Identifiers, code, doc};
use super::signatures::{PortValue, plain_name, type_of_literals};
use crate::diagnostic::quoted;
use crate::{CustomControl, Definition, Diagnostic, Result};

/// One use of a control node.
#[derive(Clone)]
pub(super) struct ControlInstance {
    pub ty: String,
    pub initial: String,
}

#[derive(Default)]
pub(super) struct CustomControls {
    /// By `ControlId`.
    pub instances: Vec<ControlInstance>,
    /// For each kind that the firmware supplies, its type and its constructor, as items of the trait.
    pub trait_items: String,
    pub warnings: Vec<Diagnostic>,
}

/// The literal ports of one use, by name.
type LiteralPorts<'a> = BTreeMap<&'a str, (&'a Port, String)>;

impl CustomControls {
    /// `owner` is the path of the trait's items.
    pub fn new(
        definition: &Definition,
        owner: &str,
        methods: &mut Identifiers,
        types: &mut Identifiers,
    ) -> Result<Self> {
        let mut controls = Self::default();
        let mut instances = vec![None; definition.controls().len()];
        let mut kinds = BTreeMap::<_, Vec<_>>::new();
        for (id, control) in definition.controls().iter().enumerate() {
            let settings = controls.settings(definition, control);
            kinds.entry(&control.name).or_default().push((id, settings));
        }
        for (name, uses) in kinds {
            let (ty, method) = (types.camel(name), methods.snake(name));
            let parameters = parameters(&uses);
            controls.declare(name, &ty, &method, &parameters);
            for (id, settings) in &uses {
                let arguments = arguments(&parameters, settings)?;
                instances[*id] = Some(ControlInstance {
                    ty: format!("{owner}::{ty}"),
                    initial: format!("{owner}::{method}({arguments})"),
                });
            }
        }
        controls.instances = instances.into_iter().flatten().collect();
        Ok(controls)
    }

    fn settings<'a>(
        &mut self,
        definition: &Definition,
        control: &'a CustomControl,
    ) -> LiteralPorts<'a> {
        let mut settings = LiteralPorts::new();
        for port in &control.ports {
            match PortValue::of(port, definition.blackboard()) {
                Some(PortValue::Literal(text)) => drop(settings.insert(&port.name, (port, text))),
                Some(PortValue::Entry(_)) => {
                    let name = quoted(&port.name);
                    let message =
                        format!("a control node gets no entries, so {name} is not passed");
                    let warning = Diagnostic::warning(&port.span, message);
                    self.warnings
                        .push(warning.help("keep the value in the context, or give a literal"));
                }
                None => {}
            }
        }
        settings
    }

    fn declare(&mut self, name: &str, ty: &str, method: &str, parameters: &[ControlParameter<'_>]) {
        let mut names = Identifiers::default();
        let parameters = parameters.iter().map(|setting| {
            let ty = plain_name(setting.stored).replace('&', "&'static ");
            match setting.optional {
                true => format!(
                    "{}: ::core::option::Option<{ty}>, ",
                    names.snake(setting.port)
                ),
                false => format!("{}: {ty}, ", names.snake(setting.port)),
            }
        });
        let parameters: String = parameters.collect();
        let _ = writeln!(
            self.trait_items,
            "{}\ntype {ty}: ::ticktree::Control<Self>;\n{}\nfn {method}({parameters}) -> Self::{ty};",
            doc(&format!("The control node {}.", code(name))),
            doc(&format!("Makes one use of {} from its ports.", code(name))),
        );
    }
}

struct ControlParameter<'a> {
    port: &'a str,
    stored: Type,
    optional: bool,
}

fn parameters<'a>(uses: &[(usize, LiteralPorts<'a>)]) -> Vec<ControlParameter<'a>> {
    let mut given = BTreeMap::<_, Vec<_>>::new();
    for (&name, setting) in uses.iter().flat_map(|(_, settings)| settings) {
        given.entry(name).or_default().push(setting);
    }
    let setting = |(port, values): (&'a str, Vec<&(&Port, String)>)| ControlParameter {
        port,
        stored: match &values[0].0.declared {
            Some(declared) => declared.stored.min(Type::Text),
            None => type_of_literals(values.iter().map(|(_, text)| text)),
        },
        optional: values.len() < uses.len(),
    };
    given.into_iter().map(setting).collect()
}

fn arguments(parameters: &[ControlParameter<'_>], settings: &LiteralPorts<'_>) -> Result<String> {
    let argument = |parameter: &ControlParameter<'_>| {
        let Some((port, text)) = settings.get(parameter.port) else {
            return Ok("None, ".into());
        };
        let value = typed_literal(text, parameter.stored, port)?;
        Ok(match parameter.optional {
            true => format!("Some({value}), "),
            false => format!("{value}, "),
        })
    };
    parameters.iter().map(argument).collect()
}
