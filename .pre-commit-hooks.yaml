- id: planproof-lint
  name: planproof lint
  description: Report the mistakes in PDDL domains and problems
  entry: planproof lint --by-name
  language: python
  files: (?i)(\.pddl|(^|/)domain\.toml)$
  # A problem must come in the same call as its domain.
  require_serial: true
