fn main() {
    ticktree_xml::generate::Build::new("trees/patrol.xml")
        // Lets an update have any script. It costs flash only in firmware that loads tables.
        .table_reals_and_texts()
        .run();
}
