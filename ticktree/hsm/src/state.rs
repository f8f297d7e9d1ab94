//! States, and how they nest.

/// The states of one machine. [`states!`](crate::states) implements it.
pub trait State: Copy + Eq + 'static {
    /// Where the machine starts.
    const INITIAL: Self;
    /// How many states there are.
    const COUNT: usize;

    /// The state's ancestors, outermost first, and then the state itself.
    fn path(self) -> &'static [Self];

    /// The state that holds this one.
    fn parent(self) -> Option<Self>;

    /// The name, as it was declared.
    fn name(self) -> &'static str;

    /// Calls `work` with this state. A small machine does so from one `match` arm for each state,
    /// so that the compiler sees a constant and works each transition out ahead of time.
    #[doc(hidden)]
    #[inline(always)]
    fn as_constant(self, work: impl FnOnce(Self)) {
        work(self);
    }

    /// Whether this is `other` or lies anywhere inside it.
    fn is_in(self, other: Self) -> bool {
        self.path().contains(&other)
    }
}

/// Declares an enum of states. `Child: Parent` nests one in another, and the first is the initial one.
///
/// ```
/// use ticktree_hsm::{State, states};
///
/// states! { pub enum Mode { Parked, Driving, Cruising: Driving } }
///
/// assert_eq!(Mode::Cruising.path(), [Mode::Driving, Mode::Cruising]);
/// ```
///
/// An unknown parent, a name given twice and a state inside itself do not compile:
///
/// ```compile_fail,E0599
/// ticktree_hsm::states! { enum Mode { Parked, Cruising: Drivng } }
/// ```
/// ```compile_fail,E0428
/// ticktree_hsm::states! { enum Mode { Parked, Parked } }
/// ```
/// ```compile_fail,E0080
/// ticktree_hsm::states! { enum Mode { Parked, Hen: Egg, Egg: Hen } }
/// ```
#[macro_export]
macro_rules! states {
    (
        $(#[$meta:meta])*
        $visibility:vis enum $name:ident {
            $($(#[$state_meta:meta])* $state:ident $(= $label:literal)? $(: $parent:ident)?),+ $(,)?
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $visibility enum $name {
            $($(#[$state_meta])* $state),+
        }

        impl $name {
            /// Every state, in the order of declaration.
            pub const ALL: &'static [Self] = &[$(Self::$state),+];
        }

        const _: () = {
            const PARENTS: &[Option<usize>] =
                &[$($crate::states!(@first $(Some($name::$parent as usize),)? None,)),+];

            impl $crate::State for $name {
                const INITIAL: Self = Self::ALL[0];
                const COUNT: usize = Self::ALL.len();

                #[inline(always)]
                fn path(self) -> &'static [Self] {
                    const PATHS: &[&[$name]] = &[$({
                        const DEPTH: usize = match $crate::depth(PARENTS, $name::$state as usize) {
                            Some(depth) => depth,
                            None => panic!(concat!(
                                "the parents of `", stringify!($state), "` form a cycle"
                            )),
                        };
                        &$crate::ancestry::<_, DEPTH>($name::ALL, PARENTS, $name::$state as usize)
                    }),+];
                    PATHS[self as usize]
                }

                #[inline(always)]
                fn parent(self) -> Option<Self> {
                    match self {
                        $(Self::$state => $crate::states!(@first $(Some(Self::$parent),)? None,)),+
                    }
                }

                #[inline(always)]
                fn as_constant(self, work: impl FnOnce(Self)) {
                    if const { Self::ALL.len() > $crate::MOST_UNROLLED } {
                        return work(self);
                    }
                    // Among a few states, two comparisons are quicker than a jump table.
                    const SPLIT: usize = if $name::ALL.len() <= 6 { $name::ALL.len() / 2 } else { 0 };
                    if const { SPLIT > 0 } && (self as usize) < SPLIT {
                        $(if const { (Self::$state as usize) < SPLIT } && self == Self::$state {
                            return work(Self::$state);
                        })+
                    } else {
                        $(if const { Self::$state as usize >= SPLIT } && self == Self::$state {
                            return work(Self::$state);
                        })+
                    }
                }

                fn name(self) -> &'static str {
                    match self {
                        $(Self::$state => $crate::states!(@first $($label,)? stringify!($state),)),+
                    }
                }
            }
        };
    };
    (@first $first:expr, $($rest:expr,)*) => { $first };
}

/// The most states for which each gets code of its own. Beyond it, paths are walked at run time.
pub const MOST_UNROLLED: usize = 32;

/// The length of a state's path, or `None` if its parents form a cycle.
pub const fn depth(parents: &[Option<usize>], mut state: usize) -> Option<usize> {
    let mut depth = 1;
    while let Some(parent) = parents[state] {
        if depth == parents.len() {
            return None;
        }
        state = parent;
        depth += 1;
    }
    Some(depth)
}

/// A state's path.
pub const fn ancestry<S: Copy, const DEPTH: usize>(
    all: &[S],
    parents: &[Option<usize>],
    mut state: usize,
) -> [S; DEPTH] {
    let mut path = [all[state]; DEPTH];
    let mut level = DEPTH - 1;
    while let Some(parent) = parents[state] {
        level -= 1;
        path[level] = all[parent];
        state = parent;
    }
    path
}
