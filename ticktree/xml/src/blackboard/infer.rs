//! Type inference: finds the kind of value that each entry holds.
//!
//! A tree file rarely states types. An entry takes its kind from the first of these that has one:
//!
//! 1. What the application declares, as with `Build::start`.
//! 2. The type that a `TreeNodesModel` gives to a port on the entry.
//! 3. What a built-in node needs: `num_cycles="{n}"` makes `n` a whole number.
//! 4. The literal that a subtree's port starts with.
//! 5. Its first write, in the order of the tree: `speed := 2.5` makes a real.
//! 6. The way it is used: `!ready` suggests true or false, and `state == 'idle'` a text.
//!
//! An entry that none of them decides is *opaque*: only leaves use it, in a type of the user's.
//!
//! # How it works
//!
//! The first four are known at once. The last two may depend on other entries: in `b := a; a > 0.5`,
//! `b` must wait for `a`. So [`ClueFinder`] walks all the scripts and notes each write and use as a
//! [`TypeClue`] with a rank. [`TypeSolver`] keeps the clues that can be worked out in a priority queue.
//! It takes the strongest, settles that entry for good, and queues the clues that waited for it.
//!
//! Nothing is refused here. If another clue disagrees, `lower` meets the conflict, and its error shows
//! the clue that won.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use ticktree_core::script::{EntryId, NumberType, Type};

use crate::blackboard::syntax::{Assignment, Binary, Expr, ExprKind, Unary};
use crate::blackboard::untyped::{ScriptTask, UntypedEntry, UntypedProgram};
use crate::blackboard::{Binding, Constant};
use crate::text::{LazySpan, SpannedText};

/// A kind of value, as BehaviorTree.CPP would see it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ValueKind {
    Bool,
    /// A real that a comparison or `true` gives.
    Truth,
    Int,
    /// A whole number that needs 64 bits from the start.
    Long,
    /// A real that arithmetic on whole numbers gives.
    Whole,
    Real,
    Text,
    Opaque,
}

impl ValueKind {
    /// Whether it prints with decimals, and may be given a fraction.
    pub fn is_real(self) -> bool {
        matches!(self, Self::Truth | Self::Whole | Self::Real)
    }

    /// The narrowest storage for it. `lower` widens that where a write needs more.
    pub fn stored(self) -> Type {
        match self {
            Self::Bool | Self::Truth => Type::Bool,
            Self::Int | Self::Whole => Type::Int,
            Self::Long => Type::Long,
            Self::Real => Type::Real,
            Self::Text => Type::Text,
            Self::Opaque => Type::Opaque,
        }
    }
}

impl From<Type> for ValueKind {
    fn from(stored: Type) -> Self {
        match stored {
            Type::Bool => Self::Bool,
            Type::Int => Self::Int,
            Type::Long => Self::Long,
            Type::Real => Self::Real,
            Type::Text => Self::Text,
            Type::Opaque => Self::Opaque,
        }
    }
}

/// An entry's kind, and the place that decided it.
#[derive(Clone, Debug)]
pub(crate) struct InferredKind {
    pub kind: ValueKind,
    pub site: Option<LazySpan>,
}

/// Where a clue takes its kind from.
#[derive(Clone, Copy)]
enum ClueSource<'a> {
    Fixed(ValueKind),
    Expr(&'a Expr),
    Entry(EntryId),
    /// The other operand of `+`: a text, or at least a whole number.
    Addend(&'a Expr),
    /// The text of a `SetBlackboard`, which is a number only if the entry has to be one.
    Literal(&'a str),
}

/// The kinds of clue, strongest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ClueRank {
    FirstWrite,
    UseOfUnwritten,
    LaterWrite,
    Use,
    Guess,
}

struct TypeClue<'a> {
    entry: EntryId,
    rank: ClueRank,
    source: ClueSource<'a>,
    site: Option<LazySpan>,
}

pub(crate) fn infer(untyped: &UntypedProgram) -> Vec<InferredKind> {
    let mut clues = ClueFinder {
        list: Vec::new(),
        written: vec![false; untyped.entries.len()],
        numeric: vec![false; untyped.entries.len()],
        origin: None,
        constants: &untyped.constants,
    };
    for (task, origin) in &untyped.tasks {
        clues.origin = Some(origin);
        clues.task(task);
    }
    let known = untyped.entries.iter().zip(&clues.numeric);
    let mut solver = TypeSolver {
        known: known.map(|(entry, &number)| fixed(entry, number)).collect(),
        clues: &clues,
    };
    solver.solve();
    let opaque = InferredKind {
        kind: ValueKind::Opaque,
        site: None,
    };
    let known = solver.known.into_iter();
    known.map(|it| it.unwrap_or(opaque.clone())).collect()
}

/// The kind that an entry has whatever the scripts write.
fn fixed(entry: &UntypedEntry, numeric: bool) -> Option<InferredKind> {
    let declared = entry.declared.as_ref();
    // An input of text prints a number, so it does not make one a text.
    let declared =
        declared.filter(|(it, _)| it.stored != Type::Text || entry.declared_by_writer || !numeric);
    let number = entry.number.map(NumberType::stored);
    let declared =
        declared.map(|(declared, origin)| (number.unwrap_or(declared.stored), origin.clone()));
    // A literal that a port cannot take is an error only once there is a leaf to take it.
    let suits = |stored| {
        (entry.literal.as_ref())
            .is_none_or(|it| it.is_empty() || Constant::parse(it, stored).is_some())
    };
    let declared = declared.filter(|&(stored, _)| stored != Type::Opaque && suits(stored));
    let (kind, site) = if let Some(given) = &entry.given {
        // A whole number given to a port of reals is a real.
        let widest = declared.map_or(given.stored, |(stored, _)| stored.max(given.stored));
        let stored = Some(widest).filter(|&widest| widest <= Type::Real);
        (stored.unwrap_or(given.stored).into(), None)
    } else if let Some((stored, origin)) = declared.or(entry.needed.clone()) {
        (stored.into(), Some((&SpannedText::from(origin)).into()))
    } else {
        let literal = entry.literal.as_ref()?;
        let kind = match Constant::from_literal(literal).stored() {
            stored if stored == Type::Text || entry.literal_is_text => {
                literal_kind(literal, numeric)
            }
            number => number.into(),
        };
        (kind, entry.site.clone())
    };
    Some(InferredKind { kind, site })
}

/// A literal stays a text, as in BehaviorTree.CPP, unless that would make a script throw there.
fn literal_kind(literal: &str, numeric: bool) -> ValueKind {
    match numeric {
        true => Constant::type_spelt_by(literal).into(),
        false => ValueKind::Text,
    }
}

struct ClueFinder<'a> {
    list: Vec<TypeClue<'a>>,
    written: Vec<bool>,
    /// The entries that are used as no text can be.
    numeric: Vec<bool>,
    /// The script that is being read.
    origin: Option<&'a SpannedText>,
    constants: &'a BTreeMap<String, i32>,
}

impl<'a> ClueFinder<'a> {
    fn add(&mut self, entry: EntryId, rank: ClueRank, source: ClueSource<'a>, at: Option<&Expr>) {
        self.list.push(TypeClue {
            entry,
            rank,
            source,
            site: self.origin.map(|text| LazySpan {
                range: at.map(|expr| expr.range.clone()),
                ..text.into()
            }),
        });
    }

    fn write(&mut self, entry: EntryId, source: ClueSource<'a>, at: Option<&Expr>) {
        let rank = match std::mem::replace(&mut self.written[entry.index()], true) {
            false => ClueRank::FirstWrite,
            true => ClueRank::LaterWrite,
        };
        self.add(entry, rank, source, at);
    }

    /// Notes how an operand is used, if it is an entry.
    fn operand(&mut self, operand: &Expr, rank: ClueRank, source: ClueSource<'a>) {
        if let Some(entry) = operand.entry() {
            self.add(entry, rank, source, Some(operand));
        }
    }

    fn number(&mut self, operand: &Expr, least: ValueKind) {
        if let Some(entry) = operand.entry() {
            self.numeric[entry.index()] = true;
        }
        self.operand(operand, ClueRank::Use, ClueSource::Fixed(least));
    }

    fn binding(&mut self, binding: &Binding, source: ClueSource<'a>) {
        if let &Binding::Entry(entry) = binding {
            self.add(entry, ClueRank::Use, source, None);
        }
    }

    fn task(&mut self, task: &'a ScriptTask) {
        match task {
            ScriptTask::Code { statements, test } => {
                for statement in statements {
                    statement.walk(&mut |part| self.part(part));
                }
                if let (true, Some(last)) = (test, statements.last()) {
                    self.number(last, ValueKind::Bool);
                }
            }
            ScriptTask::Set { to, from } => {
                let source = match from {
                    Binding::Literal(text) => ClueSource::Literal(text),
                    &Binding::Entry(entry) => ClueSource::Entry(entry),
                };
                self.write(*to, source, None);
                self.binding(from, ClueSource::Entry(*to));
            }
            ScriptTask::Switch {
                variable, cases, ..
            } => {
                for case in cases {
                    match case {
                        Binding::Literal(name) if self.constants.contains_key(name) => {
                            self.binding(variable, ClueSource::Fixed(ValueKind::Int));
                        }
                        Binding::Literal(text) => {
                            self.binding(variable, ClueSource::Fixed(literal_kind(text, true)));
                        }
                        &Binding::Entry(entry) => self.binding(variable, ClueSource::Entry(entry)),
                    }
                    if let &Binding::Entry(variable) = variable {
                        self.binding(case, ClueSource::Entry(variable));
                    }
                }
                for side in cases.iter().chain([variable]) {
                    if let &Binding::Entry(entry) = side {
                        self.add(
                            entry,
                            ClueRank::Guess,
                            ClueSource::Fixed(ValueKind::Text),
                            None,
                        );
                    }
                }
            }
            ScriptTask::Check { sides, stored } => {
                for side in sides {
                    self.binding(side, ClueSource::Fixed((*stored).into()));
                }
            }
            &ScriptTask::PopQueue {
                item,
                value: Some(value),
                ..
            } => self.write(value, ClueSource::Fixed(item.into()), None),
            _ => {}
        }
    }

    fn part(&mut self, part: &'a Expr) {
        match &part.term {
            ExprKind::Literal(_) | ExprKind::Entry(_) => {}
            ExprKind::Unary(Unary::Not, operand) => self.number(operand, ValueKind::Bool),
            ExprKind::Unary(_, operand) => self.number(operand, ValueKind::Int),
            ExprKind::Binary(binary, operands) => {
                let [a, b] = &**operands;
                self.binary(*binary, a, b);
                self.binary(*binary, b, a);
            }
            ExprKind::Chain(_, operands) => {
                for [a, b] in operands.array_windows() {
                    self.alike(a, b);
                }
            }
            ExprKind::Choose(operands) => {
                let [test, then, otherwise] = &**operands;
                self.number(test, ValueKind::Bool);
                self.alike(then, otherwise);
            }
            ExprKind::Assign(_, Assignment::Update(binary), value) => {
                self.binary(*binary, part, value);
                self.binary(*binary, value, part);
            }
            &ExprKind::Assign(entry, _, ref value) => {
                self.numeric[entry.index()] |= is_plainly_number(value);
                self.write(entry, ClueSource::Expr(value), Some(part));
                self.operand(value, ClueRank::Use, ClueSource::Entry(entry));
            }
        }
    }

    fn alike(&mut self, a: &'a Expr, b: &'a Expr) {
        for (one, other) in [(a, b), (b, a)] {
            self.operand(one, ClueRank::Use, ClueSource::Expr(other));
            self.operand(one, ClueRank::Guess, ClueSource::Fixed(ValueKind::Int));
        }
    }

    fn binary(&mut self, binary: Binary, operand: &'a Expr, other: &'a Expr) {
        match binary {
            Binary::And | Binary::Or => self.number(operand, ValueKind::Bool),
            Binary::BitAnd | Binary::BitOr | Binary::BitXor => match other.term {
                ExprKind::Literal(Constant::Long(_)) => self.number(operand, ValueKind::Long),
                _ => self.number(operand, ValueKind::Int),
            },
            Binary::Join => {
                self.operand(operand, ClueRank::Guess, ClueSource::Fixed(ValueKind::Text))
            }
            Binary::Add if !is_plainly_number(other) => {
                self.operand(operand, ClueRank::Use, ClueSource::Addend(other));
                self.operand(operand, ClueRank::Guess, ClueSource::Fixed(ValueKind::Int));
            }
            _ => {
                self.number(operand, ValueKind::Int);
                self.operand(operand, ClueRank::Use, ClueSource::Addend(other));
            }
        }
    }
}

fn is_plainly_number(expr: &Expr) -> bool {
    kind_of(expr, &|_| None).is_some_and(|kind| kind <= ValueKind::Real)
}

/// The kind of an expression, if the entries whose kinds are known so far decide it.
fn kind_of(expr: &Expr, known: &impl Fn(EntryId) -> Option<ValueKind>) -> Option<ValueKind> {
    let widest = |operands: &[Expr]| operands.iter().filter_map(|e| kind_of(e, known)).max();
    let computed = |kind: Option<ValueKind>| {
        kind.unwrap_or(ValueKind::Whole)
            .clamp(ValueKind::Whole, ValueKind::Real)
    };
    Some(match &expr.term {
        ExprKind::Literal(Constant::Bool(_)) => ValueKind::Truth,
        ExprKind::Literal(constant) => constant.stored().into(),
        &ExprKind::Entry(entry) | &ExprKind::Assign(entry, ..) => known(entry)?,
        ExprKind::Chain(..) | ExprKind::Unary(Unary::Not, _) => ValueKind::Truth,
        ExprKind::Unary(Unary::Complement, _) => ValueKind::Whole,
        ExprKind::Unary(Unary::Negate, operand) => computed(kind_of(operand, known)),
        ExprKind::Binary(binary, operands) => match binary {
            Binary::And | Binary::Or => ValueKind::Truth,
            Binary::BitAnd | Binary::BitOr | Binary::BitXor => ValueKind::Whole,
            Binary::Divide => ValueKind::Real,
            Binary::Join => ValueKind::Text,
            Binary::Add => widest(&operands[..])?.max(ValueKind::Whole),
            _ => computed(widest(&operands[..])),
        },
        ExprKind::Choose(operands) => {
            let branches = [&operands[1], &operands[2]].map(|e| kind_of(e, known));
            match branches {
                [Some(ValueKind::Truth), Some(ValueKind::Int)]
                | [Some(ValueKind::Int), Some(ValueKind::Truth)] => ValueKind::Whole,
                [a, b] => a.max(b)?,
            }
        }
    })
}

struct TypeSolver<'a> {
    clues: &'a ClueFinder<'a>,
    known: Vec<Option<InferredKind>>,
}

/// Of two uses, the one that asks for the wider kind wins. Of two writes, the earlier.
type CluePriority = (
    Reverse<ClueRank>,
    Option<ValueKind>,
    Reverse<usize>,
    ValueKind,
);

impl TypeSolver<'_> {
    /// Follows the strongest clue that gives a kind, which may make other clues give one.
    fn solve(&mut self) {
        let mut waiting = vec![Vec::new(); self.known.len()];
        let mut ready = BinaryHeap::new();
        for (index, clue) in self.clues.list.iter().enumerate() {
            if self.kind(clue.entry).is_some() {
                continue;
            }
            let mut wait = |entry: EntryId| waiting[entry.index()].push(index);
            match clue.source {
                ClueSource::Expr(expr) | ClueSource::Addend(expr) => {
                    expr.walk(&mut |part| part.entry().into_iter().for_each(&mut wait));
                }
                ClueSource::Entry(entry) => wait(entry),
                ClueSource::Fixed(_) | ClueSource::Literal(_) => {}
            }
            ready.extend(self.weigh(index));
        }
        while let Some((_, _, Reverse(index), kind)) = ready.pop() {
            let clue = &self.clues.list[index];
            if self.kind(clue.entry).is_none() {
                let site = clue.site.clone();
                self.known[clue.entry.index()] = Some(InferredKind { kind, site });
                let woken = std::mem::take(&mut waiting[clue.entry.index()]);
                ready.extend(woken.into_iter().filter_map(|index| self.weigh(index)));
            }
        }
    }

    fn kind(&self, entry: EntryId) -> Option<ValueKind> {
        self.known[entry.index()].as_ref().map(|known| known.kind)
    }

    fn weigh(&self, index: usize) -> Option<CluePriority> {
        let clue = &self.clues.list[index];
        if self.kind(clue.entry).is_some() {
            return None;
        }
        let known = |entry| self.kind(entry);
        let kind = match clue.source {
            ClueSource::Fixed(kind) => kind,
            ClueSource::Expr(expr) => kind_of(expr, &known)?,
            ClueSource::Addend(expr) => kind_of(expr, &known)?.max(ValueKind::Int),
            ClueSource::Entry(entry) => known(entry)?,
            ClueSource::Literal(text) => literal_kind(text, self.clues.numeric[clue.entry.index()]),
        };
        let rank = match clue.rank {
            ClueRank::FirstWrite | ClueRank::LaterWrite => {
                return Some((Reverse(clue.rank), None, Reverse(index), kind));
            }
            ClueRank::Use if !self.clues.written[clue.entry.index()] => ClueRank::UseOfUnwritten,
            rank => rank,
        };
        // A use says how wide a number is, not that it prints as a real.
        let kind = kind.stored().into();
        Some((Reverse(rank), Some(kind), Reverse(index), kind))
    }
}
