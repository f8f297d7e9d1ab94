//! `#[cfg(…)]` on a node.
//!
//! A macro cannot tell whether a condition holds. So it calls itself twice, with the node and
//! without, each call under a `cfg` of its own, and the compiler expands only one.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;

/// The two calls, if any node has a condition.
pub fn split(input: &TokenStream, this_macro: &TokenStream) -> Option<TokenStream> {
    let CfgVariants {
        condition,
        with,
        without,
    } = within_braces(&input.clone().into_iter().collect::<Vec<_>>())?;
    Some(quote! {
        #[cfg(all #condition)] #this_macro! { #with }
        #[cfg(not #condition)] #this_macro! { #without }
    })
}

struct CfgVariants {
    /// With its parentheses.
    condition: Group,
    with: TokenStream,
    without: TokenStream,
}

fn within_braces(tokens: &[TokenTree]) -> Option<CfgVariants> {
    tokens.iter().enumerate().find_map(|(position, token)| {
        let TokenTree::Group(braces) = token else {
            return None;
        };
        if braces.delimiter() != Delimiter::Brace {
            return None;
        }
        let children: Vec<_> = braces.stream().into_iter().collect();
        let inner = among(&children).or_else(|| within_braces(&children))?;
        let (before, after) = (&tokens[..position], &tokens[position + 1..]);
        let [with, without] = [inner.with, inner.without]
            .map(|children| quote!(#(#before)* { #children } #(#after)*));
        Some(CfgVariants {
            condition: inner.condition,
            with,
            without,
        })
    })
}

fn among(nodes: &[TokenTree]) -> Option<CfgVariants> {
    let (start, condition) = nodes
        .windows(2)
        .enumerate()
        .find_map(|(start, pair)| Some((start, condition(pair)?)))?;
    let (before, rest) = (&nodes[..start], &nodes[start + 2..]);
    let after = rest
        .iter()
        .skip_while(|token| !is_punct(token, ','))
        .skip(1);
    Some(CfgVariants {
        condition,
        with: quote!(#(#before)* #(#rest)*),
        without: quote!(#(#before)* #(#after)*),
    })
}

fn condition(pair: &[TokenTree]) -> Option<Group> {
    let [hash, TokenTree::Group(attribute)] = pair else {
        return None;
    };
    match &attribute.stream().into_iter().collect::<Vec<_>>()[..] {
        [TokenTree::Ident(name), TokenTree::Group(condition)]
            if is_punct(hash, '#') && name == "cfg" =>
        {
            Some(condition.clone())
        }
        _ => None,
    }
}

fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}
