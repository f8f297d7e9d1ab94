//! Lets histories give the state machine the inputs that they give the tree, by the tree's ids.

use ticktree::script::{Blackboard, EntryId, Fault, Incident, Value};

use super::{ByHand, Mode};

/// The entry `mode`.
pub const MODE: EntryId = EntryId(2);
/// The entry `escapes`.
pub const ESCAPES: EntryId = EntryId(0);
/// The entry `battery`.
pub const BATTERY: EntryId = EntryId(7);
/// The entry `start`.
pub const START: EntryId = EntryId(9);
/// The entry `lanes`.
pub const LANES: EntryId = EntryId(1);

const MODES: [(Mode, &str); 5] = [
    (Mode::Unknown, ""),
    (Mode::Halted, "halted"),
    (Mode::Docking, "docking"),
    (Mode::Idle, "idle"),
    (Mode::Cleaning, "cleaning"),
];

impl Blackboard for ByHand {
    fn get(&self, entry: EntryId) -> Option<Value<'_>> {
        Some(match entry {
            MODE => Value::Text(MODES[self.mode as usize].1),
            ESCAPES => Value::Int(self.escapes),
            BATTERY => Value::Int(self.battery.into()),
            START => Value::Bool(self.start),
            LANES => Value::Int(self.lanes),
            _ => return None,
        })
    }

    fn set(&mut self, entry: EntryId, value: Value<'_>) -> Result<(), Fault> {
        match entry {
            MODE => {
                let text = value.to_text()?;
                let known = MODES.iter().find(|it| it.1 == text);
                self.mode = known.map_or(Mode::Unknown, |it| it.0);
            }
            ESCAPES => self.escapes = value.to_int()?,
            BATTERY => self.battery = value.to_int()? as u8,
            START => self.start = value.to_int()? != 0,
            LANES => self.lanes = value.to_int()?,
            // The two poses, which only leaves look into.
            _ => value.to_written()?,
        }
        Ok(())
    }

    fn take_fault(&mut self) -> Option<Incident> {
        None
    }
}
