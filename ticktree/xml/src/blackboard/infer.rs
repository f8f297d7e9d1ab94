//! Gives each entry a sort.
//!
//! A sort comes from the first of these that has one: what is given from outside, a port's declared
//! type, a built-in node's need, a literal subtree port, the first write in tree order, and the way
//! the entry is used. An entry that none of them fixes is opaque.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ticktree_core::script::{EntryId, Type};

use crate::blackboard::draft::{Draft, DraftEntry, Job};
use crate::blackboard::syntax::{Assignment, Binary, Expr, Term, Unary};
use crate::blackboard::{Binding, Constant};
use crate::text::{Site, Text};

/// A kind of value, as BehaviorTree.CPP would see it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sort {
    Bool,
    /// A real that a comparison or `true` gives.
    Truth,
    Int,
    /// A real that arithmetic on whole numbers gives.
    Whole,
    Real,
    Text,
    Opaque,
}

impl Sort {
    /// Whether it prints with decimals, and may be given a fraction.
    pub fn is_real(self) -> bool {
        matches!(self, Self::Truth | Self::Whole | Self::Real)
    }

    /// The narrowest storage for it. `lower` widens that where a write needs more.
    pub fn stored(self) -> Type {
        match self {
            Self::Bool | Self::Truth => Type::Bool,
            Self::Int | Self::Whole => Type::Int,
            Self::Real => Type::Real,
            Self::Text => Type::Text,
            Self::Opaque => Type::Opaque,
        }
    }
}

impl From<Type> for Sort {
    fn from(stored: Type) -> Self {
        match stored {
            Type::Bool => Self::Bool,
            Type::Int => Self::Int,
            Type::Real => Self::Real,
            Type::Text => Self::Text,
            Type::Opaque => Self::Opaque,
        }
    }
}

/// An entry's sort, and the place that decided it.
#[derive(Clone, Debug)]
pub(crate) struct Inferred {
    pub sort: Sort,
    pub site: Option<Site>,
}

/// Where a clue takes its sort from.
#[derive(Clone, Copy)]
enum Source<'a> {
    Fixed(Sort),
    Expr(&'a Expr),
    Entry(EntryId),
    /// The other operand of `+`: a text, or at least a whole number.
    Addend(&'a Expr),
    /// The text of a `SetBlackboard`, which is a number only if the entry has to be one.
    Literal(&'a str),
}

/// The kinds of clue, strongest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    FirstWrite,
    UseOfUnwritten,
    LaterWrite,
    Use,
    Guess,
}

struct Clue<'a> {
    entry: EntryId,
    rank: Rank,
    source: Source<'a>,
    site: Option<Site>,
}

pub(crate) fn infer(draft: &Draft) -> Vec<Inferred> {
    let mut clues = Clues {
        list: Vec::new(),
        written: vec![false; draft.entries.len()],
        numeric: vec![false; draft.entries.len()],
        origin: None,
    };
    for (job, origin) in &draft.jobs {
        clues.origin = Some(origin);
        clues.job(job);
    }
    let known = draft.entries.iter().zip(&clues.numeric);
    let mut solver = Solver {
        known: known.map(|(entry, &number)| fixed(entry, number)).collect(),
        clues: &clues,
    };
    solver.solve();
    let opaque = Inferred {
        sort: Sort::Opaque,
        site: None,
    };
    let known = solver.known.into_iter();
    known.map(|it| it.unwrap_or(opaque.clone())).collect()
}

/// The sort that an entry has whatever the scripts write.
fn fixed(entry: &DraftEntry, numeric: bool) -> Option<Inferred> {
    let declared = entry.declared.as_ref();
    let declared = declared.map(|(declared, origin)| (declared.stored, origin.clone()));
    // A literal that a port cannot take is an error only once there is a leaf to take it.
    let suits = |stored| {
        (entry.literal.as_ref())
            .is_none_or(|it| it.is_empty() || Constant::parse(it, stored).is_some())
    };
    let declared = declared.filter(|&(stored, _)| stored != Type::Opaque && suits(stored));
    let (sort, site) = if let Some(given) = &entry.given {
        // A whole number given to a port of reals is a real.
        let widest = declared.map_or(given.stored, |(stored, _)| stored.max(given.stored));
        let stored = Some(widest).filter(|&widest| widest <= Type::Real);
        (stored.unwrap_or(given.stored).into(), None)
    } else if let Some((stored, origin)) = declared.or(entry.needed.clone()) {
        (stored.into(), Some((&Text::from(origin)).into()))
    } else {
        let literal = entry.literal.as_ref()?;
        let sort = match Constant::from_literal(literal).stored() {
            Type::Text => literal_sort(literal, numeric),
            number => number.into(),
        };
        (sort, entry.site.clone())
    };
    Some(Inferred { sort, site })
}

/// A literal stays a text, as in BehaviorTree.CPP, unless that would make a script throw there.
fn literal_sort(literal: &str, numeric: bool) -> Sort {
    match Constant::from_literal(literal).stored() {
        _ if !numeric => Sort::Text,
        Type::Text if Constant::parse(literal, Type::Bool).is_some() => Sort::Bool,
        stored => stored.into(),
    }
}

struct Clues<'a> {
    list: Vec<Clue<'a>>,
    written: Vec<bool>,
    /// The entries that are used as no text can be.
    numeric: Vec<bool>,
    /// The script that is being read.
    origin: Option<&'a Text>,
}

impl<'a> Clues<'a> {
    fn add(&mut self, entry: EntryId, rank: Rank, source: Source<'a>, at: Option<&Expr>) {
        self.list.push(Clue {
            entry,
            rank,
            source,
            site: self.origin.map(|text| Site {
                range: at.map(|expr| expr.range.clone()),
                ..text.into()
            }),
        });
    }

    fn write(&mut self, entry: EntryId, source: Source<'a>, at: Option<&Expr>) {
        let rank = match std::mem::replace(&mut self.written[entry.index()], true) {
            false => Rank::FirstWrite,
            true => Rank::LaterWrite,
        };
        self.add(entry, rank, source, at);
    }

    /// Notes how an operand is used, if it is an entry.
    fn operand(&mut self, operand: &Expr, rank: Rank, source: Source<'a>) {
        if let Some(entry) = operand.entry() {
            self.add(entry, rank, source, Some(operand));
        }
    }

    fn number(&mut self, operand: &Expr, least: Sort) {
        if let Some(entry) = operand.entry() {
            self.numeric[entry.index()] = true;
        }
        self.operand(operand, Rank::Use, Source::Fixed(least));
    }

    fn binding(&mut self, binding: &Binding, source: Source<'a>) {
        if let &Binding::Entry(entry) = binding {
            self.add(entry, Rank::Use, source, None);
        }
    }

    fn job(&mut self, job: &'a Job) {
        match job {
            Job::Code { statements, test } => {
                for statement in statements {
                    statement.walk(&mut |part| self.part(part));
                }
                if let (true, Some(last)) = (test, statements.last()) {
                    self.number(last, Sort::Bool);
                }
            }
            Job::Set { to, from } => {
                let source = match from {
                    Binding::Literal(text) => Source::Literal(text),
                    &Binding::Entry(entry) => Source::Entry(entry),
                };
                self.write(*to, source, None);
                self.binding(from, Source::Entry(*to));
            }
            Job::Switch { variable, cases } => {
                for case in cases {
                    match case {
                        Binding::Literal(text) => {
                            self.binding(variable, Source::Fixed(literal_sort(text, true)));
                        }
                        &Binding::Entry(entry) => self.binding(variable, Source::Entry(entry)),
                    }
                    if let &Binding::Entry(variable) = variable {
                        self.binding(case, Source::Entry(variable));
                    }
                }
                for side in cases.iter().chain([variable]) {
                    if let &Binding::Entry(entry) = side {
                        self.add(entry, Rank::Guess, Source::Fixed(Sort::Text), None);
                    }
                }
            }
            Job::Check { sides, stored } => {
                for side in sides {
                    self.binding(side, Source::Fixed((*stored).into()));
                }
            }
            &Job::PopQueue {
                item,
                value: Some(value),
                ..
            } => self.write(value, Source::Fixed(item.into()), None),
            _ => {}
        }
    }

    fn part(&mut self, part: &'a Expr) {
        match &part.term {
            Term::Literal(_) | Term::Entry(_) => {}
            Term::Unary(Unary::Not, operand) => self.number(operand, Sort::Bool),
            Term::Unary(_, operand) => self.number(operand, Sort::Int),
            Term::Binary(binary, operands) => {
                let [a, b] = &**operands;
                self.binary(*binary, a, b);
                self.binary(*binary, b, a);
            }
            Term::Chain(_, operands) => {
                for [a, b] in operands.array_windows() {
                    self.alike(a, b);
                }
            }
            Term::Choose(operands) => {
                let [test, then, otherwise] = &**operands;
                self.number(test, Sort::Bool);
                self.alike(then, otherwise);
            }
            Term::Assign(_, Assignment::Update(binary), value) => {
                self.binary(*binary, part, value);
                self.binary(*binary, value, part);
            }
            &Term::Assign(entry, _, ref value) => {
                self.numeric[entry.index()] |= is_plainly_number(value);
                self.write(entry, Source::Expr(value), Some(part));
                self.operand(value, Rank::Use, Source::Entry(entry));
            }
        }
    }

    fn alike(&mut self, a: &'a Expr, b: &'a Expr) {
        for (one, other) in [(a, b), (b, a)] {
            self.operand(one, Rank::Use, Source::Expr(other));
            self.operand(one, Rank::Guess, Source::Fixed(Sort::Int));
        }
    }

    fn binary(&mut self, binary: Binary, operand: &'a Expr, other: &'a Expr) {
        match binary {
            Binary::And | Binary::Or => self.number(operand, Sort::Bool),
            Binary::BitAnd | Binary::BitOr | Binary::BitXor => self.number(operand, Sort::Int),
            Binary::Join => self.operand(operand, Rank::Guess, Source::Fixed(Sort::Text)),
            Binary::Add if !is_plainly_number(other) => {
                self.operand(operand, Rank::Use, Source::Addend(other));
                self.operand(operand, Rank::Guess, Source::Fixed(Sort::Int));
            }
            _ => {
                self.number(operand, Sort::Int);
                self.operand(operand, Rank::Use, Source::Addend(other));
            }
        }
    }
}

fn is_plainly_number(expr: &Expr) -> bool {
    sort_of(expr, &|_| None).is_some_and(|sort| sort <= Sort::Real)
}

/// The sort of an expression, if the entries whose sorts are known so far decide it.
fn sort_of(expr: &Expr, known: &impl Fn(EntryId) -> Option<Sort>) -> Option<Sort> {
    let widest = |operands: &[Expr]| operands.iter().filter_map(|e| sort_of(e, known)).max();
    let computed = |sort: Option<Sort>| sort.unwrap_or(Sort::Whole).clamp(Sort::Whole, Sort::Real);
    Some(match &expr.term {
        Term::Literal(Constant::Bool(_)) => Sort::Truth,
        Term::Literal(constant) => constant.stored().into(),
        &Term::Entry(entry) | &Term::Assign(entry, ..) => known(entry)?,
        Term::Chain(..) | Term::Unary(Unary::Not, _) => Sort::Truth,
        Term::Unary(Unary::Complement, _) => Sort::Whole,
        Term::Unary(Unary::Negate, operand) => computed(sort_of(operand, known)),
        Term::Binary(binary, operands) => match binary {
            Binary::And | Binary::Or => Sort::Truth,
            Binary::BitAnd | Binary::BitOr | Binary::BitXor => Sort::Whole,
            Binary::Divide => Sort::Real,
            Binary::Join => Sort::Text,
            Binary::Add => widest(&operands[..])?.max(Sort::Whole),
            _ => computed(widest(&operands[..])),
        },
        Term::Choose(operands) => {
            let branches = [&operands[1], &operands[2]].map(|e| sort_of(e, known));
            match branches {
                [Some(Sort::Truth), Some(Sort::Int)] | [Some(Sort::Int), Some(Sort::Truth)] => {
                    Sort::Whole
                }
                [a, b] => a.max(b)?,
            }
        }
    })
}

struct Solver<'a> {
    clues: &'a Clues<'a>,
    known: Vec<Option<Inferred>>,
}

/// Of two uses, the one that asks for the wider sort wins. Of two writes, the earlier.
type Priority = (Reverse<Rank>, Option<Sort>, Reverse<usize>, Sort);

impl Solver<'_> {
    /// Follows the strongest clue that gives a sort, which may make other clues give one.
    fn solve(&mut self) {
        let mut waiting = vec![Vec::new(); self.known.len()];
        let mut ready = BinaryHeap::new();
        for (index, clue) in self.clues.list.iter().enumerate() {
            if self.sort(clue.entry).is_some() {
                continue;
            }
            let mut wait = |entry: EntryId| waiting[entry.index()].push(index);
            match clue.source {
                Source::Expr(expr) | Source::Addend(expr) => {
                    expr.walk(&mut |part| part.entry().into_iter().for_each(&mut wait));
                }
                Source::Entry(entry) => wait(entry),
                Source::Fixed(_) | Source::Literal(_) => {}
            }
            ready.extend(self.weigh(index));
        }
        while let Some((_, _, Reverse(index), sort)) = ready.pop() {
            let clue = &self.clues.list[index];
            if self.sort(clue.entry).is_none() {
                let site = clue.site.clone();
                self.known[clue.entry.index()] = Some(Inferred { sort, site });
                let woken = std::mem::take(&mut waiting[clue.entry.index()]);
                ready.extend(woken.into_iter().filter_map(|index| self.weigh(index)));
            }
        }
    }

    fn sort(&self, entry: EntryId) -> Option<Sort> {
        self.known[entry.index()].as_ref().map(|known| known.sort)
    }

    fn weigh(&self, index: usize) -> Option<Priority> {
        let clue = &self.clues.list[index];
        if self.sort(clue.entry).is_some() {
            return None;
        }
        let known = |entry| self.sort(entry);
        let sort = match clue.source {
            Source::Fixed(sort) => sort,
            Source::Expr(expr) => sort_of(expr, &known)?,
            Source::Addend(expr) => sort_of(expr, &known)?.max(Sort::Int),
            Source::Entry(entry) => known(entry)?,
            Source::Literal(text) => literal_sort(text, self.clues.numeric[clue.entry.index()]),
        };
        let rank = match clue.rank {
            Rank::FirstWrite | Rank::LaterWrite => {
                return Some((Reverse(clue.rank), None, Reverse(index), sort));
            }
            Rank::Use if !self.clues.written[clue.entry.index()] => Rank::UseOfUnwritten,
            rank => rank,
        };
        // A use says how wide a number is, not that it prints as a real.
        let sort = sort.stored().into();
        Some((Reverse(rank), Some(sort), Reverse(index), sort))
    }
}
