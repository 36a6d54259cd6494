# To use this elsewhere, replace `./` with OWNER/grantfence@COMMIT and drop `config`.
name: Boundary, nightly

on:
  schedule:
    - cron: "23 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

# Two nights at once would each save a corpus that lacks the other's finds.
concurrency: grantfence-nightly

jobs:
  shard:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - { shard: 1, engine: libfuzzer }
          - { shard: 2, engine: libfuzzer }
          - { shard: 3, engine: afl }
          - { shard: 4, engine: afl }
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./
        with:
          mode: shard
          config: .ci/grantfence.yml
          shard: ${{ matrix.shard }}
          time: 3600
          arguments: --jobs 2 --engine ${{ matrix.engine }}
          passphrase: ${{ secrets.GRANTFENCE_PASSPHRASE }}

  gather:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    permissions:
      actions: read
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./
        with:
          mode: gather
          config: .ci/grantfence.yml
          shards: 4
          time: 300
          passphrase: ${{ secrets.GRANTFENCE_PASSPHRASE }}

  # grantfence's own readers. Leave this job out elsewhere.
  readers:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: scripts/fuzz-readers 600

  # grantfence's own tests with a newer compiler, and its package. Leave this job out elsewhere.
  platforms:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: scripts/test-matrix clang
      - run: sudo scripts/test-install
