struct Robot;
struct Oven;

fn is_hot(_: &mut Oven) -> bool {
    true
}

ticktree::tree! {
    struct Tree for Robot { condition(is_hot) }
}

fn main() {}
