//! The leaves that every form of every tree calls.

tickbench_agent::leaves! {
    action 0 a0; action 1 a1; action 2 a2; action 3 a3;
    action 4 a4; action 5 a5; action 6 a6; action 7 a7;
    halt 0 h0; halt 1 h1; halt 2 h2; halt 3 h3;
    halt 4 h4; halt 5 h5; halt 6 h6; halt 7 h7;
    condition 8 holds; condition 9 fails;
}
