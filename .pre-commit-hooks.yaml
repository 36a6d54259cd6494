- id: grantfence-scan
  name: grantfence scan
  description: Looks for capability-boundary faults in Python and C source.
  entry: scripts/ci/pre-commit
  language: script
  types_or: [python, c]
  # The rules follow state from file to file, so the scan takes the whole project.
  pass_filenames: false
