//! The back end for compiled trees: entries as the fields of a struct, and scripts as its methods.
//!
//! No name of the user's appears in this code, and their texts appear only as escaped literals.

use std::alloc::Layout;
use std::fmt::Write;

use ticktree_codegen::{QUIET, StructField};
use ticktree_core::ScriptId;
use ticktree_core::script::bytecode::WriteTracking;
use ticktree_core::script::{EntryId, Incident, Type, text};

use crate::blackboard::step::{
    BranchTest, ScriptStep, StepOperand, StorageType, TypedScript, walk,
};
use crate::blackboard::{BlackboardEntry, Constant, Program, symbols};

/// The path of the script runtime in generated code.
pub(crate) const RUNTIME: &str = "::ticktree::script";

/// The field that keeps the first fault.
const INCIDENT: &str = "incident";

/// A script of at most so many steps is always inlined into the tick.
const INLINED_STEPS: usize = 32;

/// The struct that holds a program's entries.
#[derive(Clone, Debug)]
pub struct EntriesType<'a> {
    program: &'a Program,
    /// By `EntryId`, the texts of each entry that is kept as a position among them.
    symbols: Vec<Option<Vec<&'a str>>>,
    /// Its name.
    pub(crate) name: String,
    /// The bound of its one generic parameter `C`, if the type of some field needs that.
    pub(crate) bound: Option<String>,
    /// By `EntryId`, the type and room of each field. An opaque entry has none until it is given one.
    fields: Vec<Option<(String, StorageType)>>,
}

/// The Rust type of a number, or of a text of so many bytes.
pub(crate) fn type_of(stored: Type, bytes: usize) -> Option<String> {
    Some(match stored {
        Type::Bool => "bool".into(),
        Type::Int => "i32".into(),
        Type::Real => "f64".into(),
        Type::Text => format!("{RUNTIME}::Text<{}>", text::words_for(bytes)),
        Type::Opaque => return None,
    })
}

fn plain_field(storage: StorageType) -> Option<(String, StorageType)> {
    Some((type_of(storage.stored, storage.bytes)?, storage))
}

/// The layout of a `#[repr(C)]` struct with these fields.
pub(crate) fn c_struct(fields: impl IntoIterator<Item = Layout>) -> Layout {
    let add = |so_far: Layout, field| so_far.extend(field).expect("a tree's size is limited").0;
    let unpadded = fields.into_iter().fold(Layout::new::<()>(), add);
    unpadded.pad_to_align()
}

/// A constant as a Rust literal. A text is a `&str`.
pub(crate) fn literal(constant: &Constant) -> String {
    match constant {
        Constant::Int(int) => format!("{int}i32"),
        Constant::Real(real) if !real.is_finite() => format!("f64::from_bits({})", real.to_bits()),
        Constant::Real(real) => format!("{real:?}f64"),
        Constant::Bool(_) | Constant::Text(_) => constant.to_string(),
    }
}

impl<'a> EntriesType<'a> {
    /// A struct in which opaque entries take no room.
    pub fn new(program: &'a Program, name: impl Into<String>) -> Self {
        let storages = program.entries.iter().map(BlackboardEntry::storage);
        Self {
            program,
            symbols: symbols::find(program),
            name: name.into(),
            bound: None,
            fields: storages.map(plain_field).collect(),
        }
    }

    /// Keeps an entry as a number, or as a text of so many bytes, because leaves use it as one.
    pub(crate) fn keep_as(&mut self, entry: EntryId, stored: Type, bytes: usize) {
        self.fields[entry.index()] = plain_field(StorageType { stored, bytes });
    }

    /// Keeps an opaque entry in a type of the user's, which must be `Default`.
    pub(crate) fn keep_as_own(&mut self, entry: EntryId, ty: String) {
        self.fields[entry.index()] = Some((ty, StorageType::of(Type::Opaque)));
    }

    /// The struct's size and alignment on a Cortex-M, without the user's own types.
    pub fn layout(&self) -> Layout {
        let fields = self
            .members()
            .into_iter()
            .map(|(storage, StructField { name, .. })| {
                let (size, alignment) = match storage.stored {
                    _ if name == INCIDENT => return Layout::new::<Option<Incident>>(),
                    Type::Opaque => (0, 1),
                    Type::Bool => (1, 1),
                    Type::Real => (8, 8),
                    Type::Int | Type::Text => (4 * storage.words(), 4),
                };
                Layout::from_size_align(size, alignment).expect("these are powers of two")
            });
        c_struct(fields)
    }

    /// The struct's type, with its generic argument.
    pub(crate) fn path(&self) -> String {
        let argument = if self.bound.is_some() { "<C>" } else { "" };
        format!("{}{argument}", self.name)
    }

    /// The generic parameter with its bound, or nothing.
    pub(crate) fn generics(&self) -> String {
        let bound = self.bound.as_ref();
        bound.map_or(String::new(), |bound| format!("C: {bound}"))
    }

    /// Whether the struct's `new` is a `const fn`.
    pub(crate) fn is_const(&self) -> bool {
        let mut fields = self.fields();
        fields.all(|(entry, ..)| entry.stored != Type::Opaque)
    }

    /// The place of an entry's value in the struct at `owner`.
    pub(crate) fn field(owner: &str, entry: EntryId) -> String {
        format!("{owner}.e{}", entry.0)
    }

    /// A text entry of `self`, as a `&str`.
    pub(crate) fn read_text(&self, entry: EntryId) -> String {
        let field = Self::field("self", entry);
        match &self.symbols[entry.index()] {
            Some(texts) => {
                format!("{texts:?}.get(usize::from({field})).map_or(\"\", |text| *text)")
            }
            None => format!("{field}.as_str()"),
        }
    }

    /// The statement that writes the `&str` in `text` to an entry of `self`, or returns a `Fault`.
    pub(crate) fn write_text(&self, entry: EntryId, text: &str) -> String {
        let field = Self::field("self", entry);
        match &self.symbols[entry.index()] {
            Some(texts) => format!(
                "let text = {text}; {field} = {texts:?}.iter().position(|known| *known == text)\
                 .ok_or({RUNTIME}::Fault::WrongType)? as u8;"
            ),
            None => format!("{field}.set_str({text})?;"),
        }
    }

    /// The statement that must follow a write to an entry of the struct at `owner`.
    pub(crate) fn note_write(&self, owner: &str, entry: EntryId) -> String {
        let mark = format!("{owner}.m{}", entry.0);
        match self.entry(entry).mark {
            WriteTracking::None => String::new(),
            WriteTracking::Flag => format!("{mark} = true;"),
            WriteTracking::Count => format!("{mark} = {RUNTIME}::ops::count_write({mark});"),
        }
    }

    /// For each script, the `Option<i32>` expression that runs it on the struct at `owner`.
    pub fn script_calls(&self, owner: &str) -> Vec<String> {
        let call = |id| format!("{{ let end = {owner}.script_{id}(); {owner}.settle(end, {id}) }}");
        (0..self.program.scripts.len()).map(call).collect()
    }

    /// The struct with its `new`, its scripts and its `Blackboard` impl. `header` comes before the
    /// word `struct`.
    pub fn print(&self, header: &str) -> String {
        let (name, path, generics) = (&self.name, self.path(), self.generics());
        let (mut declarations, mut initials) = (String::new(), String::new());
        for (_, field) in self.members() {
            let _ = writeln!(declarations, "{}: {},", field.name, field.ty);
            let _ = writeln!(initials, "{}: {},", field.name, field.initial);
        }
        let constness = if self.is_const() { "const" } else { "" };
        let scripts: String = (self.program.scripts.iter().zip(0..))
            .map(|(script, id)| self.script(ScriptId(id), script))
            .collect();
        let (record, take) = match self.can_fault() {
            true => (
                format!(
                    "{RUNTIME}::Incident::record(&mut self.incident, fault, ::ticktree::ScriptId(script));"
                ),
                "self.incident.take()",
            ),
            false => (String::new(), "None"),
        };
        let (get, set) = self.access_arms();
        format!(
            "{QUIET}
#[repr(C)]
{header} struct {name}<{generics}> {{\n{declarations}}}
{QUIET}
impl<{generics}> {path} {{
{constness} fn new() -> Self {{ Self {{\n{initials}}} }}
#[inline(always)]
fn settle(&mut self, end: ::core::result::Result<i32, {RUNTIME}::Fault>, script: u16) -> ::core::option::Option<i32> {{
match end {{ Ok(value) => Some(value), Err(fault) => {{ self.record(fault, script); None }} }}
}}
#[cold]
#[inline(never)]
fn record(&mut self, fault: {RUNTIME}::Fault, script: u16) {{ {record} }}
{scripts}}}
{QUIET}
impl<{generics}> {RUNTIME}::Blackboard for {path} {{
fn get(&self, entry: {RUNTIME}::EntryId) -> ::core::option::Option<{RUNTIME}::Value<'_>> {{
match entry.0 {{\n{get}_ => None }}
}}
fn set(&mut self, entry: {RUNTIME}::EntryId, value: {RUNTIME}::Value<'_>) -> ::core::result::Result<(), {RUNTIME}::Fault> {{
match entry.0 {{\n{set}_ => return Err({RUNTIME}::Fault::NoSuchEntry) }}
Ok(())
}}
fn take_fault(&mut self) -> ::core::option::Option<{RUNTIME}::Incident> {{ {take} }}
}}
"
        )
    }

    fn entry(&self, entry: EntryId) -> &BlackboardEntry {
        &self.program.entries[entry.index()]
    }

    fn fields(&self) -> impl Iterator<Item = (&BlackboardEntry, &(String, StorageType))> {
        let fields = self.program.entries.iter().zip(&self.fields);
        fields.filter_map(|(entry, field)| Some((entry, field.as_ref()?)))
    }

    fn can_fault(&self) -> bool {
        let mut can_fault = false;
        for script in &self.program.scripts {
            walk(&script.steps, &mut |step| can_fault |= step.can_fault());
        }
        can_fault
    }

    /// The fields, smallest first: a Cortex-M0 reaches only the first 32 bytes with one byte load.
    fn members(&self) -> Vec<(StorageType, StructField)> {
        let mut members = Vec::new();
        let mut add = |storage, name, ty: &str, initial| {
            let (header, ty) = (String::new(), ty.into());
            members.push((
                storage,
                StructField {
                    header,
                    name,
                    ty,
                    initial,
                },
            ));
        };
        let [byte, word, nothing] = [Type::Bool, Type::Int, Type::Opaque].map(StorageType::of);
        for (entry, (ty, storage)) in self.fields() {
            let name = format!("e{}", entry.id.0);
            if self.symbols[entry.id.index()].is_some() {
                add(byte, name, "u8", "0".into());
                continue;
            }
            let start = entry.start.clone().or(Constant::default_of(entry.stored));
            let initial = match start {
                Some(Constant::Text(text)) => format!("const {{ <{ty}>::new({text:?}) }}"),
                Some(number) => literal(&number),
                None => "::core::default::Default::default()".into(),
            };
            add(*storage, name, ty, initial);
        }
        for entry in &self.program.entries {
            let (name, set) = (format!("m{}", entry.id.0), entry.starts_set);
            match entry.mark {
                WriteTracking::None => {}
                WriteTracking::Flag => add(byte, name, "bool", set.to_string()),
                WriteTracking::Count => add(word, name, "i32", i32::from(set).to_string()),
            }
        }
        if self.can_fault() {
            let ty = format!("::core::option::Option<{RUNTIME}::Incident>");
            add(word, INCIDENT.into(), &ty, "None".into());
        }
        if self.bound.is_some() {
            let marker = "::core::marker::PhantomData";
            let ty = format!("{marker}<fn(&mut C)>");
            add(nothing, "context".into(), &ty, marker.into());
        }
        members.sort_by_key(|(storage, _): &(StorageType, _)| storage.stored);
        members
    }

    /// The match arms of `get` and of `set`.
    fn access_arms(&self) -> (String, String) {
        let (mut get, mut set) = (String::new(), String::new());
        for (entry, _) in self.fields() {
            let (id, field) = (entry.id.0, Self::field("self", entry.id));
            let number = |variant: &str, to: &str| {
                (
                    format!("{variant}({field})"),
                    format!("{field} = value.{to}()?;"),
                )
            };
            let (value, write) = match entry.stored {
                Type::Bool => number("Bool", "to_bool"),
                Type::Int => number("Int", "to_int"),
                Type::Real => number("Real", "to_real"),
                Type::Text => (
                    format!("Text({})", self.read_text(entry.id)),
                    self.write_text(entry.id, "value.to_text()?"),
                ),
                Type::Opaque => continue,
            };
            let (is_set, note) = (self.is_set(entry.id), self.note_write("self", entry.id));
            let _ = writeln!(get, "{id} if {is_set} => Some({RUNTIME}::Value::{value}),");
            let _ = writeln!(set, "{id} => {{ {write} {note} }}");
        }
        let opaque = self.program.entries.iter();
        for BlackboardEntry { id, .. } in
            opaque.filter(|it| it.stored == Type::Opaque && !it.constant)
        {
            let note = self.note_write("self", *id);
            let _ = writeln!(set, "{} => {{ value.to_written()?; {note} }}", id.0);
        }
        (get, set)
    }

    fn is_set(&self, entry: EntryId) -> String {
        match self.entry(entry).mark {
            WriteTracking::None => "true".into(),
            WriteTracking::Flag => format!("self.m{}", entry.0),
            WriteTracking::Count => format!("self.m{} != 0", entry.0),
        }
    }

    fn script(&self, id: ScriptId, script: &TypedScript) -> String {
        let mut body = String::new();
        let used = script.temps.iter().enumerate().zip(script.used_temps());
        for ((temp, &StorageType { stored, bytes }), _) in used.filter(|&(_, used)| used) {
            let ty = type_of(stored, bytes).unwrap_or_default();
            let _ = writeln!(
                body,
                "let mut t{temp}: {ty} = ::core::default::Default::default();"
            );
        }
        self.steps(&script.steps, &mut body);
        let mut steps = 0;
        walk(&script.steps, &mut |_| steps += 1);
        let inline = if steps <= INLINED_STEPS {
            "#[inline(always)]"
        } else {
            ""
        };
        format!(
            "{inline}
fn script_{}(&mut self) -> ::core::result::Result<i32, {RUNTIME}::Fault> {{\n{body}Ok({} as i32)\n}}\n",
            id.0,
            operand(&script.result)
        )
    }

    fn steps(&self, steps: &[ScriptStep], out: &mut String) {
        for step in steps {
            let line = match step {
                _ if let Some(line) = self.symbol_step(step) => line,
                ScriptStep::Apply { to, op, operands } => {
                    let signature = op.signature();
                    let typed = operands.iter().zip(signature.operands);
                    let arguments: Vec<_> = typed
                        .map(|(it, stored)| match stored {
                            Type::Text => format!("{}.cell()", operand(it)),
                            _ => operand(it),
                        })
                        .collect();
                    let (name, arguments) = (signature.name, arguments.join(", "));
                    let check = if signature.can_fault { "?" } else { "" };
                    format!(
                        "{} = {RUNTIME}::ops::{name}({arguments}){check};",
                        operand(to)
                    )
                }
                ScriptStep::Copy { to, from } => self.copy(to, from),
                ScriptStep::Edit { to, edit, from } => {
                    let signature = edit.signature();
                    let borrow = if signature.operands == [Type::Text] {
                        "&"
                    } else {
                        ""
                    };
                    let (to, from) = (operand(to), operand(from));
                    format!("{to}.{}({borrow}{from})?;", signature.name)
                }
                &ScriptStep::Wrote(entry) => self.note_write("self", entry),
                &ScriptStep::Unset(entry) => match self.entry(entry).mark {
                    WriteTracking::None => continue,
                    WriteTracking::Flag => format!("self.m{} = false;", entry.0),
                    WriteTracking::Count => format!("self.m{} = 0;", entry.0),
                },
                &ScriptStep::Require(entry) => {
                    let is_set = self.is_set(entry);
                    format!("if !({is_set}) {{ return Err({RUNTIME}::Fault::Unset); }}")
                }
                ScriptStep::If {
                    test,
                    then,
                    otherwise,
                } => {
                    let test = match *test {
                        BranchTest::True(ref truth) => operand(truth),
                        BranchTest::IsSet(entry) => self.is_set(entry),
                    };
                    let _ = writeln!(out, "if {test} {{");
                    self.steps(then, out);
                    out.push_str("} else {\n");
                    self.steps(otherwise, out);
                    "}".into()
                }
            };
            let _ = writeln!(out, "{line}");
        }
    }

    /// The step, if it is on an entry that is kept as a position among its texts.
    fn symbol_step(&self, step: &ScriptStep) -> Option<String> {
        let (entry, text) = symbols::use_as_symbol(step)?;
        let texts = self.symbols[entry.index()].as_ref()?;
        let position = texts.iter().position(|&known| known == text)?;
        let field = Self::field("self", entry);
        Some(match step {
            ScriptStep::Apply { to, .. } => format!("{} = {field} == {position};", operand(to)),
            _ => format!("{field} = {position};"),
        })
    }

    fn copy(&self, to: &StepOperand, from: &StepOperand) -> String {
        let (place, value) = (operand(to), operand(from));
        match *to {
            StepOperand::Entry(entry) if self.fields[entry.index()].is_none() => String::new(),
            StepOperand::Entry(entry) if self.entry(entry).stored == Type::Opaque => {
                format!("{place} = ::core::clone::Clone::clone(&{value});")
            }
            _ => format!("{place} = {value};"),
        }
    }
}

fn operand(operand: &StepOperand) -> String {
    match *operand {
        StepOperand::Constant(Constant::Text(ref text)) => {
            let ty = type_of(Type::Text, text.len()).unwrap_or_default();
            format!("(const {{ <{ty}>::new({text:?}) }})")
        }
        StepOperand::Constant(ref number) => literal(number),
        StepOperand::Entry(entry) => EntriesType::field("self", entry),
        StepOperand::Writes(entry) => format!("self.m{}", entry.0),
        StepOperand::Temp(temp) => format!("t{temp}"),
    }
}
