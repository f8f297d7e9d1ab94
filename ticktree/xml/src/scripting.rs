//! Hands attributes to the blackboard's builder, and takes its errors back to the user's text.

use crate::blackboard::{self, Builder, Origin, Scope, Type};
use ticktree_core::{Node, Number, ScriptId, Status};

use crate::item::Item;
use crate::text::{Text, value_of};
use crate::validate::wrong_child_count;
use crate::{Diagnostic, Place, Result, setting};

/// The attribute that each [`Origin`] stands for.
#[derive(Clone, Default)]
pub(crate) struct Origins(Vec<Text>);

impl Origins {
    pub fn add<'a>(&mut self, text: &'a Text) -> blackboard::Attribute<'a> {
        let origin = Origin(self.0.len() as u32);
        self.0.push(text.clone());
        blackboard::Attribute { text, origin }
    }

    pub fn text(&self, origin: Origin) -> &Text {
        &self.0[origin.0 as usize]
    }

    /// An error with no place of its own is blamed on `otherwise`.
    pub fn diagnostic(&self, error: blackboard::Error, otherwise: &Place) -> Diagnostic {
        let mut diagnostic = Diagnostic::without_place(error.message);
        diagnostic.help = error.help;
        for label in error.labels {
            let text = &self.0[label.origin.0 as usize];
            let place = label
                .range
                .map_or(text.place.clone(), |range| text.place_of(range));
            diagnostic.places.push((place, label.text));
        }
        if diagnostic.places.is_empty() {
            return diagnostic.also(otherwise, "");
        }
        diagnostic
    }
}

/// One node's view of the blackboard. A built-in node has every attribute that it takes.
pub(crate) struct Settings<'a> {
    pub item: &'a Item,
    pub scope: Scope,
    pub builder: &'a mut Builder,
    pub origins: &'a mut Origins,
}

impl<'a> Settings<'a> {
    pub fn get(&self, name: &str) -> &'a Text {
        value_of(&self.item.attributes, name).expect("normalising fills in every attribute")
    }

    pub fn status(&self, name: &str) -> Result<Status> {
        setting::status(self.get(name))
    }

    /// Calls the builder with some values.
    pub fn call<'t, T>(
        &mut self,
        values: impl IntoIterator<Item = &'t Text>,
        call: impl FnOnce(
            &mut Builder,
            Scope,
            &[blackboard::Attribute<'t>],
        ) -> Result<T, blackboard::Error>,
    ) -> Result<T> {
        let values: Vec<_> = values
            .into_iter()
            .map(|value| self.origins.add(value))
            .collect();
        call(self.builder, self.scope, &values)
            .map_err(|error| self.origins.diagnostic(error, &self.item.type_name.place))
    }

    pub fn test(&mut self, code: &Text) -> Result<ScriptId> {
        self.call([code], |builder, scope, values| {
            builder.test(scope, values[0])
        })
    }

    pub fn effect(&mut self, code: &Text) -> Result<ScriptId> {
        self.call([code], |builder, scope, values| {
            builder.effect(scope, values[0])
        })
    }

    pub fn number(&mut self, name: &str) -> Result<Number> {
        let value = self.get(name);
        if setting::real(value).is_err() {
            return self.call([value], |builder, scope, values| {
                builder.number(scope, name, values[0])
            });
        }
        let least = if name.ends_with("msec") { 0 } else { i32::MIN };
        setting::whole(value, least, i32::MAX).map(Number::Fixed)
    }

    pub fn precondition(&mut self) -> Result<Node> {
        let (test, otherwise) = (self.test(self.get("if"))?, self.status("else")?);
        Ok(Node::Precondition { test, otherwise })
    }

    pub fn set_blackboard(&mut self) -> Result<Node> {
        let values = [self.get("output_key"), self.get("value")];
        self.call(values, |builder, scope, values| {
            builder.set_blackboard(scope, values[0], values[1])
        })
    }

    pub fn unset_blackboard(&mut self) -> Result<Node> {
        self.call([self.get("key")], |builder, scope, values| {
            builder.unset_blackboard(scope, values[0])
        })
    }

    pub fn updated(&mut self) -> Result<ScriptId> {
        self.call([self.get("entry")], |builder, scope, values| {
            builder.updated(scope, values[0])
        })
    }

    pub fn when_updated(&mut self, otherwise: Status) -> Result<Node> {
        let updated = self.updated()?;
        Ok(Node::WhenUpdated { updated, otherwise })
    }

    /// Takes one child for each case, and one for when none matches.
    pub fn switch(&mut self) -> Result<Node> {
        let (item, cases) = (self.item, self.item.attributes.len() - 1);
        if item.children.len() != cases + 1 {
            let (min, max) = (cases as u16 + 1, cases as u16 + 1);
            let error = wrong_child_count(item, ticktree_core::Arity { min, max });
            return Err(
                error.help("give it one child for each case, and a last for any other value")
            );
        }
        let cases = (1..=cases).map(|case| self.get(&format!("case_{case}")));
        let values: Vec<_> = std::iter::once(self.get("variable")).chain(cases).collect();
        let select = self.call(values, |builder, scope, values| {
            builder.switch(scope, values[0], &values[1..])
        })?;
        Ok(Node::Switch { select })
    }

    pub fn loop_over(&mut self, items: Type) -> Result<Node> {
        let (start, pop) = self.call(
            [self.get("queue"), self.get("value")],
            |builder, scope, values| builder.queue(scope, items, values[0], Some(values[1])),
        )?;
        let if_empty = self.status("if_empty")?;
        Ok(Node::Loop {
            start,
            pop,
            if_empty,
        })
    }

    pub fn check_equal(&mut self, stored: Type) -> Result<Node> {
        let test = self.call(
            [self.get("value_A"), self.get("value_B")],
            |builder, scope, values| builder.check_equal(scope, stored, values[0], values[1]),
        );
        test.map(Node::ScriptCondition)
    }
}
