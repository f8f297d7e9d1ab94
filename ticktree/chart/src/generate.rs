//! Prints a machine as Rust. Text from the file appears only as a checked identifier or in a
//! string literal.

use crate::ChartFile;

impl ChartFile {
    /// Rust that declares `NAMEState` and `NAMEEvent`, with the file's transitions and priorities.
    pub fn to_rust(&self) -> String {
        let state_type = format!("{}State", self.name.identifier);
        let event_type = format!("{}Event", self.name.identifier);
        let states = self.state_lines();
        let transitions = self.transition_arms(&state_type);
        let events = self.event_lines(|event, _| format!("    {event},\n"));
        let all = self.event_lines(|event, _| format!("Self::{event}, "));
        let names = self.event_lines(|event, index| {
            let text = &self.events[index].text;
            format!("            Self::{event} => {text:?},\n")
        });
        let highest = self.highest_priorities();
        let priorities = self.event_lines(|event, index| {
            format!("            Self::{event} => {},\n", highest[index])
        });
        format!(
            r#"::ticktree_hsm::states! {{
    /// The states of a machine that is declared in JSON.
    #[allow(missing_docs, dead_code, non_camel_case_types, clippy::enum_variant_names)]
    pub enum {state_type} {{
{states}    }}
}}

/// The events of a machine that is declared in JSON.
#[allow(missing_docs, dead_code, non_camel_case_types, clippy::enum_variant_names)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum {event_type} {{
{events}}}

#[allow(dead_code, unreachable_code, unreachable_patterns, clippy::match_single_binding)]
impl {event_type} {{
    /// Every event, in the order of the file.
    pub const ALL: &'static [Self] = &[{all}];

    /// The name, as the file has it.
    pub const fn name(self) -> &'static str {{
        match self {{
{names}        }}
    }}

    /// The target, priority and key of the transition that a state declares for this event.
    pub const fn declared(self, state: {state_type}) -> Option<({state_type}, i32, &'static str)> {{
        match (state, self) {{
{transitions}            _ => None,
        }}
    }}

    const fn highest_priority(self) -> i32 {{
        match self {{
{priorities}        }}
    }}
}}

impl ::ticktree_hsm::Event<{state_type}> for {event_type} {{
    fn priority(&self, state: {state_type}) -> ::ticktree_hsm::Priority {{
        let mut lineage = ::ticktree_hsm::State::path(state).iter().rev();
        let nearest = lineage.find_map(|&state| self.declared(state));
        ::ticktree_hsm::Priority(nearest.map_or(self.highest_priority(), |declared| declared.1))
    }}

    #[inline(always)]
    fn target(&self, state: {state_type}) -> Option<{state_type}> {{
        self.declared(state).map(|declared| declared.0)
    }}
}}
"#
        )
    }

    fn state_lines(&self) -> String {
        let lines = self.states.iter().map(|state| {
            let parent = state.parent.map_or_else(String::new, |parent| {
                format!(": {}", self.states[parent].name.identifier)
            });
            let (identifier, text) = (&state.name.identifier, &state.name.text);
            format!("        {identifier} = {text:?}{parent},\n")
        });
        lines.collect()
    }

    fn event_lines(&self, line: impl Fn(&str, usize) -> String) -> String {
        let events = self.events.iter().enumerate();
        events
            .map(|(index, event)| line(&event.identifier, index))
            .collect()
    }

    fn transition_arms(&self, state_type: &str) -> String {
        let mut arms = String::new();
        for state in &self.states {
            for transition in &state.transitions {
                arms += &format!(
                    "            ({state_type}::{}, Self::{}) => Some(({state_type}::{}, {}, {:?})),\n",
                    state.name.identifier,
                    self.events[transition.event].identifier,
                    self.states[transition.target].name.identifier,
                    transition.priority,
                    transition.key,
                );
            }
        }
        arms
    }

    /// What each event is served at where no active state has a transition for it.
    fn highest_priorities(&self) -> Vec<i32> {
        let mut highest = vec![i32::MIN; self.events.len()];
        for transition in self.states.iter().flat_map(|state| &state.transitions) {
            highest[transition.event] = highest[transition.event].max(transition.priority);
        }
        highest
    }
}
