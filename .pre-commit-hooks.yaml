# Each hook asks git what changed: pre-commit passes no deleted file, and deleting a note breaks links.
# The mode is part of `entry`, because a user's `args` would replace any that stood here.
- id: vault-lint
  name: vault-lint
  description: Fail on the links and notes that this commit breaks, anywhere in the vault.
  entry: vault-lint check --hook
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: vault-lint-all
  name: vault-lint (whole vault)
  description: Fail on any error in the vault, however old.
  entry: vault-lint check --hook --all
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: vault-lint-fix
  name: vault-lint (fix)
  description: Repair what this commit breaks, such as links to a renamed note, where that is safe.
  entry: vault-lint fix --hook
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"
