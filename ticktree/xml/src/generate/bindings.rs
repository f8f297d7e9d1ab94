//! The code by which firmware loads tables onto the leaves of its own tree.
//!
//! It lists each leaf with its ports, and for each has a function that reads a table's arguments and
//! calls the trait. All of it is generic, so firmware that loads no table does not contain it.

use std::fmt::Write;

use ticktree_codegen::QUIET;
use ticktree_core::script::text;
use ticktree_core::table::interface::port_hash;
use ticktree_core::table::{ScriptSupport, Table};

use super::controls::{ControlInstance, ControlKind};
use super::methods::{LeafMethods, PortMethod};
use super::signatures::{ParameterType, Signatures};
use super::table::TableFile;
use crate::blackboard::rust::{RUNTIME, literal, value_variant};
use crate::blackboard::{BlackboardEntry, Program};

const TABLE: &str = "::ticktree::table";
const OPTION: &str = "::core::option::Option";

/// What firmware sets aside for tables other than its own.
#[derive(Clone, Copy, Debug)]
pub(super) struct TableRoom {
    /// They may need so many times the state, leaves and values of its own tree.
    pub times: usize,
    /// Whether their scripts may use reals, texts and 64 bits, even if its own do not.
    pub all_scripts: bool,
}

impl Default for TableRoom {
    fn default() -> Self {
        Self {
            times: 2,
            all_scripts: false,
        }
    }
}

/// However small its own tree, there is room for so many more cells, leaves, and values of each type.
const SPARE_CELLS: usize = 16;
const SPARE_LEAVES: usize = 16;
const SPARE_VALUES: usize = 1;

pub(super) struct BindingsPrinter<'a> {
    pub name: &'a str,
    pub program: &'a Program,
    pub signatures: &'a Signatures<'a>,
    pub methods: &'a LeafMethods<'a>,
    pub kinds: &'a [ControlKind<'a>],
    pub controls: &'a [ControlInstance],
    pub own: &'a TableFile,
    pub room: TableRoom,
}

/// Each entry of the main tree that has a type, with its slot if that is an own type.
pub(super) fn app_entries<'a>(
    program: &'a Program,
    signatures: &Signatures<'_>,
) -> Vec<(&'a BlackboardEntry, ParameterType, usize)> {
    let mut slots = vec![0; signatures.own_types.len()];
    let entries = program.entries().iter().zip(&signatures.entries);
    let entries = entries.filter_map(|(entry, &kind)| Some((entry, kind.filter(|_| entry.root)?)));
    let with_slot = |(entry, kind)| match kind {
        ParameterType::Own(own) => {
            slots[own] += 1;
            (entry, kind, slots[own] - 1)
        }
        _ => (entry, kind, 0),
    };
    entries.map(with_slot).collect()
}

impl BindingsPrinter<'_> {
    /// The struct `NameFirmware`, and `NameBindings` around a loaded tree. `extra` goes in the latter.
    pub fn print(&self, extra: &str, description: &str) -> String {
        let name = self.name;
        let own = Table::from_bytes(&self.own.bytes).expect("the assembler has checked it");
        let cells = self.room.times * own.cells() + SPARE_CELLS;
        let links = self.room.times * self.signatures.uses.len() + SPARE_LEAVES;
        let (bound, firmware) = (
            format!("'t, C: {name}Leaves + 't"),
            format!("{name}Firmware<C>"),
        );
        let (tree, bindings) = ("self.entries.0", format!("{name}Bindings<'t, C>"));
        let lend_update = super::firmware::lend_update(
            name,
            "self.entries.0.hand_over(&mut loaded.entries.0);\n",
        );
        let arguments = "&mut self, context: &mut C, now: ::ticktree::Instant";
        format!(
            "{}{}
/// The blackboard of a [`{name}Bindings`].
{QUIET}
pub struct {name}TableEntries<{bound}>({TABLE}::LoadedTree<'t, C, {firmware}, [u64; {cells}], [{TABLE}::Link<'t, C, {firmware}>; {links}]>);
/// A table that is bound to the leaves and entries of [`{name}`].
pub struct {name}Bindings<{bound}> {{
/// The blackboard.
pub entries: {name}TableEntries<'t, C>,
}}
/// The same for a table in flash.
{QUIET}
pub type {name}Table<C> = {name}Bindings<'static, C>;
{QUIET}
impl<{bound}> {bindings} {{
/// Checks a table that `tickbench table` wrote, and binds it. It runs in place, from these bytes.
pub fn load(table: &'t [u8]) -> ::core::result::Result<Self, {TABLE}::LoadError> {{
let tree = {TABLE}::LoadedTree::load(table, [0; {cells}], [{TABLE}::Link::EMPTY; {links}])?;
Ok(Self {{ entries: {name}TableEntries(tree) }})
}}
/// Loads a table, halts this tree, and puts the new one in its place. The main tree's entries keep
/// their values. If the table is refused, nothing changes.
pub fn update(&mut self, table: &'t [u8], context: &mut C, now: ::ticktree::Instant) -> ::core::result::Result<(), {TABLE}::LoadError> {{
Self::load(table).map(|new| {tree}.replace(new.entries.0, context, now))
}}
/// The tree itself.
pub fn bindings_mut(&mut self) -> &mut Self {{ self }}
{extra}}}
{QUIET}
impl<{bound}> ::ticktree::Tree<C> for {bindings} {{
#[inline(always)]
fn tick({arguments}) -> ::ticktree::Status {{ ::ticktree::Tree::tick(&mut {tree}, context, now) }}
fn halt({arguments}) {{ ::ticktree::Tree::halt(&mut {tree}, context, now) }}
fn reset({arguments}) {{ ::ticktree::Tree::reset(&mut {tree}, context, now) }}
fn blackboard(&mut self) -> {OPTION}<&mut dyn {RUNTIME}::Blackboard> {{ ::ticktree::Tree::blackboard(&mut {tree}) }}
{lend_update}}}
{QUIET}
impl<{bound}> ::ticktree::Inspect for {bindings} {{
fn status(&self) -> ::ticktree::Status {{ ::ticktree::Inspect::status(&{tree}) }}
fn wake_after(&self) -> {OPTION}<::ticktree::Millis> {{ ::ticktree::Inspect::wake_after(&{tree}) }}
fn node_count(&self) -> u16 {{ ::ticktree::Inspect::node_count(&{tree}) }}
fn is_running(&self, node: ::ticktree::NodeId) -> bool {{ ::ticktree::Inspect::is_running(&{tree}, node) }}
{description}}}
{}",
            self.control_enum(),
            self.firmware(own),
            super::forward_blackboard(&bound, &format!("{name}TableEntries<'t, C>"), ["self.0.entries()", "self.0.entries_mut()"]),
        ) + &super::forward_blackboard(&bound, &bindings, ["&self.entries", "&mut self.entries"])
    }

    fn firmware(&self, own: Table<'_>) -> String {
        let (name, entries) = (self.name, app_entries(self.program, self.signatures));
        let [
            mut fields,
            mut initials,
            mut types,
            mut copies,
            mut take_over,
        ] = [const { String::new() }; 5];
        for (index, ty) in self.signatures.own_types.iter().enumerate() {
            let reserved = entries
                .iter()
                .filter(|it| it.1 == ParameterType::Own(index))
                .count();
            let slots =
                reserved + self.room.times * (self.own.own_values[index] - reserved) + SPARE_VALUES;
            let (values, own, can_copy) = (format!("own_{index}"), &ty.name, ty.cloned);
            let _ = writeln!(fields, "{values}: [C::{own}; {slots}],");
            let _ = writeln!(
                initials,
                "{values}: ::core::array::from_fn(|_| ::core::default::Default::default()),"
            );
            let _ = writeln!(
                types,
                "{TABLE}::OwnType {{ name: {own:?}, slots: {slots}, reserved: {reserved}, can_copy: {can_copy} }},"
            );
            let _ = writeln!(
                take_over,
                "self.{values}[..{reserved}].swap_with_slice(&mut old.{values}[..{reserved}]);"
            );
            if can_copy {
                let _ = writeln!(
                    copies,
                    "{index} => if let Ok([to, from]) = self.{values}.get_disjoint_mut([to, from]) {{ ::core::clone::Clone::clone_from(to, from) }},"
                );
            }
        }
        let literals = self.own.own_literals.iter().map(|(own, text)| {
            format!("({own}, {text:?}) => self.own_{own}.get_mut(slot).map(|it| *it = ::core::convert::From::from({text:?})).is_some(),\n")
        });
        let entries = entries.iter().map(|&(entry, kind, slot)| {
            let start = match (&entry.start, entry.number.map(value_variant)) {
                (Some(start), Some((variant, wide))) => format!(
                    "Some({RUNTIME}::Value::{variant}({}))",
                    literal(start, Some(wide))
                ),
                (Some(start), None) => {
                    format!("Some({RUNTIME}::Value::Text({}))", literal(start, None))
                }
                (None, _) => "None".into(),
            };
            format!(
                "{TABLE}::AppEntry {{ name: {:?}, kind: {}, slot: {slot}, start: {start} }},\n",
                entry.name,
                self.kind(kind)
            )
        });
        let (literals, entries) = (String::from_iter(literals), String::from_iter(entries));
        let least = if self.room.all_scripts {
            ScriptSupport::All
        } else {
            ScriptSupport::WholeNumbers
        };
        let (scripts, constants) = (
            own.script_support().max(least),
            self.program.constants_digest(),
        );
        let (leaves, controls) = (self.leaves(), self.control_methods());
        let most_controls = self.room.times * self.controls.len();
        format!(
            "#[doc(hidden)]
{QUIET}
pub struct {name}Firmware<C: {name}Leaves> {{\n{fields}controls: [{OPTION}<{name}Control<C>>; {most_controls}],\n}}
{QUIET}
impl<C: {name}Leaves> ::core::default::Default for {name}Firmware<C> {{
fn default() -> Self {{ Self {{\n{initials}controls: [const {{ None }}; {most_controls}] }} }}
}}
{QUIET}
impl<C: {name}Leaves> {TABLE}::Firmware<C> for {name}Firmware<C> {{
const SCRIPTS: {TABLE}::ScriptSupport = {TABLE}::ScriptSupport::{scripts:?};
const ENTRIES: &'static [{TABLE}::AppEntry] = &[\n{entries}];
const OWN_TYPES: &'static [{TABLE}::OwnType] = &[\n{types}];
const CONSTANTS: u32 = {constants};
type Control = {name}Control<C>;
fn leaf<'a>(name: &str, _: {TABLE}::interface::NodeKind, _: bool) -> {OPTION}<&'a {TABLE}::Method<C, Self>> where C: 'a, Self: 'a {{
Some(match name {{\n{leaves}_ => return None }})
}}
fn copy(&mut self, own: u8, to: usize, from: usize) {{ match own {{\n{copies}_ => {{}} }} }}
fn fill(&mut self, own: u8, slot: usize, text: &str) -> bool {{ match (own, text) {{\n{literals}_ => false }} }}
fn take_over(&mut self, old: &mut Self) {{\n{take_over}}}
{controls}}}
"
        )
    }

    fn kind(&self, kind: ParameterType) -> String {
        match kind {
            ParameterType::Number(number) => {
                format!("{TABLE}::PortKind::Number({RUNTIME}::NumberType::{number:?})")
            }
            ParameterType::Text => format!(
                "{TABLE}::PortKind::Text({})",
                text::words_for(self.signatures.text_bytes)
            ),
            ParameterType::Own(own) => format!("{TABLE}::PortKind::Own({own})"),
        }
    }

    fn port_specs(&self, position: usize) -> String {
        let specs = self.signatures.nodes[position].parameters.iter().map(|it| {
            format!(
                "{TABLE}::PortSpec::new({:?}, {}, {}, {}), ",
                it.port,
                self.kind(it.kind),
                it.output,
                it.optional
            )
        });
        format!("const {{ &[{}] }}", String::from_iter(specs))
    }

    /// The arms that find a leaf by its name.
    fn leaves(&self) -> String {
        let (mut arms, owner) = (String::new(), format!("<C as {}Leaves>", self.name));
        for (position, (leaf, method)) in self
            .signatures
            .nodes
            .iter()
            .zip(&self.methods.calls)
            .enumerate()
        {
            let (kind, halt) = match &leaf.halt {
                Some(halt) => ("Action", format!("{owner}::{halt}")),
                None => ("Condition", "|_| {}".into()),
            };
            let call = self.call(position, method, "context", "::ticktree::Answer::Failure");
            let _ = writeln!(
                arms,
                "{:?} => const {{ &{TABLE}::Method::<C, Self> {{ call: |context, mut ports, firmware| {{ let firmware = firmware.get(); ::core::convert::Into::into({call}) }}, \
                 halt: {halt}, kind: {TABLE}::interface::NodeKind::{kind}, ports: {} }} }},",
                leaf.first.name,
                self.port_specs(position)
            );
        }
        arms
    }

    /// A block that reads a node's arguments from `ports`, and calls `method` with those that it
    /// takes. It returns `failed` if a value of an own type cannot be lent.
    fn call(&self, position: usize, method: &PortMethod<'_>, first: &str, failed: &str) -> String {
        let [mut reads, mut lenders, mut loans, mut after] = [const { String::new() }; 4];
        let (parameters, mut values) = (&self.signatures.nodes[position].parameters, Vec::new());
        for (index, parameter) in parameters.iter().enumerate() {
            let (port, hash) = (format!("port_{index}"), port_hash(parameter.port));
            let ty = self.signatures.field_type(parameter.kind, "C").name;
            let optional = |value: String| match parameter.optional {
                true => format!("if ports.has({hash}) {{ Some({value}) }} else {{ None }}"),
                false => value,
            };
            let (read, value) = match (parameter.kind, parameter.output) {
                (ParameterType::Own(_), false) => {
                    (format!("ports.own({hash})"), format!("value_{index}"))
                }
                (ParameterType::Own(_), true) => (
                    format!("ports.own({hash})"),
                    format!("{RUNTIME}::Output::watched(value_{index}, &mut written_{index})"),
                ),
                (_, true) => (
                    format!("ports.output::<{ty}>({hash})"),
                    format!("{port}.port()"),
                ),
                (ParameterType::Text, _) => (optional("ports.text()".into()), port.clone()),
                _ => (optional(format!("ports.input::<{ty}>()")), port.clone()),
            };
            let _ = write!(reads, "let mut {port} = {read}; ");
            if !method.parameters.iter().any(|it| it.port == parameter.port) {
                continue;
            }
            values.push(value);
            let ParameterType::Own(own) = parameter.kind else {
                after.extend(parameter.output.then(|| format!("ports.store({port}); ")));
                continue;
            };
            let _ = write!(
                reads,
                "if let Some(it) = &{port} {{ if it.slot != it.home {{ {TABLE}::Firmware::<C>::copy(firmware, {own}, it.slot, it.home); }} }} "
            );
            if !lenders.contains(&format!("lender_{own} ")) {
                let count = parameters
                    .iter()
                    .filter(|it| it.kind == parameter.kind)
                    .count();
                let _ = write!(
                    lenders,
                    "let mut lender_{own} = {TABLE}::Lender::<_, {count}>::new(&mut firmware.own_{own}); "
                );
            }
            let (verb, absent) = match (parameter.output, parameter.optional) {
                (true, true) => (
                    "write",
                    format!("spare_{index}.insert(::core::default::Default::default())"),
                ),
                (true, false) => ("write", format!("return {failed}")),
                (false, true) => ("read", "None".into()),
                (false, false) => ("read", format!("return {failed}")),
            };
            let lent = if parameter.optional && !parameter.output {
                "Some(value)"
            } else {
                "value"
            };
            let _ = write!(
                loans,
                "let (mut spare_{index}, mut written_{index}) = (None::<{ty}>, false); let value_{index} = match &{port} {{ \
                 Some(it) => match lender_{own}.{verb}(it.slot) {{ Some(value) => {lent}, None => return {failed} }}, None => {absent} }}; "
            );
            if parameter.output {
                let _ = write!(
                    after,
                    "if let (true, Some(it)) = (written_{index}, &{port}) {{ ports.wrote(it); \
                     if let Ok([copy, home]) = firmware.own_{own}.get_disjoint_mut([it.slot, it.home]) {{ ::core::mem::swap(copy, home); }} }} "
                );
            }
        }
        let (name, method, ports) = (self.name, &method.name, method.pass(&values));
        format!(
            "{{ {reads}{lenders}{loans}let answer = <C as {name}Leaves>::{method}({first}{ports}); {after}answer }}"
        )
    }

    fn control_methods(&self) -> String {
        let (name, mut made, mut ports) = (self.name, String::new(), String::new());
        for control in self.controls {
            let (position, initial) = (control.position, &control.initial);
            let _ = writeln!(
                made,
                "{:?} => ({name}Control::Kind{position}({initial}), {}),",
                control.link_name,
                self.port_specs(position)
            );
        }
        for kind in self.kinds {
            let call = |method: &Option<PortMethod<'_>>, first| {
                method
                    .as_ref()
                    .map_or("{}".into(), |it| self.call(kind.position, it, first, "()"))
            };
            let (before, after) = (
                call(&kind.before, "context, control"),
                call(&kind.after, "context, control, status"),
            );
            let _ = writeln!(
                ports,
                "({name}Control::Kind{0}(control), None) => {before},\n({name}Control::Kind{0}(control), Some(status)) => {after},",
                kind.position
            );
        }
        format!(
            "fn make_control(&mut self, control: ::ticktree::ControlId, name: &str) -> {OPTION}<&'static [{TABLE}::PortSpec]> {{
let (node, ports): ({name}Control<C>, &'static [{TABLE}::PortSpec]) = match name {{\n{made}_ => return None }};
*self.controls.get_mut(control.index())? = Some(node);
Some(ports)
}}
fn control(&mut self, control: ::ticktree::ControlId) -> {OPTION}<&mut Self::Control> {{ self.controls.get_mut(control.index())?.as_mut() }}
fn control_ports(&mut self, node: &mut Self::Control, status: {OPTION}<::ticktree::Status>, context: &mut C, mut ports: {TABLE}::Ports<'_>) {{
let firmware = self;
match (node, status) {{\n{ports}_ => {{}} }}
}}
"
        )
    }

    /// A table's control nodes must have one type.
    fn control_enum(&self) -> String {
        let name = self.name;
        let variants = self
            .kinds
            .iter()
            .map(|it| format!("Kind{}(<C as {name}Leaves>::{}),\n", it.position, it.ty));
        let each = |arm: &str| {
            let arms = self.kinds.iter().map(|kind| {
                let variant = format!("Self::Kind{}", kind.position);
                format!("{variant}(node) => {},\n", arm.replace("VARIANT", &variant))
            });
            format!(
                "match self {{\n{}Self::None(never, _) => match *never {{}} }}",
                String::from_iter(arms)
            )
        };
        let control = "::ticktree::Control::<C>";
        format!(
            "#[doc(hidden)]
{QUIET}
pub enum {name}Control<C: {name}Leaves> {{
{}None(::core::convert::Infallible, ::core::marker::PhantomData<fn(&mut C)>),
}}
{QUIET}
impl<C: {name}Leaves> ::core::clone::Clone for {name}Control<C> {{ fn clone(&self) -> Self {{ {} }} }}
{QUIET}
impl<C: {name}Leaves> ::ticktree::Control<C> for {name}Control<C> {{
fn tick(&mut self, context: &mut C, children: &mut dyn ::ticktree::Children<C>) -> ::ticktree::Status {{ {} }}
fn halt(&mut self) {{ {} }}
}}
",
            String::from_iter(variants),
            each("VARIANT(::core::clone::Clone::clone(node))"),
            each(&format!("{control}::tick(node, context, children)")),
            each(&format!("{control}::halt(node)")),
        )
    }
}
