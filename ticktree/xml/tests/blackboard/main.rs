//! Scripts, from text to values. Tests of whole trees are in `ticktree-generated`.

mod fuzz;
mod language;
mod types;

use ticktree_xml::blackboard::{
    Attribute, Builder, Error, Origin, Outside, Program, Purpose, Scope,
};

/// A program of one `Script`, whose entries come from nowhere else.
fn compile(text: &str, purpose: Purpose) -> Result<Program, Error> {
    let mut builder = Builder::new(&Outside::new(purpose));
    let origin = Origin(0);
    builder.effect(Scope::ROOT, Attribute { text, origin })?;
    builder.finish(&[])
}
