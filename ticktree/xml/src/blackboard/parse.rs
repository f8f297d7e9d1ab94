//! Reads a script: winnow cuts it into tokens, and precedence climbing groups them.

use std::ops::Range;

use winnow::ascii::{digit1, hex_digit1, multispace0};
use winnow::combinator::{alt, delimited, opt, preceded};
use winnow::error::EmptyError;
use winnow::stream::{LocatingSlice, Location};
use winnow::token::{one_of, take_till, take_while};
use winnow::{Parser, Result};

use crate::blackboard::Constant;
use crate::blackboard::syntax::{Assignment, Binary, ComparisonOp, Expr, ExprKind, Unary};
use crate::diagnostic::{Diagnostic, quoted};
use crate::text::{LazySpan, SpannedText};

/// The longest script.
pub const MAX_SCRIPT_BYTES: usize = 16 * 1024;

/// The most operators or brackets that may lie around one operand.
pub const MAX_NESTING: usize = 100;

/// Longer spellings come before those that they begin with.
const SYMBOLS: [&str; 29] = [
    ":=", "+=", "-=", "*=", "/=", "==", "!=", "<=", ">=", "&&", "||", "..", "=", "<", ">", "+",
    "-", "*", "/", "%", "&", "|", "^", "!", "~", "?", ":", "(", ")",
];

#[derive(Clone, Debug, PartialEq)]
enum Token<'a> {
    Literal(Constant),
    Name(&'a str),
    Symbol(&'static str),
    Semicolon,
    End,
}

type ScriptInput<'a> = LocatingSlice<&'a str>;

fn token<'a>(input: &mut ScriptInput<'a>) -> Result<Token<'a>, EmptyError> {
    let text = |quote| delimited(quote, take_till(0.., quote), quote);
    let text = alt((text('\''), text('"'))).map(|text: &str| Constant::Text(text.into()));
    alt((
        alt((number, text)).map(Token::Literal),
        word,
        ';'.value(Token::Semicolon),
        symbol,
    ))
    .parse_next(input)
}

fn number(input: &mut ScriptInput<'_>) -> Result<Constant, EmptyError> {
    let hex = preceded(alt(("0x", "0X")), hex_digit1)
        .verify_map(|digits| u64::from_str_radix(digits, 16).ok())
        .map(|whole| Constant::from_literal(&whole.to_string()));
    let exponent = (one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1);
    let decimal = (digit1, opt(('.', digit1)), opt(exponent)).take();
    let number = alt((hex, decimal.map(Constant::from_literal))).parse_next(input)?;
    match number {
        Constant::Text(_) => Err(EmptyError),
        _ if input.starts_with(is_name_part) => Err(EmptyError),
        _ => Ok(number),
    }
}

fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn word<'a>(input: &mut ScriptInput<'a>) -> Result<Token<'a>, EmptyError> {
    let first = one_of(|c: char| c.is_alphabetic() || c == '_');
    let word = (opt('@'), first, take_while(0.., is_name_part)).take();
    word.map(|word| match word {
        "true" | "false" => Token::Literal(Constant::Bool(word == "true")),
        name => Token::Name(name),
    })
    .parse_next(input)
}

fn symbol<'a>(input: &mut ScriptInput<'a>) -> Result<Token<'a>, EmptyError> {
    let symbol = SYMBOLS.into_iter().find(|symbol| input.starts_with(symbol));
    let mut symbol = symbol.ok_or(EmptyError)?;
    symbol.parse_next(input)?;
    Ok(Token::Symbol(symbol))
}

fn tokens(code: &SpannedText) -> Result<Vec<(Token<'_>, Range<usize>)>, Diagnostic> {
    let mut input = ScriptInput::new(code.as_str());
    let mut tokens = Vec::new();
    loop {
        let _: Result<_, EmptyError> = multispace0(&mut input);
        let start = input.current_token_start();
        let Some(first) = input.chars().next() else {
            tokens.push((Token::End, start..start));
            return Ok(tokens);
        };
        match token.with_span().parse_next(&mut input) {
            Ok(token) => tokens.push(token),
            Err(EmptyError) => return Err(not_a_token(code, start, first)),
        }
    }
}

fn not_a_token(code: &SpannedText, start: usize, first: char) -> Diagnostic {
    let (message, help): (String, _) = match first {
        '\'' | '"' => ("a text is not closed".into(), "end it with the same quote"),
        '0'..='9' => (
            "this is not a number".into(),
            "write numbers as `12`, `0x1F`, `2.5` or `1e2`",
        ),
        '{' | '}' => (
            "scripts take no braces".into(),
            "name the entry as it is: `speed > 2`",
        ),
        '.' => (
            "a script cannot have `.` here".into(),
            "scripts are BehaviorTree.CPP's, not Lua: write `count`, not `bb.count`, and `0.5`, not `.5`",
        ),
        _ => (
            format!("a script cannot have `{}` here", first.escape_debug()),
            "a script looks like `count += 1; state := 'idle'`",
        ),
    };
    Diagnostic::error(&code.span_of(start..start + first.len_utf8()), message).help(help)
}

/// How an operator between two operands groups.
#[derive(Clone, Copy)]
enum Infix {
    Assign(Assignment),
    Choose,
    Compare(ComparisonOp),
    Binary(Binary),
}

/// An operator, and how tightly it binds.
fn infix(token: &Token<'_>) -> Option<(u8, Infix)> {
    let Token::Symbol(symbol) = *token else {
        return None;
    };
    let update = |binary| Infix::Assign(Assignment::Update(binary));
    Some(match symbol {
        ":=" => (1, Infix::Assign(Assignment::Create)),
        "=" => (1, Infix::Assign(Assignment::Replace)),
        "+=" => (1, update(Binary::Add)),
        "-=" => (1, update(Binary::Subtract)),
        "*=" => (1, update(Binary::Multiply)),
        "/=" => (1, update(Binary::Divide)),
        "?" => (2, Infix::Choose),
        "||" => (3, Infix::Binary(Binary::Or)),
        "&&" => (4, Infix::Binary(Binary::And)),
        "==" => (5, Infix::Compare(ComparisonOp::Equal)),
        "!=" => (5, Infix::Compare(ComparisonOp::Differs)),
        "<" => (5, Infix::Compare(ComparisonOp::Less)),
        "<=" => (5, Infix::Compare(ComparisonOp::AtMost)),
        ">" => (5, Infix::Compare(ComparisonOp::Greater)),
        ">=" => (5, Infix::Compare(ComparisonOp::AtLeast)),
        "|" => (6, Infix::Binary(Binary::BitOr)),
        "^" => (6, Infix::Binary(Binary::BitXor)),
        "&" => (7, Infix::Binary(Binary::BitAnd)),
        "+" => (8, Infix::Binary(Binary::Add)),
        "-" => (8, Infix::Binary(Binary::Subtract)),
        ".." => (8, Infix::Binary(Binary::Join)),
        "*" => (9, Infix::Binary(Binary::Multiply)),
        "/" => (9, Infix::Binary(Binary::Divide)),
        "%" => (9, Infix::Binary(Binary::Remainder)),
        _ => return None,
    })
}

const PREFIX_POWER: u8 = 10;

/// Turns a name into an entry or a constant.
type Resolve<'r> = dyn FnMut(&str, LazySpan) -> Result<ExprKind, Diagnostic> + 'r;

/// The statements of a script: at least one.
pub(crate) fn parse(
    code: &SpannedText,
    resolve: &mut Resolve<'_>,
) -> Result<Vec<Expr>, Diagnostic> {
    if code.len() > MAX_SCRIPT_BYTES {
        let bytes = code.len();
        let message = format!("the script has {bytes} bytes, and the limit is {MAX_SCRIPT_BYTES}");
        let error = Diagnostic::error(&code.span_of(0..0), message);
        return Err(error.help("split it over several `Script` nodes"));
    }
    let mut grouper = ExpressionParser {
        tokens: tokens(code)?,
        next: 0,
        depth: 0,
        code,
        resolve,
    };
    let mut statements = Vec::new();
    loop {
        match grouper.peek() {
            Token::Semicolon => grouper.next += 1,
            Token::End if !statements.is_empty() => return Ok(statements),
            _ => statements.push(grouper.expression(0)?),
        }
    }
}

struct ExpressionParser<'a, 'r> {
    tokens: Vec<(Token<'a>, Range<usize>)>,
    next: usize,
    depth: usize,
    code: &'a SpannedText,
    resolve: &'r mut Resolve<'r>,
}

impl<'a> ExpressionParser<'a, '_> {
    fn peek(&self) -> &Token<'a> {
        &self.tokens[self.next].0
    }

    fn error(&self, range: &Range<usize>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(&self.code.span_of(range.clone()), message)
    }

    fn unexpected(&self, wanted: &str) -> Diagnostic {
        let (token, range) = &self.tokens[self.next];
        let message = match token {
            Token::End => format!("the script ends where {wanted} should be"),
            _ => format!("the script needs {wanted} here"),
        };
        self.error(range, message)
            .help("a script looks like `count += 1; ready ? speed > 2.5 : state == 'idle'`")
    }

    fn expect(&mut self, symbol: &'static str) -> Result<(), Diagnostic> {
        if *self.peek() != Token::Symbol(symbol) {
            return Err(self.unexpected(&format!("`{symbol}`")));
        }
        self.next += 1;
        Ok(())
    }

    fn too_deep(&self) -> Diagnostic {
        let message = format!("the script nests more than {MAX_NESTING} operators or brackets");
        self.error(&self.tokens[self.next].1, message)
            .help("keep a part of it in an entry of its own")
    }

    /// The term that ends with the last token taken.
    fn close(&self, term: ExprKind, start: usize) -> Result<Expr, Diagnostic> {
        let expr = Expr::new(term, start..self.tokens[self.next - 1].1.end);
        if expr.height > MAX_NESTING + 1 {
            return Err(self.too_deep());
        }
        Ok(expr)
    }

    /// An expression whose operators all bind at least as tightly as `least`.
    fn expression(&mut self, least: u8) -> Result<Expr, Diagnostic> {
        if self.depth > MAX_NESTING {
            return Err(self.too_deep());
        }
        self.depth += 1;
        let start = self.tokens[self.next].1.start;
        let mut left = self.operand()?;
        while let Some((power, infix)) = infix(self.peek()).filter(|&(power, _)| power >= least) {
            let term = self.apply(left, power, infix)?;
            left = self.close(term, start)?;
        }
        self.depth -= 1;
        Ok(left)
    }

    fn apply(&mut self, left: Expr, power: u8, operator: Infix) -> Result<ExprKind, Diagnostic> {
        self.next += 1;
        Ok(match operator {
            Infix::Binary(binary) => {
                ExprKind::Binary(binary, Box::new([left, self.expression(power + 1)?]))
            }
            Infix::Compare(first) => {
                let mut comparisons = vec![first];
                let mut operands = vec![left, self.expression(power + 1)?];
                while let Some((_, Infix::Compare(comparison))) = infix(self.peek()) {
                    // Each link nests the next in the generated code.
                    if comparisons.len() + self.depth > MAX_NESTING {
                        return Err(self.too_deep());
                    }
                    self.next += 1;
                    comparisons.push(comparison);
                    operands.push(self.expression(power + 1)?);
                }
                ExprKind::Chain(comparisons, operands)
            }
            Infix::Choose => {
                let then = self.expression(0)?;
                self.expect(":")?;
                ExprKind::Choose(Box::new([left, then, self.expression(power)?]))
            }
            Infix::Assign(how) => {
                let ExprKind::Entry(entry) = left.term else {
                    let error = self.error(&left.range, "only an entry can be assigned to");
                    return Err(error.help("to compare, write `==`"));
                };
                ExprKind::Assign(entry, how, Box::new(self.expression(power)?))
            }
        })
    }

    fn operand(&mut self) -> Result<Expr, Diagnostic> {
        let (token, range) = self.tokens[self.next].clone();
        let unary = match token {
            Token::Literal(constant) => {
                self.next += 1;
                return self.close(ExprKind::Literal(constant), range.start);
            }
            Token::Name(name) => return self.name(name, range),
            Token::Symbol("(") => {
                self.next += 1;
                let inner = self.expression(0)?;
                return self.expect(")").map(|()| inner);
            }
            Token::Symbol("-") => Unary::Negate,
            Token::Symbol("!") => Unary::Not,
            Token::Symbol("~") => Unary::Complement,
            _ => return Err(self.unexpected("a value")),
        };
        self.next += 1;
        let operand = self.expression(PREFIX_POWER)?;
        self.close(ExprKind::Unary(unary, Box::new(operand)), range.start)
    }

    /// Since `;` is optional, `f(x)` and `a and b` would pass as several statements, of which only
    /// the last counts. Nobody means that.
    fn name(&mut self, name: &str, range: Range<usize>) -> Result<Expr, Diagnostic> {
        self.next += 1;
        let (after, after_range) = &self.tokens[self.next];
        if *after == Token::Symbol("(") && after_range.start == range.end {
            let message = format!("scripts cannot call functions such as {}", quoted(name));
            return Err(self
                .error(&range, message)
                .help("scripts are BehaviorTree.CPP's, not Lua: make the function a leaf"));
        }
        if matches!(name, "and" | "or" | "not")
            && matches!(
                after,
                Token::Name(_) | Token::Literal(_) | Token::Symbol("(" | "!")
            )
        {
            let error = self.error(&range, format!("`{name}` is not an operator"));
            return Err(error.help("write `&&`, `||` or `!`"));
        }
        let site = LazySpan {
            range: Some(range.clone()),
            ..self.code.into()
        };
        let term = (self.resolve)(name, site)?;
        self.close(term, range.start)
    }
}
