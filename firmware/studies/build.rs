//! Checks the files in `definitions/` and turns them into Rust.

fn main() -> Result<(), ticktree_xml::Diagnostic> {
    ticktree_chart::compile("definitions/drive_assist.json", "DriveAssist")
}
