repos:
  - repo: local
    hooks:
      - id: grantfence-scan
        name: grantfence scan
        entry: scripts/run scan --config .ci/grantfence.yml
        language: script
        types_or: [python, c]
        pass_filenames: false
