//! Reports the calls of leaves to the host.
//!
//! [`traced!`](crate::traced) does it for a tree from XML. For one written in Rust, wrap the
//! firmware's own leaves in these functions, in a context whose [`Context::TRACED`] is
//! true, and the harness can compare a tree's calls with its if-else's.
//!
//! [`Context::TRACED`]: crate::Context::TRACED

use tickbench_wire::{Answer, Count, LeafId, Reply};

use crate::data::SubjectData;
use crate::outbox::Outbox;
use crate::profile::{LapEnd, Profiler};

crate::scoped::slot!(RECORDER);

/// Calls an action and reports its answer. `leaf` is its place in the context's `LEAF_NAMES`.
pub fn action(leaf: u16, call: impl FnOnce() -> Answer) -> Answer {
    let engine = lap();
    restart();
    let answer = call();
    report(leaf, Some(answer), engine, LapEnd::Leaf(lap()));
    answer
}

/// Calls a condition and reports its answer.
pub fn condition(leaf: u16, call: impl FnOnce() -> bool) -> bool {
    action(leaf, || call().into()) == Answer::Success
}

/// Halts an action and reports it.
pub fn halt(leaf: u16, call: impl FnOnce()) {
    let engine = lap();
    restart();
    call();
    report(leaf, None, engine, LapEnd::Leaf(lap()));
}

/// Answers for a stand-in from its script, and reports it.
#[inline(never)]
pub(crate) fn stand_in(leaf: u16) -> Answer {
    let engine = lap();
    let answer = with_recorder(|recorder| recorder.store.next_answer(LeafId(leaf)));
    let answer = answer.unwrap_or(Answer::Success);
    report(leaf, Some(answer), engine, LapEnd::StandIn);
    answer
}

#[inline(never)]
pub(crate) fn halt_stand_in(leaf: u16) {
    report(leaf, None, lap(), LapEnd::StandInHalt);
}

/// Where calls go during one step.
pub(crate) struct Recorder<'r, 'a, 's> {
    pub outbox: &'r mut Outbox<'a>,
    pub store: &'r mut SubjectData<'s>,
    pub profile: Option<Profiler>,
}

impl Recorder<'_, '_, '_> {
    /// Runs a step, and reports the calls that it makes.
    #[inline(never)]
    pub fn record(&mut self, step: &mut dyn FnMut()) {
        let engine = RECORDER.with(|slot| {
            slot.lend((&raw mut *self).cast(), || {
                restart();
                step();
                lap()
            })
        });
        self.send_timing(engine, LapEnd::Step);
    }

    fn send_timing(&mut self, lap: Count, end: LapEnd) {
        if let Some(timing) = self.profile.as_mut().and_then(|it| it.timing(lap, end)) {
            self.outbox.send(&Reply::Timing(timing));
        }
    }
}

/// Reports a call's answer, or else a halt, and starts the next lap.
#[inline(never)]
fn report(leaf: u16, answer: Option<Answer>, lap: Count, end: LapEnd) {
    let leaf = LeafId(leaf);
    with_recorder(|recorder| {
        recorder.send_timing(lap, end);
        if recorder.profile.as_ref().is_none_or(|it| !it.rehearsing) {
            let event = answer.map_or(Reply::Halted(leaf), |answer| Reply::Called { leaf, answer });
            recorder.outbox.send(&event);
        }
    });
    restart();
}

#[inline(never)]
fn lap() -> Count {
    let lap = with_recorder(|recorder| Some(recorder.profile.as_ref()?.stopwatch.elapsed()));
    lap.flatten().unwrap_or(0)
}

#[inline(never)]
fn restart() {
    with_recorder(|recorder| recorder.profile.as_mut().map(|it| it.stopwatch.restart()));
}

fn with_recorder<R>(work: impl FnOnce(&mut Recorder<'_, '_, '_>) -> R) -> Option<R> {
    // SAFETY: the slot holds a recorder only while `record` leaves it alone. No `work` calls a
    // leaf, and interrupts are masked during a step, so this is the only reference.
    let recorder =
        RECORDER.with(|slot| unsafe { slot.get().cast::<Recorder<'_, '_, '_>>().as_mut() });
    recorder.map(work)
}

/// Wraps a context in one whose leaves report their calls, for a tree that was made from XML.
///
/// Each line gives a leaf's kind, its ID in the XML, its method and, for an action, the method that
/// halts it. Any other items of the trait go in a second pair of braces.
///
/// ```
/// # use ticktree::Answer;
/// # trait PatrolLeaves {
/// #     type Pose;
/// #     fn is_clear(&mut self) -> bool { true }
/// #     fn drive(&mut self, _: i32) -> Answer { Answer::Success }
/// #     fn halt_drive(&mut self) {}
/// # }
/// # struct Robot {}
/// # tickbench_agent::context!(Robot {});
/// # impl PatrolLeaves for Robot { type Pose = (); }
/// tickbench_agent::traced! {
///     struct Traced(Robot): PatrolLeaves {
///         condition "IsClear" => is_clear();
///         action "Drive" => drive(speed: i32), halt_drive;
///     } {
///         type Pose = <Robot as PatrolLeaves>::Pose;
///     }
/// }
/// ```
#[macro_export]
macro_rules! traced {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident($context:ty): $leaves:path {
            $($kind:ident $id:literal => $method:ident($($port:ident: $type:ty),*) $(, $halt:ident)?;)*
        } $({ $($others:tt)* })?
    ) => {
        $(#[$attribute])*
        $visibility struct $name(pub $context);

        const _: () = {
            #[allow(non_camel_case_types)]
            enum LeafNumber { $($method),* }

            impl $leaves for $name {
                $(
                    fn $method(&mut self $(, $port: $type)*) -> $crate::traced!(@answer $kind) {
                        let call = || <$context as $leaves>::$method(&mut self.0 $(, $port)*);
                        $crate::trace::$kind(LeafNumber::$method as u16, call)
                    }

                    $crate::traced!(@check $kind $($halt)?);
                    $(fn $halt(&mut self) {
                        let call = || <$context as $leaves>::$halt(&mut self.0);
                        $crate::trace::halt(LeafNumber::$method as u16, call);
                    })?
                )*
                $($($others)*)?
            }

            impl $crate::Context for $name {
                const TRACED: bool = true;
                const LEAF_NAMES: &'static [&'static str] = &[$($id),*];

                fn set(
                    &mut self,
                    name: &str,
                    value: $crate::Value<&str>,
                ) -> ::core::result::Result<(), $crate::Refusal> {
                    $crate::Context::set(&mut self.0, name, value)
                }

                fn values(&self, each: &mut dyn FnMut(&str, $crate::Value<&str>)) {
                    $crate::Context::values(&self.0, each);
                }
            }
        };
    };
    // Left out, a halt would fall to the trait's empty default and never reach the context.
    (@check action) => { compile_error!("name the action's halt too, as in `drive(), halt_drive;`"); };
    (@check $($fine:tt)*) => {};
    (@answer action) => { $crate::wire::Answer };
    (@answer condition) => { bool };
}
