use crate::{Children, Control, Status};

const WORK: usize = 0;
const RECOVERY: usize = 1;

/// Runs its first child. After each failure it runs the second, to recover, and tries again.
///
/// It fails if the recovery fails or the retries are used up. Rounds in which neither child answers
/// Running all happen within one tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RecoveryNode {
    /// How often it may recover and try again.
    pub number_of_retries: u32,
    retries_made: u32,
    is_recovering: bool,
}

impl RecoveryNode {
    /// A node that recovers at most so many times. Nav2's default is 1.
    pub const fn new(number_of_retries: u32) -> Self {
        Self {
            number_of_retries,
            retries_made: 0,
            is_recovering: false,
        }
    }

    fn run<C>(&mut self, context: &mut C, children: &mut dyn Children<C>) -> Status {
        loop {
            if !self.is_recovering {
                match children.tick(WORK, context) {
                    Status::Failure if self.retries_made < self.number_of_retries => {}
                    status => return status,
                }
                children.halt(WORK, context);
                self.is_recovering = true;
            }
            match children.tick(RECOVERY, context) {
                Status::Success => {}
                Status::Running => return Status::Running,
                _ => return Status::Failure,
            }
            children.halt(RECOVERY, context);
            self.is_recovering = false;
            self.retries_made += 1;
        }
    }
}

impl<C> Control<C> for RecoveryNode {
    fn tick(&mut self, context: &mut C, children: &mut dyn Children<C>) -> Status {
        let status = self.run(context, children);
        if status != Status::Running {
            Control::<C>::halt(self);
        }
        status
    }

    fn halt(&mut self) {
        *self = Self::new(self.number_of_retries);
    }
}
