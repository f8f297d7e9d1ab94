fn is_clear(_: &mut ()) -> ticktree::Answer {
    ticktree::Answer::Running
}

ticktree::tree! {
    struct Tree for () { condition(is_clear) }
}

fn main() {}
