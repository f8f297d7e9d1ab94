# Copy this to .github/workflows/tickbench.yml in a project that `tickbench init` made.
#
# Repository variables:
#   TICKBENCH_GIT    the git URL to install Tickbench from
#   TICKBENCH_REV    the commit to install
#   TICKBENCH_BOARD  a board on your own runner, such as pico; without it, that job does not run
#
# Commit the results.json of a good run on each board as baselines/BOARD.json.
name: Tickbench

on:
  push:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  TICKBENCH_GIT: ${{ vars.TICKBENCH_GIT }}
  TICKBENCH_REV: ${{ vars.TICKBENCH_REV }}

jobs:
  virtual:
    name: Virtual board
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/cache@v4
        id: installed
        with:
          path: ~/.cargo/bin/tickbench
          key: tickbench-${{ runner.os }}-${{ vars.TICKBENCH_REV }}
      - name: Install Tickbench
        if: steps.installed.outputs.cache-hit != 'true'
        run: cargo install --locked --git "$TICKBENCH_GIT" --rev "$TICKBENCH_REV" tickbench
      - name: Scenarios, benchmarks and gates
        run: tickbench hil --board virtual-pico --baseline baselines/virtual-pico.json --out out/suite
      - name: Property tests
        if: ${{ !cancelled() }}
        run: tickbench hil --board virtual-pico --random 200 --seed "$GITHUB_RUN_NUMBER" --out out/random
      - name: Summary
        if: ${{ !cancelled() && hashFiles('out/*/report.md') != '' }}
        run: cat out/*/report.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: tickbench-virtual
          path: out

  board:
    name: Real board
    needs: virtual
    # Only code from people who can push is run on your own machine.
    if: vars.TICKBENCH_BOARD != '' && github.event_name != 'pull_request'
    runs-on: [self-hosted, linux]
    timeout-minutes: 30
    concurrency:
      group: tickbench-${{ vars.TICKBENCH_BOARD }}
    env:
      BOARD: ${{ vars.TICKBENCH_BOARD }}
    steps:
      - uses: actions/checkout@v5
      - name: Install Tickbench
        run: cargo install --locked --git "$TICKBENCH_GIT" --rev "$TICKBENCH_REV" tickbench
      - name: Scenarios, benchmarks and gates
        run: tickbench hil --board "$BOARD" --baseline "baselines/$BOARD.json" --out out/suite
      - name: Summary
        if: ${{ !cancelled() && hashFiles('out/*/report.md') != '' }}
        run: cat out/*/report.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: tickbench-board
          path: out
