//! Parses a macro's input into a list of nodes, parents first.

use proc_macro2::Span;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Error, Expr, Ident, Result, Token, Type, Visibility, braced, parenthesized, token,
};
use ticktree_codegen::{Description, NodeCategory, NodeInfo};
use ticktree_core::{ControlId, Hooks, LeafId, MAX_DEPTH, Node, NodeId};

use crate::settings::{self, WrittenSetting};

pub struct TreeDeclaration {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    /// `struct` or `static`.
    pub keyword: Ident,
    pub name: Ident,
    pub context: Type,
    /// Parents first, as [`Graph::from_nodes`](ticktree_codegen::Graph::from_nodes) takes them.
    pub nodes: Vec<(Option<NodeId>, Node, Hooks)>,
    /// By `NodeId`, where each is written.
    pub spans: Vec<Span>,
    /// Their names, for tools that read the firmware's file.
    pub description: Description<()>,
    pub leaves: Vec<LeafCall>,
    pub controls: Vec<ControlField>,
}

pub enum LeafCall {
    Action { call: Expr, halt: Option<Box<Expr>> },
    Condition(Expr),
}

pub struct ControlField {
    pub ty: Type,
    pub initial: Expr,
}

impl Parse for TreeDeclaration {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut declaration = Self {
            attributes: input.call(Attribute::parse_outer)?,
            visibility: input.parse()?,
            keyword: input.call(Ident::parse_any)?,
            name: input.parse()?,
            context: input.parse::<Token![for]>().and_then(|_| input.parse())?,
            nodes: Vec::new(),
            spans: Vec::new(),
            description: Description::default(),
            leaves: Vec::new(),
            controls: Vec::new(),
        };
        declaration.children(input, None, 1)?;
        Ok(declaration)
    }
}

impl TreeDeclaration {
    fn children(&mut self, input: ParseStream, parent: Option<NodeId>, depth: u16) -> Result<()> {
        if depth > MAX_DEPTH {
            return Err(input.error(format!("the tree has more than {MAX_DEPTH} levels")));
        }
        let children;
        braced!(children in input);
        while !children.is_empty() {
            let id = self.node(&children, parent, depth)?;
            if children.peek(token::Brace) {
                self.children(&children, Some(id), depth + 1)?;
            }
            if !children.is_empty() {
                children.parse::<Token![,]>()?;
            }
        }
        Ok(())
    }

    fn node(&mut self, input: ParseStream, parent: Option<NodeId>, depth: u16) -> Result<NodeId> {
        let kind: Ident = input.parse()?;
        let mut name = kind.to_string();
        let node = if ["action", "condition", "control"].contains(&name.as_str()) {
            let arguments;
            parenthesized!(arguments in input);
            let node;
            (node, name) = if kind == "control" {
                self.control(&arguments)?
            } else {
                self.leaf(&kind, &arguments)?
            };
            arguments.parse::<Option<Token![,]>>()?;
            node
        } else {
            let mut settings = Vec::new();
            if input.peek(token::Paren) {
                let list;
                parenthesized!(list in input);
                settings.extend(Punctuated::<WrittenSetting, Token![,]>::parse_terminated(
                    &list,
                )?);
            }
            settings::node(&kind, settings)?
        };
        self.nodes.push((parent, node, Hooks::NONE));
        self.spans.push(kind.span());
        self.description.nodes.push(NodeInfo {
            type_name: name.clone(),
            name,
            category: NodeCategory::of(node),
            depth: usize::from(depth) - 1,
        });
        Ok(NodeId(self.nodes.len() as u16 - 1))
    }

    fn leaf(&mut self, kind: &Ident, arguments: ParseStream) -> Result<(Node, String)> {
        let id = LeafId(self.leaves.len() as u16);
        let call: Expr = arguments.parse()?;
        let name = match &call {
            Expr::Path(function) => last_name(&function.path),
            _ => kind.to_string(),
        };
        if kind == "condition" {
            self.leaves.push(LeafCall::Condition(call));
            return Ok((Node::Condition(id), name));
        }
        let mut halt = None;
        if arguments.parse::<Option<Token![,]>>()?.is_some() && !arguments.is_empty() {
            let key: Ident = arguments.parse()?;
            if key != "halt" {
                return Err(Error::new(key.span(), "expected `halt = function`"));
            }
            arguments.parse::<Token![=]>()?;
            halt = Some(arguments.parse()?);
        }
        self.leaves.push(LeafCall::Action { call, halt });
        Ok((Node::Action(id), name))
    }

    fn control(&mut self, arguments: ParseStream) -> Result<(Node, String)> {
        let id = ControlId(self.controls.len() as u16);
        let ty: Type = arguments.parse()?;
        arguments.parse::<Token![=]>()?;
        let name = match &ty {
            Type::Path(ty) => last_name(&ty.path),
            _ => "control".into(),
        };
        self.controls.push(ControlField {
            ty,
            initial: arguments.parse()?,
        });
        Ok((Node::Custom(id), name))
    }
}

fn last_name(path: &syn::Path) -> String {
    path.segments
        .last()
        .map_or(String::new(), |segment| segment.ident.unraw().to_string())
}
