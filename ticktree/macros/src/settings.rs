//! Reads a built-in node and its settings, such as `Repeat(num_cycles = 3)`, by the table of nodes.

use std::str::FromStr;

use syn::parse::{Parse, ParseStream};
use syn::{Error, Ident, Lit, Result, Token};
use ticktree_core::node_table::{NodeSetting, SettingReader, read_node};
use ticktree_core::{Node, Number};

/// `name = literal`
pub struct WrittenSetting {
    name: Ident,
    value: Lit,
}

impl Parse for WrittenSetting {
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

pub fn node(kind: &Ident, settings: Vec<WrittenSetting>) -> Result<Node> {
    let mut settings = LiteralReader {
        kind,
        unused: settings,
        known: Vec::new(),
    };
    let node = read_node(&kind.to_string(), &mut settings)?.ok_or_else(|| {
        let forms =
            format!("`action({kind})`, `condition({kind})` or `control(Type = value) {{ … }}`");
        let message = format!("`{kind}` is not a built-in node; for your own, write {forms}");
        Error::new(kind.span(), message)
    })?;
    settings.finish()?;
    Ok(node)
}

struct LiteralReader<'a> {
    kind: &'a Ident,
    unused: Vec<WrittenSetting>,
    known: Vec<&'static str>,
}

impl SettingReader for LiteralReader<'_> {
    type Error = Error;

    fn number(&mut self, setting: NodeSetting) -> Result<Number> {
        self.get(setting).map(Number::Fixed)
    }

    fn boolean(&mut self, setting: NodeSetting) -> Result<bool> {
        self.get(setting)
    }

    fn unsigned<N: FromStr>(&mut self, setting: NodeSetting, _: N) -> Result<N> {
        self.get(setting)
    }
}

impl LiteralReader<'_> {
    fn get<T: FromStr>(&mut self, setting: NodeSetting) -> Result<T> {
        let (kind, name) = (self.kind, setting.name);
        self.known.push(name);
        let Some(position) = self.unused.iter().position(|given| given.name == name) else {
            let default = setting.value.parse().ok().filter(|_| !setting.is_required);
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
