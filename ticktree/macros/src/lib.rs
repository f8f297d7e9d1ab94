//! The `tree!` and `table!` macros. Use them through the `ticktree` crate, which has examples.
//!
//! Both do their work while the firmware is compiled. `syntax` parses the input into a list of nodes,
//! and `settings` reads the built-in ones by the engine's table of nodes. `expand` has the engine lower
//! that list to a graph of ops, exactly as for a tree file. It then prints the graph as Rust for
//! `tree!`, or as the words of a table for `table!`. Before all that, `conditional` deals with any
//! `#[cfg(…)]` on a node.

mod conditional;
mod expand;
mod settings;
mod syntax;

use proc_macro::TokenStream;
use quote::quote;

/// Declares a struct that is a tree in the `compiled` form.
///
/// ```text
/// tree! {
///     pub struct Name for Context {
///         Control(setting = value) {
///             condition(function),
///             action(function, halt = function),
///             control(Type = first_value) { children },
///             #[cfg(feature = "optional")]
///             Decorator { child },
///         }
///     }
/// }
/// ```
///
/// Nodes and their settings have the names that they have in a tree file. The struct gets
/// `const fn new()`, `NODE_NAMES`, and impls of `Tree<Context>`, `Inspect` and `Default`.
#[proc_macro]
pub fn tree(input: TokenStream) -> TokenStream {
    run(input, quote!(::ticktree::tree), expand::compiled)
}

/// Declares a `static` that holds a tree in the `table` form, with its leaves, in flash.
///
/// The syntax is that of [`tree!`], with `static NAME` for `struct Name` and without `control`.
/// `NAME.start()` gives an idle tree.
#[proc_macro]
pub fn table(input: TokenStream) -> TokenStream {
    run(input, quote!(::ticktree::table), expand::table)
}

fn run(
    input: TokenStream,
    this_macro: proc_macro2::TokenStream,
    expand: fn(syntax::TreeDeclaration) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    let input = input.into();
    conditional::split(&input, &this_macro)
        .unwrap_or_else(|| {
            syn::parse2(input)
                .and_then(expand)
                .unwrap_or_else(syn::Error::into_compile_error)
        })
        .into()
}
