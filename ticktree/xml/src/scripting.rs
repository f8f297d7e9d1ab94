//! Makes the [`Node`] for an element that the engine's table of nodes names.
//!
//! Most nodes only need their settings read. The others use the blackboard, and the engine sees
//! them as scripts: `<SetBlackboard>`, for example, is a `Script` node whose script writes one entry.

use ticktree_core::node_table::{NodeForm, NodeKind, NodeSetting, SettingReader, read_node};
use ticktree_core::{Arity, Node, Number};

use crate::blackboard::ProgramBuilder;
use crate::control::nav2_node;
use crate::parsed::{ParsedNode, TEXTS};
use crate::text::{SpannedText, value_of};
use crate::{Diagnostic, Result, setting};

pub(crate) fn builtin_node(
    kind: &NodeKind,
    parsed: &ParsedNode,
    scripts: &mut ProgramBuilder,
) -> Result<Node> {
    // In the order of the table.
    let values: Vec<_> = kind.settings.iter().map(|it| value(parsed, it)).collect();
    let mut known =
        |position: usize| scripts.setting(kind.settings[position].name, values[position]);
    Ok(match kind.form {
        NodeForm::Plain => read_node(kind.name, &mut AttributeReader { parsed, scripts })?
            .expect("the table has each plain node"),
        NodeForm::Nav2 => nav2_node(kind, &values)?,
        NodeForm::Script => Node::Script(known(0).and_then(|code| scripts.effect(&code))?),
        NodeForm::ScriptCondition => {
            Node::ScriptCondition(known(0).and_then(|code| scripts.test(&code))?)
        }
        NodeForm::Precondition => {
            let (code, otherwise) = (known(0)?, setting::status(&known(1)?)?);
            let test = scripts.test(&code)?;
            Node::Precondition { test, otherwise }
        }
        NodeForm::SetEntry => scripts.set_blackboard(values[0], values[1])?,
        NodeForm::UnsetEntry => scripts.unset_blackboard(values[0])?,
        NodeForm::WasUpdated => Node::ScriptCondition(scripts.updated(values[0])?),
        NodeForm::WhenUpdated(otherwise) => Node::WhenUpdated {
            updated: scripts.updated(values[0])?,
            otherwise,
        },
        NodeForm::Switch => {
            let (min, max) = (values.len() as u16, values.len() as u16);
            let help = "give it one child for each case, and a last for any other value";
            parsed
                .check_child_count(Arity { min, max })
                .map_err(|error| error.help(help))?;
            let select = scripts.switch(values[0], &values[1..], parsed.flag(TEXTS)?)?;
            Node::Switch { select }
        }
        NodeForm::Loop(items) => {
            let if_empty = setting::status(&known(2)?)?;
            let (start, pop) = scripts.queue(items, values[0], values[1])?;
            Node::Loop {
                start,
                pop,
                if_empty,
            }
        }
        NodeForm::Equal(stored) => {
            Node::ScriptCondition(scripts.check_equal(stored, values[0], values[1])?)
        }
    })
}

fn value<'a>(parsed: &'a ParsedNode, setting: &NodeSetting) -> &'a SpannedText {
    value_of(&parsed.attributes, setting.name).expect("normalising fills in every attribute")
}

struct AttributeReader<'a> {
    parsed: &'a ParsedNode,
    scripts: &'a mut ProgramBuilder,
}

impl AttributeReader<'_> {
    fn known(&mut self, setting: NodeSetting) -> Result<SpannedText> {
        self.scripts
            .setting(setting.name, value(self.parsed, &setting))
    }
}

impl SettingReader for AttributeReader<'_> {
    type Error = Diagnostic;

    fn number(&mut self, setting: NodeSetting) -> Result<Number> {
        let (name, value) = (setting.name, value(self.parsed, &setting));
        if setting::real(value).is_err() {
            return self.scripts.number(name, value);
        }
        let least = if name.ends_with("msec") { 0 } else { i32::MIN };
        setting::whole(value, least, i32::MAX).map(Number::Fixed)
    }

    fn boolean(&mut self, setting: NodeSetting) -> Result<bool> {
        setting::boolean(&self.known(setting)?)
    }

    fn unsigned<N: Into<i64> + TryFrom<i64>>(&mut self, setting: NodeSetting, max: N) -> Result<N> {
        setting::whole(&self.known(setting)?, 0, max)
    }
}
