//! The built-in nodes and their settings, as a macro spells them.

use std::str::FromStr;

use syn::parse::{Parse, ParseStream};
use syn::{Error, Ident, Lit, Result, Token};
use ticktree_core::{Node, Number};

/// `name = literal`
pub struct Setting {
    name: Ident,
    value: Lit,
}

impl Parse for Setting {
    fn parse(input: ParseStream) -> Result<Self> {
        let name = input.parse()?;
        input.parse::<Token![=]>()?;
        let hint = "expected a literal: the tree is built before constants are known";
        Ok(Self {
            name,
            value: input
                .parse()
                .map_err(|error| Error::new(error.span(), hint))?,
        })
    }
}

pub fn node(kind: &Ident, settings: Vec<Setting>) -> Result<Node> {
    let mut settings = Settings {
        kind,
        unused: settings,
        known: Vec::new(),
    };
    let node = match kind.to_string().as_str() {
        "AlwaysSuccess" => Node::AlwaysSuccess,
        "AlwaysFailure" => Node::AlwaysFailure,
        "Sleep" => Node::Sleep {
            msec: settings.number("msec", None)?,
        },
        "Sequence" => Node::Sequence,
        "Fallback" => Node::Fallback,
        "AsyncSequence" => Node::AsyncSequence,
        "AsyncFallback" => Node::AsyncFallback,
        "SequenceWithMemory" => Node::SequenceWithMemory,
        "ReactiveSequence" => Node::ReactiveSequence,
        "ReactiveFallback" => Node::ReactiveFallback,
        "ReactiveParallel" => Node::ReactiveParallel {
            threshold: settings.get("threshold", None)?,
        },
        "Parallel" => Node::Parallel {
            success_count: settings.number("success_count", Some(-1))?,
            failure_count: settings.number("failure_count", Some(1))?,
        },
        "ParallelAll" => Node::ParallelAll {
            max_failures: settings.number("max_failures", Some(1))?,
        },
        "IfThenElse" => Node::IfThenElse,
        "WhileDoElse" => Node::WhileDoElse,
        "TryCatch" => Node::TryCatch {
            catch_on_halt: settings.get("catch_on_halt", Some(false))?,
        },
        "Inverter" => Node::Inverter,
        "ForceSuccess" => Node::ForceSuccess,
        "ForceFailure" => Node::ForceFailure,
        "SubTree" => Node::SubTree,
        "KeepRunningUntilFailure" => Node::KeepRunningUntilFailure,
        "Repeat" => Node::Repeat {
            num_cycles: settings.number("num_cycles", None)?,
        },
        "RetryUntilSuccessful" => Node::RetryUntilSuccessful {
            num_attempts: settings.number("num_attempts", None)?,
        },
        "RepeatPerTick" => Node::RepeatPerTick {
            count: settings.get("count", None)?,
        },
        "RunOnce" => Node::RunOnce {
            then_skip: settings.get("then_skip", Some(true))?,
        },
        "Timeout" => Node::Timeout {
            msec: settings.number("msec", None)?,
        },
        "Delay" => Node::Delay {
            delay_msec: settings.number("delay_msec", None)?,
        },
        _ => {
            let forms =
                format!("`action({kind})`, `condition({kind})` or `control(Type = value) {{ … }}`");
            return Err(Error::new(
                kind.span(),
                format!("`{kind}` is not a built-in node; for your own, write {forms}"),
            ));
        }
    };
    settings.finish()?;
    Ok(node)
}

struct Settings<'a> {
    kind: &'a Ident,
    unused: Vec<Setting>,
    known: Vec<&'static str>,
}

impl Settings<'_> {
    fn number(&mut self, name: &'static str, default: Option<i32>) -> Result<Number> {
        self.get(name, default).map(Number::Fixed)
    }

    fn get<T: FromStr>(&mut self, name: &'static str, default: Option<T>) -> Result<T> {
        self.known.push(name);
        let Some(position) = self.unused.iter().position(|setting| setting.name == name) else {
            let kind = self.kind;
            return default
                .ok_or_else(|| Error::new(kind.span(), format!("write `{kind}({name} = …)`")));
        };
        let value = self.unused.remove(position).value;
        let text = match &value {
            Lit::Int(number) => number.base10_digits().to_owned(),
            Lit::Bool(flag) => flag.value.to_string(),
            _ => String::new(),
        };
        let expected = format!("`{name}` takes a `{}`", std::any::type_name::<T>());
        text.parse().map_err(|_| Error::new(value.span(), expected))
    }

    fn finish(self) -> Result<()> {
        let Some(extra) = self.unused.first() else {
            return Ok(());
        };
        let takes = match self.known.is_empty() {
            true => "no settings".to_owned(),
            false => format!("only `{}`, once", self.known.join("` and `")),
        };
        Err(Error::new(
            extra.name.span(),
            format!("`{}` takes {takes}", self.kind),
        ))
    }
}
