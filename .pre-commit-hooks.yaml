- id: grantfence-scan
  name: grantfence scan
  description: Looks for capability-boundary faults in Python, TypeScript, JavaScript and C source.
  entry: scripts/ci/pre-commit
  language: script
  types_or: [python, c, ts, tsx, javascript, jsx]
  # The rules follow state from file to file, so the scan takes the whole project.
  pass_filenames: false
