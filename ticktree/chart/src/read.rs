//! The shape of the file: its keys, and the type of each value.

use std::sync::Arc;

use ticktree_xml::Result;
use ticktree_xml::diagnostic::{Diagnostic, SourceFile, listed, quoted};

use crate::json::{Json, JsonString};

const FILE_SHAPE: &str = r#"a file is `{"MyMachine": [{"StateName": "Idle", "Parent": "*"}]}`"#;
const STATE_SHAPE: &str = r#"a state is `{"StateName": "Idle", "Parent": "*", "Transition": []}`"#;
const TRANSITION_SHAPE: &str =
    r#"a transition is `{"Event": "Go", "Priority": 1, "Key": "a label", "Target": "Busy"}`"#;

pub(crate) struct WrittenChart {
    pub name: JsonString,
    pub states: Vec<WrittenState>,
}

pub(crate) struct WrittenState {
    pub name: JsonString,
    pub parent: JsonString,
    pub transitions: Vec<WrittenTransition>,
}

pub(crate) struct WrittenTransition {
    pub event: JsonString,
    pub priority: i32,
    pub key: String,
    pub target: JsonString,
}

pub(crate) fn read(source: &Arc<SourceFile>, expected: Option<&str>) -> Result<WrittenChart> {
    let root = Json::parse(source)?;
    let wrong = |span, message: &str| Diagnostic::error(&span, message).help(FILE_SHAPE);
    let mut members = root.members().unwrap_or_default().into_iter();
    let (name, states) = (members.next())
        .ok_or_else(|| wrong(root.span(), "the file has no root key to name the machine"))?;
    if let Some((second, _)) = members.next() {
        let message = format!("{} is a second root key", quoted(&second.value));
        return Err(wrong(second.span, &message).also(&name.span, "this is the first"));
    }
    if let Some(expected) = expected.filter(|&expected| expected != name.value) {
        let (found, expected) = (quoted(&name.value), quoted(expected));
        let message = format!("the root key is {found}, not {expected}");
        return Err(Diagnostic::error(&name.span, message)
            .help("the root key names the machine: change it, or ask for this one"));
    }
    let listed = (states.list().filter(|listed| !listed.is_empty()))
        .ok_or_else(|| wrong(states.span(), "the root key needs a list of states"))?;
    let states = listed.into_iter().map(state).collect::<Result<_>>()?;
    Ok(WrittenChart { name, states })
}

fn state(json: Json) -> Result<WrittenState> {
    let [name, parent, transitions] =
        fields(json, ["StateName", "Parent", "Transition"], STATE_SHAPE)?;
    let transitions = transitions.optional(Json::list, "a list")?;
    Ok(WrittenState {
        name: name.name()?,
        parent: parent.name()?,
        transitions: (transitions.into_iter().flatten().map(transition)).collect::<Result<_>>()?,
    })
}

fn transition(json: Json) -> Result<WrittenTransition> {
    let keys = ["Event", "Priority", "Key", "Target"];
    let [event, priority, key, target] = fields(json, keys, TRANSITION_SHAPE)?;
    let priority = priority.optional(Json::integer, "a whole number of 32 bits")?;
    // A label has no meaning, so a number will do for one.
    let label = |json: Json| match json.string() {
        Some(text) => Some(text.value),
        None => json.integer().map(|number| number.to_string()),
    };
    Ok(WrittenTransition {
        event: event.name()?,
        priority: priority.unwrap_or(0),
        key: key.optional(label, "a string")?.unwrap_or_default(),
        target: target.name()?,
    })
}

/// A key that an object may have.
struct ObjectField<'a> {
    key: &'static str,
    value: Option<Json<'a>>,
    object: Json<'a>,
    shape: &'static str,
}

fn fields<'a, const N: usize>(
    object: Json<'a>,
    keys: [&'static str; N],
    shape: &'static str,
) -> Result<[ObjectField<'a>; N]> {
    let members = (object.members())
        .ok_or_else(|| Diagnostic::error(&object.span(), "this is not an object").help(shape))?;
    let mut fields = keys.map(|key| ObjectField {
        key,
        value: None,
        object,
        shape,
    });
    for (key, value) in members {
        let name = quoted(&key.value);
        let Some(field) = fields.iter_mut().find(|field| field.key == key.value) else {
            return Err(Diagnostic::error(&key.span, format!("unknown key {name}"))
                .help(format!("the keys are {}", listed(keys)))
                .did_you_mean(&key.value, keys));
        };
        if let Some(first) = field.value.replace(value) {
            let message = format!("{name} is given twice");
            return Err(Diagnostic::error(&key.span, message)
                .also(&first.span(), "this is the first")
                .help(shape));
        }
    }
    Ok(fields)
}

impl<'a> ObjectField<'a> {
    fn optional<T>(&self, read: impl Fn(Json<'a>) -> Option<T>, kind: &str) -> Result<Option<T>> {
        let Some(value) = self.value.filter(|value| !value.is_null()) else {
            return Ok(None);
        };
        read(value).map(Some).ok_or_else(|| {
            let message = format!("`{}` has to be {kind}", self.key);
            Diagnostic::error(&value.span(), message).help(self.shape)
        })
    }

    fn name(&self) -> Result<JsonString> {
        let name = |json: Json| json.string().filter(|text| !text.value.is_empty());
        self.optional(name, "a name in quotes")?.ok_or_else(|| {
            let span = self.value.unwrap_or(self.object).span();
            Diagnostic::error(&span, format!("`{}` is missing", self.key)).help(self.shape)
        })
    }
}
