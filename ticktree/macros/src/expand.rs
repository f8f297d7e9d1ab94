//! Turns a declaration into either form of a tree.

use proc_macro2::{Group, Literal, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Expr, Result};
use ticktree_codegen::{ControlCode, GlueCode, Graph, LeafCode, StructField};
use ticktree_core::table::Table;

use crate::syntax::{LeafCall, TreeDeclaration};

pub fn compiled(declaration: TreeDeclaration) -> Result<TokenStream> {
    let graph = lower(&declaration, "struct")?;
    let TreeDeclaration {
        attributes,
        visibility,
        name,
        context,
        ..
    } = &declaration;
    let mut pasted = UserTokens::default();

    // Each leaf gets a function of its own, so that the user's names never meet generated ones.
    let mut functions = TokenStream::new();
    let mut function = |role: &str, id: usize, user: &Expr, output: TokenStream| {
        let name = format_ident!("{role}_{id}");
        let argument = syn::Ident::new("context", proc_macro2::Span::mixed_site());
        let call = quote_spanned!(user.span()=> ::ticktree::support::call_leaf::<#context, #output>(#argument, #user));
        functions.extend(quote! {
            #[inline(always)]
            fn #name(#argument: &mut #context) -> #output { #call }
        });
        format!("Self::{name}(context)")
    };
    let leaves = declaration
        .leaves
        .iter()
        .enumerate()
        .map(|(id, leaf)| match leaf {
            LeafCall::Condition(call) => LeafCode {
                call: function("condition", id, call, quote!(bool)),
                halt: None,
            },
            LeafCall::Action { call, halt } => LeafCode {
                call: function("action", id, call, quote!(::ticktree::Answer)),
                halt: halt
                    .as_ref()
                    .map(|halt| function("halt", id, halt, quote!(()))),
            },
        });
    let leaves = leaves.collect();

    let fields = declaration
        .controls
        .iter()
        .enumerate()
        .map(|(id, control)| StructField {
            header: String::new(),
            name: format!("control_{id}"),
            ty: pasted.keep(&control.ty),
            initial: pasted.keep(&control.initial),
        });
    let fields: Vec<_> = fields.collect();
    let glue = GlueCode {
        header: pasted.keep(quote!(#(#attributes)* #visibility)),
        name: name.to_string(),
        context: pasted.keep(context),
        controls: fields
            .iter()
            .map(|field| ControlCode {
                place: format!("self.{}", field.name),
                ..ControlCode::default()
            })
            .collect(),
        fields,
        leaves,
        node_names: node_names(&declaration),
        description: Some(declaration.description.to_rust()),
        ..GlueCode::default()
    };
    let tree = pasted.put_back(graph.print(&glue).parse()?);
    Ok(quote! { #tree #[allow(dead_code, clippy::unused_unit)] impl #name { #functions } })
}

pub fn table(declaration: TreeDeclaration) -> Result<TokenStream> {
    let graph = lower(&declaration, "static")?;
    if let Some(control) = declaration.controls.first() {
        let remedy = "a table gets its control nodes from `Bindings`: build it with `Builder`, or use `tree!`";
        return Err(Error::new(control.ty.span(), remedy));
    }
    let TreeDeclaration {
        attributes,
        visibility,
        name,
        context,
        leaves,
        ..
    } = &declaration;
    let bytes = graph
        .table()
        .map_err(|error| Error::new(name.span(), error))?;
    let cells = Table::from_bytes(&bytes).map_or(0, Table::cells);
    // Tables of one type share one copy of the interpreter, which is worth some unused leaves.
    let unused = leaves.len()..leaves.len().next_multiple_of(8);
    let (leaf_count, names, bytes) = (
        unused.end,
        node_names(&declaration),
        Literal::byte_string(&bytes),
    );
    let unused = unused.map(|_| quote!(condition(|_| false)));
    let leaves = leaves.iter().map(|leaf| match leaf {
        LeafCall::Condition(call) => quote!(condition(#call)),
        LeafCall::Action { call, halt: None } => quote!(action(#call)),
        LeafCall::Action {
            call,
            halt: Some(halt),
        } => quote!(haltable(#call, #halt)),
    });
    let leaves = leaves.chain(unused);
    let description: TokenStream = declaration.description.to_rust().parse()?;
    Ok(quote! {
        #(#attributes)*
        #[allow(long_running_const_eval)]
        #visibility static #name: ::ticktree::table::StaticTable<#context, #leaf_count, #cells> =
            ::ticktree::table::StaticTable::new(
                #bytes,
                &::ticktree::table::Leaves::new([#(::ticktree::table::Leaf::<#context>::#leaves),*])
                    .described_by(#description),
                &[#(#names),*],
            );
    })
}

fn lower(declaration: &TreeDeclaration, keyword: &str) -> Result<Graph> {
    if declaration.keyword != keyword {
        return Err(Error::new(
            declaration.keyword.span(),
            format!("expected `{keyword}`"),
        ));
    }
    Graph::from_nodes(&declaration.nodes, false).map_err(|error| {
        let span = error.node().map_or(declaration.name.span(), |node| {
            declaration.spans[node.index()]
        });
        Error::new(span, error)
    })
}

fn node_names(declaration: &TreeDeclaration) -> Vec<String> {
    let nodes = declaration.description.nodes.iter();
    nodes.map(|node| node.name.clone()).collect()
}

/// The user's tokens, which pass through the printer as placeholders so that they keep their spans.
#[derive(Default)]
struct UserTokens(Vec<TokenStream>);

impl UserTokens {
    const PREFIX: &str = "__pasted_";

    fn keep(&mut self, tokens: impl ToTokens) -> String {
        self.0.push(tokens.into_token_stream());
        format!("{}{}", Self::PREFIX, self.0.len() - 1)
    }

    fn put_back(&self, tokens: TokenStream) -> TokenStream {
        let replace = |token: TokenTree| match &token {
            TokenTree::Group(group) => {
                Group::new(group.delimiter(), self.put_back(group.stream())).into_token_stream()
            }
            TokenTree::Ident(name) => match name
                .to_string()
                .strip_prefix(Self::PREFIX)
                .map(str::parse::<usize>)
            {
                Some(Ok(index)) => self.0[index].clone(),
                _ => token.into(),
            },
            _ => token.into(),
        };
        tokens.into_iter().map(replace).collect()
    }
}
