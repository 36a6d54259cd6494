# To use this elsewhere, replace `./` with OWNER/grantfence@COMMIT and drop `config`.
name: Boundary

on:
  pull_request:

permissions:
  actions: read # upload-sarif needs it in a private repository
  contents: read
  security-events: write

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./
        with:
          config: .ci/grantfence.yml
