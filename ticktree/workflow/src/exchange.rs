//! An action's side of a conversation with a device that answers later.

/// Tags one command. The device repeats it in each reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Ticket(pub u32);

/// What to do when the device accepts a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
pub enum Acceptance {
    /// Wait for the result.
    Wanted,
    /// The action was halted meanwhile: tell the device to cancel this ticket.
    CancelNow,
}

#[derive(Clone, Copy, Debug)]
enum CommandPhase<T> {
    Idle,
    Sent,
    Accepted,
    Finished(T),
    /// Halted, with the device yet to say that it is done.
    Abandoned,
}

/// One action's command, from sending to a result of type `T`.
///
/// A reply counts only for the command that it answers, so a late one cannot reach the next goal.
#[derive(Clone, Copy, Debug)]
pub struct Exchange<T> {
    ticket: Ticket,
    phase: CommandPhase<T>,
}

impl<T> Exchange<T> {
    /// No command has been sent.
    pub const fn new() -> Self {
        Self {
            ticket: Ticket(0),
            phase: CommandPhase::Idle,
        }
    }

    /// For the action: the ticket to send a new command with, or `None` while one is under way.
    pub fn begin(&mut self) -> Option<Ticket> {
        matches!(self.phase, CommandPhase::Idle | CommandPhase::Abandoned).then(|| {
            self.ticket = Ticket(self.ticket.0.wrapping_add(1));
            self.phase = CommandPhase::Sent;
            self.ticket
        })
    }

    /// For the action: the result, once.
    pub fn take(&mut self) -> Option<T> {
        match core::mem::replace(&mut self.phase, CommandPhase::Idle) {
            CommandPhase::Finished(result) => return Some(result),
            phase => self.phase = phase,
        }
        None
    }

    /// For the halt: the ticket to cancel now. A command that the device has not accepted yet is
    /// cancelled when it is, since a device ignores a cancel for what it does not know.
    #[must_use]
    pub fn abandon(&mut self) -> Option<Ticket> {
        let cancel = matches!(self.phase, CommandPhase::Accepted).then_some(self.ticket);
        self.phase = match self.phase {
            CommandPhase::Idle | CommandPhase::Finished(_) => CommandPhase::Idle,
            CommandPhase::Sent | CommandPhase::Accepted | CommandPhase::Abandoned => {
                CommandPhase::Abandoned
            }
        };
        cancel
    }

    /// For the "stopped?" hook: whether the device is done with the last command.
    pub fn has_stopped(&self) -> bool {
        matches!(self.phase, CommandPhase::Idle | CommandPhase::Finished(_))
    }

    /// The device has accepted a command.
    pub fn accepted(&mut self, ticket: Ticket) -> Acceptance {
        match self.phase {
            CommandPhase::Sent | CommandPhase::Accepted if ticket == self.ticket => {
                self.phase = CommandPhase::Accepted;
                Acceptance::Wanted
            }
            _ => Acceptance::CancelNow,
        }
    }

    /// The device is done with a command: it has finished, refused or cancelled it.
    pub fn finished(&mut self, ticket: Ticket, result: T) {
        match self.phase {
            _ if ticket != self.ticket => {}
            CommandPhase::Sent | CommandPhase::Accepted => {
                self.phase = CommandPhase::Finished(result)
            }
            CommandPhase::Abandoned => self.phase = CommandPhase::Idle,
            CommandPhase::Idle | CommandPhase::Finished(_) => {}
        }
    }
}

impl<T> Default for Exchange<T> {
    fn default() -> Self {
        Self::new()
    }
}
