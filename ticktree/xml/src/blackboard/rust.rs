//! The back end for compiled trees: entries as the fields of a struct, and scripts as its methods.
//!
//! No name of the user's appears in this code, and their texts appear only as escaped literals.

use std::alloc::Layout;
use std::fmt::Write;

use ticktree_codegen::{QUIET, StructField};
use ticktree_core::ScriptId;
use ticktree_core::script::WriteTracking;
use ticktree_core::script::{EntryId, Incident, NumberType, Type, text};

use crate::blackboard::step::{
    BranchTest, ScriptStep, StepOperand, StorageType, TypedScript, walk,
};
use crate::blackboard::{BlackboardEntry, Constant, Program, symbols};

/// The path of the script runtime in generated code.
pub(crate) const RUNTIME: &str = "::ticktree::script";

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
    /// By `EntryId`. An opaque entry has no field until it is given a type.
    fields: Vec<Option<FieldType>>,
}

/// The Rust type of a field, and its room on a Cortex-M.
#[derive(Clone, Debug)]
pub(crate) struct FieldType {
    pub name: String,
    layout: Layout,
}

impl FieldType {
    fn new(name: impl Into<String>, size: usize, alignment: usize) -> Self {
        let layout = Layout::from_size_align(size, alignment);
        Self {
            name: name.into(),
            layout: layout.expect("alignments are powers of two"),
        }
    }

    pub fn number(number: NumberType) -> Self {
        Self::new(number.name(), number.bytes(), number.bytes())
    }

    pub fn text(bytes: usize) -> Self {
        let words = text::words_for(bytes);
        Self::new(format!("{RUNTIME}::Text<{words}>"), 4 * words, 4)
    }

    /// A type of the user's, which must be `Default`. Its size is not known.
    pub fn own(name: String) -> Self {
        Self::new(name, 0, 1)
    }

    fn of(stored: Type, number: Option<NumberType>, bytes: usize) -> Option<Self> {
        match (number, stored) {
            (Some(number), _) => Some(Self::number(number)),
            (None, Type::Text) => Some(Self::text(bytes)),
            (None, _) => None,
        }
    }

    fn of_temp(StorageType { stored, bytes }: StorageType) -> String {
        let field = Self::of(stored, NumberType::widest(stored), bytes);
        field.map_or(String::new(), |field| field.name)
    }
}

/// The layout of a `#[repr(C)]` struct with these fields.
pub(crate) fn c_struct(fields: impl IntoIterator<Item = Layout>) -> Layout {
    let add = |so_far: Layout, field| so_far.extend(field).expect("a tree's size is limited").0;
    let unpadded = fields.into_iter().fold(Layout::new::<()>(), add);
    unpadded.pad_to_align()
}

/// A constant as a Rust literal of the type that holds it. A text is a `&str`.
pub(crate) fn literal(constant: &Constant, number: Option<NumberType>) -> String {
    let suffix = number.map_or("", NumberType::name);
    match constant {
        Constant::Real(real) if !real.is_finite() => {
            format!("(f64::from_bits({}) as {suffix})", real.to_bits())
        }
        Constant::Bool(_) | Constant::Text(_) => constant.to_string(),
        _ => format!("{constant}{suffix}"),
    }
}

/// A number of one Rust type as another, which is known to hold it.
pub(crate) fn cast(value: &str, from: NumberType, to: NumberType) -> String {
    match (from, to) {
        _ if from == to => value.into(),
        (_, NumberType::Bool) => format!("({value} as u8 != 0)"),
        (NumberType::Bool, _) => format!("({value} as u8 as {})", to.name()),
        _ => format!("({value} as {})", to.name()),
    }
}

impl<'a> EntriesType<'a> {
    /// A struct in which opaque entries take no room.
    pub fn new(program: &'a Program, name: impl Into<String>) -> Self {
        let field = |it: &BlackboardEntry| {
            FieldType::of(it.stored, it.number, it.capacity).filter(|_| !it.constant)
        };
        Self {
            program,
            symbols: symbols::find(program),
            name: name.into(),
            bound: None,
            fields: program.entries.iter().map(field).collect(),
        }
    }

    /// Keeps an entry in the type in which leaves use it.
    pub(crate) fn keep_as(&mut self, entry: EntryId, field: FieldType) {
        self.fields[entry.index()] = Some(field);
    }

    /// The struct's size and alignment on a Cortex-M, without the user's own types.
    pub fn layout(&self) -> Layout {
        c_struct(self.members().into_iter().map(|(layout, _)| layout))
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

    fn fields(&self) -> impl Iterator<Item = (&BlackboardEntry, &FieldType)> {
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
    fn members(&self) -> Vec<(Layout, StructField)> {
        let mut members = Vec::new();
        let mut add = |name, ty: FieldType, initial| {
            let (header, layout, ty) = (String::new(), ty.layout, ty.name);
            members.push((
                layout,
                StructField {
                    header,
                    name,
                    ty,
                    initial,
                },
            ));
        };
        for (entry, ty) in self.fields() {
            let name = format!("e{}", entry.id.0);
            if self.symbols[entry.id.index()].is_some() {
                add(name, FieldType::number(NumberType::U8), "0".into());
                continue;
            }
            let start = entry.start.clone().or(Constant::default_of(entry.stored));
            let initial = match start {
                Some(Constant::Text(text)) => format!("const {{ <{}>::new({text:?}) }}", ty.name),
                Some(number) => literal(&number, entry.number),
                None => "::core::default::Default::default()".into(),
            };
            add(name, ty.clone(), initial);
        }
        for entry in &self.program.entries {
            let (number, initial) = match entry.mark {
                WriteTracking::None => continue,
                WriteTracking::Flag => (NumberType::Bool, entry.starts_set.to_string()),
                WriteTracking::Count => (NumberType::I32, i32::from(entry.starts_set).to_string()),
            };
            add(
                format!("m{}", entry.id.0),
                FieldType::number(number),
                initial,
            );
        }
        if self.can_fault() {
            let name = format!("::core::option::Option<{RUNTIME}::Incident>");
            let layout = Layout::new::<Option<Incident>>();
            add("incident".into(), FieldType { name, layout }, "None".into());
        }
        if self.bound.is_some() {
            let marker = "::core::marker::PhantomData";
            let ty = FieldType::own(format!("{marker}<fn(&mut C)>"));
            add("context".into(), ty, marker.into());
        }
        // Only the user's own types have no known size, and they may be large.
        members.sort_by_key(|(layout, _): &(Layout, _)| layout.size().wrapping_sub(1));
        members
    }

    /// The match arms of `get` and of `set`.
    fn access_arms(&self) -> (String, String) {
        let (mut get, mut set) = (String::new(), String::new());
        for (entry, _) in self.fields() {
            let (id, field) = (entry.id.0, Self::field("self", entry.id));
            let (value, write) = match entry.stored {
                _ if let Some(number) = entry.number => {
                    let (variant, wide) = value_variant(number);
                    let fitted = format!("{RUNTIME}::NumberType::{number:?}.fit(value)?");
                    let narrow = cast("value", wide, number);
                    (
                        format!("{variant}({})", cast(&field, number, wide)),
                        format!(
                            "if let {RUNTIME}::Value::{variant}(value) = {fitted} {{ {field} = {narrow}; }}"
                        ),
                    )
                }
                Type::Text => (
                    format!("Text({})", self.read_text(entry.id)),
                    self.write_text(entry.id, "value.to_text()?"),
                ),
                _ => continue,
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
        self.is_set_in("self", entry)
    }

    /// Whether an entry of the struct at `owner` has a value, as far as that is kept.
    pub(crate) fn is_set_in(&self, owner: &str, entry: EntryId) -> String {
        match self.entry(entry).mark {
            WriteTracking::None => "true".into(),
            WriteTracking::Flag => format!("{owner}.m{}", entry.0),
            WriteTracking::Count => format!("{owner}.m{} != 0", entry.0),
        }
    }

    fn script(&self, id: ScriptId, script: &TypedScript) -> String {
        let mut body = String::new();
        let used = script.temps.iter().enumerate().zip(script.used_temps());
        for ((temp, &storage), _) in used.filter(|&(_, used)| used) {
            let ty = FieldType::of_temp(storage);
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
            self.operand(&script.result)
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
                            Type::Text => format!("{}.cell()", self.operand(it)),
                            _ => self.operand(it),
                        })
                        .collect();
                    let (name, arguments) = (signature.name, arguments.join(", "));
                    let check = if signature.can_fault { "?" } else { "" };
                    self.assign(to, &format!("{RUNTIME}::ops::{name}({arguments}){check}"))
                }
                ScriptStep::Copy { to, from } => self.copy(to, from),
                ScriptStep::Edit { to, edit, from } => {
                    let signature = edit.signature();
                    let borrow = if signature.operands == [Type::Text] {
                        "&"
                    } else {
                        ""
                    };
                    let (to, from) = (self.operand(to), self.operand(from));
                    format!("{to}.{}({borrow}{from})?;", signature.name)
                }
                &(ScriptStep::Wrote(entry) | ScriptStep::StandInWrote(entry)) => {
                    self.note_write("self", entry)
                }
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
                        BranchTest::True(ref truth) => self.operand(truth),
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
            ScriptStep::Apply { to, .. } => {
                format!("{} = {field} == {position};", self.operand(to))
            }
            _ => format!("{field} = {position};"),
        })
    }

    fn copy(&self, to: &StepOperand, from: &StepOperand) -> String {
        let value = self.operand(from);
        match *to {
            StepOperand::Entry(entry) if self.fields[entry.index()].is_none() => String::new(),
            StepOperand::Entry(entry) if self.entry(entry).stored == Type::Opaque => {
                self.assign(to, &format!("::core::clone::Clone::clone(&{value})"))
            }
            _ => self.assign(to, &value),
        }
    }

    /// The statement that stores a value, which steps have made sure that the place can hold.
    fn assign(&self, to: &StepOperand, value: &str) -> String {
        let StepOperand::Entry(id) = *to else {
            return format!("{} = {value};", self.operand(to));
        };
        let value = match self.entry(id).number {
            Some(NumberType::F32) => format!("f32::from_bits({value} as u32)"),
            Some(number) => cast(value, widest(number.stored()), number),
            None => value.into(),
        };
        format!("{} = {value};", Self::field("self", id))
    }

    fn operand(&self, operand: &StepOperand) -> String {
        match *operand {
            StepOperand::Constant(Constant::Text(ref text)) => {
                let ty = FieldType::text(text.len()).name;
                format!("(const {{ <{ty}>::new({text:?}) }})")
            }
            StepOperand::Constant(ref number) => literal(number, Some(widest(number.stored()))),
            StepOperand::Entry(id) => {
                let field = Self::field("self", id);
                match self.entry(id).number {
                    Some(NumberType::F32) => format!("({field}.to_bits() as i32)"),
                    Some(number) => cast(&field, number, widest(number.stored())),
                    None => field,
                }
            }
            StepOperand::Writes(entry) => format!("self.m{}", entry.0),
            StepOperand::Temp(temp) => format!("t{temp}"),
        }
    }
}

/// The Rust type in which scripts compute with a number.
fn widest(stored: Type) -> NumberType {
    NumberType::widest(stored).expect("it is a number")
}

/// The variant of `Value` that carries a number of this type, and the type in it.
pub(crate) fn value_variant(number: NumberType) -> (String, NumberType) {
    match number {
        NumberType::F32 => ("Single".into(), number),
        _ => (format!("{:?}", number.stored()), widest(number.stored())),
    }
}
