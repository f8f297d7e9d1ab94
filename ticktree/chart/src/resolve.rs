//! Turns names into positions, and refuses those that are unknown, doubled or circular.

use std::collections::HashMap;

use heck::ToUpperCamelCase;
use ticktree_xml::Result;
use ticktree_xml::diagnostic::{Diagnostic, listed, quoted};

use crate::json::JsonString;
use crate::{ChartFile, ChartName, ChartState, ChartTransition, MAX_NAMES, read};

const NO_PARENT: &str = "*";

pub(crate) fn resolve(machine: read::WrittenChart) -> Result<ChartFile> {
    let mut states = NameIndex::new("state");
    for read::WrittenState { name, .. } in &machine.states {
        if let Some(&first) = states.by_text.get(&name.value) {
            let message = format!("the state {} is declared twice", quoted(&name.value));
            return Err(Diagnostic::error(&name.span, message)
                .also(&states.names[first].span, "this is the first")
                .help("give each state a name of its own"));
        }
        states.intern(name)?;
    }
    let mut events = NameIndex::new("event");
    let resolved = (machine.states.iter().zip(&states.names)).map(|(state, name)| {
        let parent = Some(&state.parent).filter(|parent| parent.value != NO_PARENT);
        Ok(ChartState {
            name: name.clone(),
            parent: parent.map(|parent| states.find(parent)).transpose()?,
            transitions: transitions(state, &states, &mut events)?,
        })
    });
    let chart = ChartFile {
        name: name(&machine.name)?,
        states: resolved.collect::<Result<_>>()?,
        events: events.names,
    };
    refuse_cycle(&chart, &machine)?;
    Ok(chart)
}

fn transitions(
    state: &read::WrittenState,
    states: &NameIndex,
    events: &mut NameIndex,
) -> Result<Vec<ChartTransition>> {
    let mut seen = HashMap::new();
    let resolved = state.transitions.iter().map(|written| {
        let event = events.intern(&written.event)?;
        if let Some(first) = seen.insert(event, &written.event.span) {
            let (state, event) = (quoted(&state.name.value), quoted(&written.event.value));
            let message = format!("{state} has two transitions for {event}");
            return Err(Diagnostic::error(&written.event.span, message)
                .also(first, "this is the first")
                .help("keep one, or choose the target in the state's handler"));
        }
        Ok(ChartTransition {
            event,
            priority: written.priority,
            key: written.key.clone(),
            target: states.find(&written.target)?,
        })
    });
    resolved.collect()
}

fn refuse_cycle(chart: &ChartFile, machine: &read::WrittenChart) -> Result<()> {
    // Each state is marked by the first walk that passes it, so all the walks together are linear.
    let mut walked_by = vec![None; chart.states.len()];
    for start in 0..chart.states.len() {
        for state in chart.lineage(start) {
            match walked_by[state] {
                None => walked_by[state] = Some(start),
                Some(walk) if walk != start => break,
                Some(_) => {
                    let others = chart.lineage(state).skip(1).take_while(|&up| up != state);
                    let cycle = [state].into_iter().chain(others);
                    let names = listed(cycle.map(|state| &chart.states[state].name.text));
                    let span = &machine.states[state].parent.span;
                    let message = format!("the parents form a cycle: {names}");
                    return Err(Diagnostic::error(span, message)
                        .help(r#"give one of them `"Parent": "*"`"#));
                }
            }
        }
    }
    Ok(())
}

/// The states or the events, which differ from one another in Rust too.
struct NameIndex {
    kind: &'static str,
    names: Vec<ChartName>,
    by_text: HashMap<String, usize>,
    by_identifier: HashMap<String, usize>,
}

impl NameIndex {
    fn new(kind: &'static str) -> Self {
        Self {
            kind,
            names: Vec::new(),
            by_text: HashMap::new(),
            by_identifier: HashMap::new(),
        }
    }

    fn intern(&mut self, text: &JsonString) -> Result<usize> {
        if let Some(&known) = self.by_text.get(&text.value) {
            return Ok(known);
        }
        let (kind, position) = (self.kind, self.names.len());
        if position == MAX_NAMES {
            let message = format!("this passes the limit of {MAX_NAMES} {kind}s");
            return Err(Diagnostic::error(&text.span, message).help("split the machine"));
        }
        let name = name(text)?;
        if let Some(twin) = self.by_identifier.insert(name.identifier.clone(), position) {
            let (twin, new) = (&self.names[twin], quoted(&name.text));
            let message = format!("the {kind}s {new} and {} look alike", quoted(&twin.text));
            let identifier = quoted(&name.identifier);
            return Err(Diagnostic::error(&text.span, message)
                .also(&twin.span, "this is the other")
                .help(format!("both are {identifier} in Rust: respell one")));
        }
        self.by_text.insert(name.text.clone(), position);
        self.names.push(name);
        Ok(position)
    }

    fn find(&self, text: &JsonString) -> Result<usize> {
        self.by_text.get(&text.value).copied().ok_or_else(|| {
            let known = || self.names.iter().map(|name| name.text.as_str());
            let states = listed(known());
            let help = format!(r#"the states are {states}, and a `Parent` of "*" means none"#);
            let message = format!("unknown {} {}", self.kind, quoted(&text.value));
            Diagnostic::error(&text.span, message)
                .help(help)
                .did_you_mean(&text.value, known())
        })
    }
}

fn name(text: &JsonString) -> Result<ChartName> {
    let mut identifier = text.value.to_upper_camel_case();
    identifier.retain(unicode_ident::is_xid_continue);
    if identifier.is_empty() {
        let message = format!("{} is no name", quoted(&text.value));
        return Err(Diagnostic::error(&text.span, message).help("a name has a letter or a digit"));
    }
    let is_reserved = ["Self", "ALL", "COUNT", "INITIAL"].contains(&identifier.as_str());
    if is_reserved || !identifier.starts_with(unicode_ident::is_xid_start) {
        identifier.insert(0, '_');
    }
    Ok(ChartName {
        text: text.value.clone(),
        identifier,
        span: text.span.clone(),
    })
}
