//! Bytes become XML elements that remember their places.

use std::sync::Arc;

use quick_xml::Reader;
use quick_xml::errors::{Error as XmlError, IllFormedError};
use quick_xml::events::attributes::AttrError;
use quick_xml::events::{BytesStart, Event};

use crate::diagnostic::{SourceFile, clipped, quoted};
use crate::limits::{too_deep, too_many_nodes};

use crate::text::{Attribute, SpannedText, value_of};
use crate::{Diagnostic, Result, Span, limits};

/// `<root>` and `<BehaviorTree>` stand above a tree's top node.
const LEVELS_ABOVE_A_TREE: usize = 2;

#[derive(Debug)]
pub(crate) struct Element {
    pub tag: Span,
    pub attributes: Box<[Attribute]>,
    pub children: Vec<Element>,
    /// The first text inside it that is not white space.
    pub text: Option<Span>,
}

impl Element {
    pub fn tag(&self) -> &str {
        self.tag.text()
    }

    pub fn get(&self, name: &str) -> Option<&SpannedText> {
        value_of(&self.attributes, name)
    }
}

/// Reads a file by its byte-order mark or declared encoding. What does not fit becomes U+FFFD,
/// which does no harm in a comment and is refused in a tag.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let declared = match Reader::from_reader(bytes).read_event() {
        Ok(Event::Decl(declaration)) => declaration.encoder(),
        _ => None,
    };
    // A declaration that can be read as ASCII is not in UTF-16, whatever it says.
    let encoding = declared.map_or(encoding_rs::UTF_8, |declared| declared.output_encoding());
    encoding.decode(bytes).0.into_owned()
}

/// Gives the top element of a file, and the start of any matter after it, which BehaviorTree.CPP
/// does not read. `parts` counts the elements and attributes of all files.
pub(crate) fn parse(
    source: &Arc<SourceFile>,
    parts: &mut usize,
) -> Result<(Element, Option<Span>)> {
    let mut reader = Reader::from_str(source.text());
    reader.config_mut().allow_dangling_amp = true;
    let mut parser = ElementParser {
        source,
        parts,
        open: Vec::new(),
        top: None,
        nodes_in_tree: 0,
    };
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event();
        let end = reader.buffer_position() as usize;
        let text = source.text().get(start..end).unwrap_or_default();
        match event {
            Ok(Event::Eof) => return Ok((parser.finish()?, None)),
            Ok(Event::Comment(_) | Event::PI(_)) => {}
            _ if parser.top.is_some() && (event.is_err() || !text.trim().is_empty()) => {
                return Ok((
                    parser.finish()?,
                    Some(source.span(end - text.trim_start().len()..end)),
                ));
            }
            Ok(Event::Start(tag)) => parser.open(&tag)?,
            Ok(Event::End(_)) => parser.close(),
            Ok(Event::Empty(tag)) => {
                parser.open(&tag)?;
                parser.close();
            }
            Ok(Event::Text(_) | Event::CData(_) | Event::GeneralRef(_)) => parser.text(text)?,
            Ok(_) => {}
            Err(error) => return Err(parser.malformed(error, reader.error_position() as usize)),
        }
    }
}

struct ElementParser<'a> {
    source: &'a Arc<SourceFile>,
    parts: &'a mut usize,
    open: Vec<Element>,
    top: Option<Element>,
    nodes_in_tree: usize,
}

impl ElementParser<'_> {
    fn open(&mut self, start: &BytesStart) -> Result<()> {
        self.check_encoding(start)?;
        let tag = self.source.span_of(start.name().0);
        check_name(&tag)?;
        let attributes = self.attributes(start, &tag)?;
        self.count(&tag, attributes.len())?;
        self.open.push(Element {
            tag,
            attributes,
            children: Vec::new(),
            text: None,
        });
        Ok(())
    }

    fn check_encoding(&self, tag: &str) -> Result<()> {
        let Some(undecoded) = tag.matches(char::REPLACEMENT_CHARACTER).next() else {
            return Ok(());
        };
        let message = "this character is not in the file's encoding";
        Err(
            Diagnostic::error(&self.source.span_of(undecoded), message).help(concat!(
                "save the file as UTF-8, or name its encoding in the first line: ",
                r#"`<?xml version="1.0" encoding="ISO-8859-1"?>`"#
            )),
        )
    }

    /// Stops at a limit, before the rest of the file costs time and memory.
    fn count(&mut self, tag: &Span, attributes: usize) -> Result<()> {
        if self.open.len() >= LEVELS_ABOVE_A_TREE + limits::LEVELS {
            return Err(too_deep(tag));
        }
        self.nodes_in_tree = match self.open.get(1) {
            Some(section) if section.tag() == "BehaviorTree" => self.nodes_in_tree + 1,
            _ => 0,
        };
        if self.nodes_in_tree > limits::NODES {
            return Err(too_many_nodes(tag));
        }
        *self.parts += 1 + attributes;
        if *self.parts > limits::TOTAL_PARTS {
            let limit = limits::TOTAL_PARTS;
            let message = format!("the files pass the limit of {limit} elements and attributes");
            return Err(Diagnostic::error(tag, message).help("leave out the trees not in use"));
        }
        Ok(())
    }

    fn attributes(&self, start: &BytesStart, tag: &Span) -> Result<Box<[Attribute]>> {
        let mut attributes = Vec::new();
        for attribute in start.attributes() {
            let attribute = attribute.map_err(|error| self.bad_attribute(error, start))?;
            let name = self.source.span_of(attribute.key.0);
            check_name(&name)?;
            if attributes.len() == limits::ATTRIBUTES_PER_ELEMENT {
                let (tag, limit) = (quoted(tag.text()), limits::ATTRIBUTES_PER_ELEMENT);
                let message = format!("{tag} passes the limit of {limit} attributes");
                return Err(Diagnostic::error(&name, message));
            }
            let value = SpannedText::of_value(self.source.span_of(&attribute.value));
            let name = name.into();
            attributes.push(Attribute { name, value });
        }
        Ok(attributes.into())
    }

    fn bad_attribute(&self, error: AttrError, start: &BytesStart) -> Diagnostic {
        let (at, message) = match error {
            AttrError::ExpectedName(at) => (at, "an attribute has no name"),
            AttrError::ExpectedEq(at) => (at, "an attribute's name has no `=` after it"),
            AttrError::ExpectedValue(at) => (at, "an attribute has no value"),
            AttrError::UnquotedValue(at) => (at, "an attribute's value is not in quotes"),
            AttrError::ExpectedQuote(at, _) => (at, "an attribute's quote is never closed"),
            AttrError::Duplicated(at, _) => {
                let name = start.get(at..).unwrap_or_default().split('=').next();
                let name = name.unwrap_or_default().trim_end();
                let message = format!("the attribute {} is given twice", quoted(name));
                return Diagnostic::error(&self.source.span_of(name), message).help("remove one");
            }
        };
        Diagnostic::error(&self.source.span_of(start).part(at..at + 1), message)
            .help(r#"write `<Node name="value"/>`, with `&quot;` for a quote inside the value"#)
    }

    fn close(&mut self) {
        let mut closed = self.open.pop();
        if let Some(closed) = &mut closed {
            closed.children.shrink_to_fit();
        }
        match self.open.last_mut() {
            Some(parent) => parent.children.extend(closed),
            None => self.top = closed,
        }
    }

    fn text(&mut self, text: &str) -> Result<()> {
        let text = text.trim();
        if text.is_empty() {
            return Ok(());
        }
        let span = self.source.span_of(text);
        let Some(element) = self.open.last_mut() else {
            let message = "this is not XML: there is text before the `<root>` element";
            return Err(Diagnostic::error(&span, message).help(SHAPE_OF_A_FILE));
        };
        element.text.get_or_insert(span);
        Ok(())
    }

    fn finish(self) -> Result<Element> {
        if let Some(element) = self.open.last() {
            let tag = clipped(element.tag(), 80);
            let message = format!("the file ends before `<{tag}>` is closed");
            return Err(Diagnostic::error(&element.tag, message).help(format!(
                "add `</{tag}>`, or see whether the file was cut short"
            )));
        }
        self.top.ok_or_else(|| {
            let start = self.source.span(0..0);
            Diagnostic::error(&start, "the file is empty: it holds no element")
                .help(SHAPE_OF_A_FILE)
        })
    }

    fn malformed(&self, error: XmlError, at: usize) -> Diagnostic {
        let span = self.source.span(at..at + 1);
        if let XmlError::IllFormed(IllFormedError::MismatchedEndTag { found, .. }) = &error
            && let Some(open) = self.open.last()
        {
            let (found, tag) = (clipped(found, 80), clipped(open.tag(), 80));
            let message = format!("`</{found}>` does not close `<{tag}>`");
            return Diagnostic::error(&span, message)
                .also(&open.tag, "this is still open")
                .help(format!(
                    "close it with `</{tag}>`, or end its tag with `/>`"
                ));
        }
        let cause = std::error::Error::source(&error).unwrap_or(&error);
        let cause = clipped(&cause.to_string(), 200);
        Diagnostic::error(&span, format!("the XML is malformed: {cause}"))
    }
}

pub(crate) const SHAPE_OF_A_FILE: &str = concat!(
    "a tree file looks like ",
    r#"`<root BTCPP_format="4"><BehaviorTree ID="Main">…</BehaviorTree></root>`"#
);

pub(crate) fn is_name(text: &str) -> bool {
    let is_allowed =
        |byte: u8| !byte.is_ascii() || byte.is_ascii_alphanumeric() || b"_-.:".contains(&byte);
    !text.is_empty() && text.bytes().all(is_allowed)
}

/// quick-xml takes anything for a name, so a forgotten `>` would swallow the next tag.
fn check_name(name: &Span) -> Result<()> {
    let text = name.text();
    if is_name(text) {
        return Ok(());
    }
    let message = format!("{} is not an XML name", quoted(text));
    Err(Diagnostic::error(name, message).help(concat!(
        "look for a missing `>` or quote before it; ",
        r#"a node with other signs in its name is written `<Action ID="…"/>`"#
    )))
}
