//! Checks the files in `definitions/` and turns them into Rust.

#[cfg(not(feature = "studies"))]
fn main() {}

#[cfg(feature = "studies")]
fn main() -> Result<(), ticktree_xml::Diagnostic> {
    ticktree_xml::generate::build("definitions/single_task.xml");
    ticktree_xml::generate::build("definitions/ready_then_task.xml");
    ticktree_chart::compile("definitions/drive_assist.json", "DriveAssist")
}
