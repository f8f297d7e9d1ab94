fn main() {
    ticktree_xml::generate::Build::new("trees/valve.xml")
        .with_table()
        .run();
}
