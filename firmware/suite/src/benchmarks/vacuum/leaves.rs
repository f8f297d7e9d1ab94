//! The leaves of the robot vacuum.

tickbench_agent::leaves! {
    condition 0 is_lifted; condition 1 is_over_current; condition 2 sees_cliff; condition 3 is_bumped;
    condition 4 is_bin_full; condition 5 is_charging; condition 6 is_carpet;
    action 7 stop_motors; halt 7 halt_stop_motors;
    action 8 beep; halt 8 halt_beep;
    action 9 reverse; halt 9 halt_reverse;
    action 10 turn; halt 10 halt_turn;
    action 11 read_battery; halt 11 halt_read_battery;
    action 12 set_fan; halt 12 halt_set_fan;
    action 13 find_dock; halt 13 halt_find_dock;
    action 14 drive_to; halt 14 halt_drive_to;
    action 15 charge; halt 15 halt_charge;
    action 16 next_lane; halt 16 halt_next_lane;
    action 17 spin_brush; halt 17 halt_spin_brush;
}
