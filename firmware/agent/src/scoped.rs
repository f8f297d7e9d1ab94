//! Pointers by which leaves and the panic handler, which take no argument of ours, reach the agent.

/// A pointer that is null outside [`ScopedPointer::lend`]. There is one for each thread on a host.
pub struct ScopedPointer(core::sync::atomic::AtomicPtr<()>);

impl ScopedPointer {
    pub const fn new() -> Self {
        Self(core::sync::atomic::AtomicPtr::new(core::ptr::null_mut()))
    }

    pub fn get(&self) -> *mut () {
        self.0.load(core::sync::atomic::Ordering::Relaxed)
    }

    /// Holds `pointer` while `work` runs.
    pub fn lend<R>(&self, pointer: *mut (), work: impl FnOnce() -> R) -> R {
        struct Restore<'a>(&'a ScopedPointer, *mut ());
        impl Drop for Restore<'_> {
            fn drop(&mut self) {
                self.0.set(self.1);
            }
        }
        let _restore = Restore(self, self.get());
        self.set(pointer);
        work()
    }

    fn set(&self, pointer: *mut ()) {
        self.0.store(pointer, core::sync::atomic::Ordering::Relaxed);
    }

    /// The same call as a thread-local's.
    #[cfg(target_os = "none")]
    #[inline(always)]
    pub fn with<R>(&self, work: impl FnOnce(&Self) -> R) -> R {
        work(self)
    }
}

macro_rules! slot {
    ($name:ident) => {
        #[cfg(target_os = "none")]
        static $name: $crate::scoped::ScopedPointer = $crate::scoped::ScopedPointer::new();
        #[cfg(not(target_os = "none"))]
        thread_local!(static $name: $crate::scoped::ScopedPointer = const { $crate::scoped::ScopedPointer::new() });
    };
}
pub(crate) use slot;
