use crate::{Children, Control, Status};

/// A fallback that starts each run at the child after the one that last succeeded.
///
/// It fails, and returns to its first child, once every child has failed in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RoundRobin {
    /// Whether the first child follows the last.
    pub wrap_around: bool,
    next: u16,
    /// Children that have failed or were skipped in this run.
    passed: u16,
    has_failure: bool,
}

impl RoundRobin {
    /// Without `wrap_around`, which is Nav2's default, the end of the last child fails the node
    /// whatever that child answered: there is nothing left to try.
    pub const fn new(wrap_around: bool) -> Self {
        Self {
            wrap_around,
            next: 0,
            passed: 0,
            has_failure: false,
        }
    }
}

impl<C> Control<C> for RoundRobin {
    fn tick(&mut self, context: &mut C, children: &mut dyn Children<C>) -> Status {
        let count = children.count() as u16;
        let fresh = Self::new(self.wrap_around);
        while self.passed < count {
            let status = children.tick(self.next.into(), context);
            if status == Status::Running {
                return status;
            }
            self.next += 1;
            let is_spent = self.next == count && !self.wrap_around;
            if self.next == count {
                self.next = 0;
            }
            if status == Status::Success && !is_spent {
                *self = Self {
                    next: self.next,
                    ..fresh
                };
                return status;
            }
            self.passed += 1;
            self.has_failure |= status != Status::Skipped;
            if is_spent {
                break;
            }
        }
        let all_skipped = self.passed == count && !self.has_failure;
        *self = fresh;
        if all_skipped {
            Status::Skipped
        } else {
            Status::Failure
        }
    }

    fn halt(&mut self) {
        *self = Self::new(self.wrap_around);
    }
}
