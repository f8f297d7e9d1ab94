use crate::{Children, Control, Status};

/// A sequence that keeps ticking its earlier children while a later one runs.
///
/// Every tick starts at the first child. A running child ends the tick, unless a later child has
/// been reached before. Any failure fails the node, and the last child's success ends it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PipelineSequence {
    /// The furthest child that has answered Running.
    front: u16,
}

impl PipelineSequence {
    /// A node that has not run.
    pub const fn new() -> Self {
        Self { front: 0 }
    }
}

impl<C> Control<C> for PipelineSequence {
    fn tick(&mut self, context: &mut C, children: &mut dyn Children<C>) -> Status {
        let front = usize::from(core::mem::take(&mut self.front));
        let mut result = Status::Skipped;
        for child in 0..children.count() {
            match children.tick(child, context) {
                Status::Running if child >= front => {
                    self.front = child as u16;
                    return Status::Running;
                }
                Status::Running | Status::Success => result = Status::Success,
                Status::Skipped => {}
                Status::Failure | Status::Idle => return Status::Failure,
            }
        }
        result
    }

    fn halt(&mut self) {
        *self = Self::new();
    }
}
