//! A script as it was written.

use std::ops::Range;

use ticktree_core::script::EntryId;

use crate::blackboard::Constant;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    Negate,
    Not,
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    Join,
    BitAnd,
    BitOr,
    BitXor,
    And,
    Or,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ComparisonOp {
    Equal,
    Differs,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Assignment {
    /// `:=`
    Create,
    /// `=`
    Replace,
    /// `+=` and its kin.
    Update(Binary),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ExprKind {
    Literal(Constant),
    Entry(EntryId),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<[Expr; 2]>),
    /// `a < b <= c`: one more operand than comparisons.
    Chain(Vec<ComparisonOp>, Vec<Expr>),
    /// The test, and the two branches.
    Choose(Box<[Expr; 3]>),
    Assign(EntryId, Assignment, Box<Expr>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Expr {
    pub term: ExprKind,
    /// The bytes of the script that spell it.
    pub range: Range<usize>,
    /// 1 for an operand. The parser limits it, so that the later stages may recurse.
    pub height: usize,
    /// Whether it holds an assignment.
    pub writes: bool,
}

impl ExprKind {
    pub fn operands(&self) -> &[Expr] {
        match self {
            Self::Literal(_) | Self::Entry(_) => &[],
            Self::Unary(_, operand) | Self::Assign(_, _, operand) => std::slice::from_ref(operand),
            Self::Binary(_, operands) => &operands[..],
            Self::Choose(operands) => &operands[..],
            Self::Chain(_, operands) => operands,
        }
    }
}

impl Expr {
    pub fn new(term: ExprKind, range: Range<usize>) -> Self {
        let operands = term.operands().iter();
        Self {
            height: 1 + operands.clone().map(|e| e.height).max().unwrap_or(0),
            writes: matches!(term, ExprKind::Assign(..)) || operands.clone().any(|e| e.writes),
            term,
            range,
        }
    }

    /// Visits every part, in the order in which they finish running.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        for operand in self.term.operands() {
            operand.walk(visit);
        }
        visit(self);
    }

    /// The entry that this part itself names.
    pub fn entry(&self) -> Option<EntryId> {
        match self.term {
            ExprKind::Entry(entry) | ExprKind::Assign(entry, ..) => Some(entry),
            _ => None,
        }
    }
}
