ticktree::tree! {
    struct Unknown for () { Sequence { drive } }
}

ticktree::tree! {
    struct Threshold for () { ReactiveParallel(threshold = 2) { AlwaysSuccess } }
}

ticktree::tree! {
    struct Childless for () { Sequence { Inverter } }
}

ticktree::tree! {
    struct NoTime for () { Timeout { AlwaysSuccess } }
}

ticktree::table! {
    static MISSPELT for () { RunOnce(then_skips = true) { AlwaysSuccess } }
}

fn main() {}
