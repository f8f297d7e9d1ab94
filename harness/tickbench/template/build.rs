fn main() {
    ticktree_xml::generate::build("trees/patrol.xml");
}
