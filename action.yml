name: grantfence
description: Checks an agent gateway's capability boundary, before merge or nightly.
branding:
  icon: shield
  color: blue

inputs:
  mode:
    description: check (a pull request), shard (one machine of a night) or gather (after the shards)
    default: check
  config:
    description: The configuration, if it is not grantfence.yml
    default: ""
  time:
    description: Seconds, in place of the configuration's
    default: ""
  arguments:
    description: More options for `grantfence check`, split at white space
    default: ""
  shard:
    description: In shard mode, this shard's name
    default: ""
  shards:
    description: In gather mode, how many shards must arrive
    default: ""
  passphrase:
    description: Encrypts the nightly artifacts and cache, which hold reproducers
    default: ""
  show-findings:
    description: Whether a nightly run prints its findings in the log
    default: "false"
  upload-sarif:
    description: Whether findings go to code scanning, which needs `security-events` write access
    default: "true"
  name:
    description: Keeps the artifacts, cache and alerts of two uses in one repository apart
    default: grantfence

outputs:
  folder:
    description: Holds reports/, shards/ and night/
    value: ${{ runner.temp }}/${{ inputs.name }}

runs:
  using: composite
  steps:
    - if: inputs.mode != 'check'
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/${{ inputs.name }}/night
        key: ${{ inputs.name }}-night-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ inputs.name }}-night-

    - if: inputs.mode == 'gather'
      uses: actions/download-artifact@v7
      with:
        pattern: ${{ inputs.name }}-shard-*
        path: ${{ runner.temp }}/${{ inputs.name }}/shards
        merge-multiple: true

    - shell: bash
      run: exec "$GITHUB_ACTION_PATH/scripts/ci/action"
      env:
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_TIME: ${{ inputs.time }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_SHARDS: ${{ inputs.shards }}
        REPOSITORY_IS_PRIVATE: ${{ github.event.repository.private }}
        GRANTFENCE_BUILD: ${{ runner.temp }}/grantfence-build
        GRANTFENCE_CONFIG: ${{ inputs.config }}
        GRANTFENCE_PASSPHRASE: ${{ inputs.passphrase }}
        GRANTFENCE_SHOW_FINDINGS: ${{ inputs.show-findings }}
        GRANTFENCE_WORK: ${{ runner.temp }}/${{ inputs.name }}

    - if: failure() && inputs.mode == 'check'
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.name }}-reports
        path: ${{ runner.temp }}/${{ inputs.name }}/reports
        overwrite: true

    - if: always() && inputs.mode == 'shard'
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.name }}-shard-${{ inputs.shard }}
        path: ${{ runner.temp }}/${{ inputs.name }}/shards
        retention-days: 7
        overwrite: true

    - if: always() && inputs.mode == 'gather'
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.name }}-night
        path: ${{ runner.temp }}/${{ inputs.name }}/night
        overwrite: true

    - if: always() && inputs.mode == 'gather'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/${{ inputs.name }}/night
        key: ${{ inputs.name }}-night-${{ github.run_id }}-${{ github.run_attempt }}

    - if: ${{ !cancelled() && inputs.mode != 'shard' && inputs.upload-sarif == 'true' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ runner.temp }}/${{ inputs.name }}/reports/report.sarif
        category: ${{ inputs.name }}
