use crate::{Children, Control, Instant, Millis, Status};

/// Lets its child start at most once a period, counted from the child's last success.
///
/// The first tick starts the child, and a running child is ticked on every tick. In between it
/// answers Running. A parent that resets it, as all built-in nodes do when they finish, makes the
/// next tick a first one; [`PipelineSequence`](super::PipelineSequence) does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RateController {
    /// The least time from a success of the child to its next start.
    pub period: Millis,
    /// When the period began. `None` before the first tick.
    since: Option<Instant>,
    is_child_running: bool,
}

impl RateController {
    /// A node with this period: 1000 ms divided by Nav2's `hz`.
    pub const fn new(period: Millis) -> Self {
        Self {
            period,
            since: None,
            is_child_running: false,
        }
    }
}

impl<C> Control<C> for RateController {
    fn tick(&mut self, context: &mut C, children: &mut dyn Children<C>) -> Status {
        let now = children.now();
        match self.since.filter(|_| !children.was_idle()) {
            None => self.since = Some(now),
            Some(since) if !self.is_child_running && now.since(since) < self.period => {
                children.wake_after(Millis(self.period.0 - now.since(since).0));
                return Status::Running;
            }
            Some(_) => {}
        }
        let status = children.tick(0, context);
        self.is_child_running = status == Status::Running;
        match status {
            Status::Success => self.since = Some(now),
            Status::Skipped => self.since = None,
            _ => {}
        }
        status
    }

    fn halt(&mut self) {
        *self = Self::new(self.period);
    }
}
