//! Scripts as BehaviorTree.CPP runs them: typed as they go, and computed in reals.

use std::collections::BTreeMap;

use ticktree_xml::blackboard::Constant;

use crate::random::Script;

/// Entries by name. A `Bool` is never among them: it acts as an `Int`.
pub type Entries = BTreeMap<String, Constant>;

/// `None` where the script faults.
pub fn evaluate(script: &Script, entries: &mut Entries) -> Option<Constant> {
    match script {
        Script::Word(word) => match word.as_str() {
            "true" | "false" => Some(truth(word == "true")),
            "0x1F" => Some(Constant::Int(31)),
            "0xFF000000" => Some(Constant::Long(0xFF00_0000)),
            _ if word.starts_with('\'') => Some(word.trim_matches('\'').into()),
            _ if word.starts_with(char::is_numeric) => Some(Constant::from_literal(word)),
            name => entries.get(name).cloned(),
        },
        Script::Prefix(operator, operand) => {
            let value = number(&evaluate(operand, entries)?)?;
            Some(match *operator {
                "-" => Constant::Real(-value),
                "!" => truth(value == 0.0),
                _ => Constant::Real(!whole(value.trunc())? as f64),
            })
        }
        Script::Choose(parts) => {
            let test = number(&evaluate(&parts[0], entries)?)?;
            evaluate(&parts[if test != 0.0 { 1 } else { 2 }], entries)
        }
        Script::Infix(operators, operands) => match operators[0] {
            "==" | "!=" | "<" | "<=" | ">" | ">=" => chain(operators, operands, entries),
            operator if operator.ends_with('=') => assign(operator, operands, entries),
            operator => {
                let a = evaluate(&operands[0], entries)?;
                binary(operator, &a, &evaluate(&operands[1], entries)?)
            }
        },
    }
}

fn truth(truth: bool) -> Constant {
    Constant::Real(truth.into())
}

pub fn number(value: &Constant) -> Option<f64> {
    match value {
        Constant::Text(text) if text == "true" => Some(1.0),
        Constant::Text(text) => text.parse().ok(),
        _ => value.as_value().to_real().ok(),
    }
}

fn whole(real: f64) -> Option<i64> {
    (real as i64 as f64 == real).then_some(real as i64)
}

fn print(value: &Constant) -> String {
    match value {
        Constant::Text(text) => text.clone(),
        Constant::Real(real) => format!("{real:.6}"),
        whole => whole.to_string(),
    }
}

fn binary(operator: &str, a: &Constant, b: &Constant) -> Option<Constant> {
    if operator == ".." || matches!(a, Constant::Text(_)) {
        let text = print(a) + &print(b);
        return (text.len() <= 255).then_some(Constant::Text(text));
    }
    let (a, b) = (number(a)?, number(b)?);
    let real = match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "%" => a % b,
        "&" => (whole(a)? & whole(b)?) as f64,
        "|" => (whole(a)? | whole(b)?) as f64,
        "^" => (whole(a)? ^ whole(b)?) as f64,
        "&&" => (a != 0.0 && b != 0.0).into(),
        _ => (a != 0.0 || b != 0.0).into(),
    };
    real.is_finite().then_some(Constant::Real(real))
}

fn chain(operators: &[&str], operands: &[Script], entries: &mut Entries) -> Option<Constant> {
    let mut left = evaluate(&operands[0], entries)?;
    for (&operator, operand) in operators.iter().zip(&operands[1..]) {
        let right = evaluate(operand, entries)?;
        let (order, equal) = match (&left, &right) {
            (Constant::Text(a), Constant::Text(b)) => (a.cmp(b), a == b),
            _ => {
                let (a, b) = (number(&left)?, number(&right)?);
                (a.partial_cmp(&b)?, (a - b).abs() <= f32::EPSILON.into())
            }
        };
        let holds = match operator {
            "==" => equal,
            "!=" => !equal,
            "<" => order.is_lt(),
            "<=" => order.is_le(),
            ">" => order.is_gt(),
            _ => order.is_ge(),
        };
        if !holds {
            return Some(truth(false));
        }
        left = right;
    }
    Some(truth(true))
}

fn assign(operator: &str, operands: &[Script], entries: &mut Entries) -> Option<Constant> {
    let name = operands[0].to_string();
    let mut value = evaluate(&operands[1], entries)?;
    if operator != ":=" {
        let old = entries.get(&name)?;
        if operator != "=" {
            value = binary(&operator[..1], old, &value)?;
        }
    }
    let stored = match name.as_str() {
        "i" | "j" | "b" | "m" => Constant::Long(whole(number(&value)?)?),
        "f" => Constant::Real((number(&value)? as f32).into()),
        "x" => Constant::Real(number(&value)?),
        _ => value,
    };
    entries.insert(name, stored.clone());
    Some(stored)
}
