//! Scripts, from text to values. Tests of whole trees are in `ticktree-tests`.

mod fuzz;
mod language;
mod types;

use ticktree_xml::blackboard::{Program, Purpose};
use ticktree_xml::{Definition, Diagnostic, Options, XmlTree};

/// A program of one `Script`, whose entries come from nowhere else.
fn compile(text: &str, purpose: Purpose) -> Result<Program, Diagnostic> {
    let mut options = Options::default();
    options.outside.purpose = purpose;
    let xml = XmlTree::element("Script", []).with("code", text).to_xml();
    Ok(Definition::parse(&xml, &options)?.blackboard().clone())
}
