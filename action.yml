name: vault-lint
description: Fail a pull request on the links and notes that it breaks in a Markdown vault.
branding:
  icon: link
  color: purple

inputs:
  vault:
    description: The vault's folder. By default it is found.
  since:
    description: The commit, branch or tag to compare with. By default, the base of the pull request or push.
  whole-vault:
    description: Set to true to fail on old findings too, but for those in the baseline.
    default: "false"
  args:
    description: Further arguments of `vault-lint check`, such as `--strict`, quoted as in a shell.
  sarif-file:
    description: Also write the whole vault's findings to this file, as SARIF.
  working-directory:
    description: Where the repository is checked out.
    default: "."

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.13"
        update-environment: false

    # -P keeps Python from importing files of the repository that is being checked.
    # In a container job the tool cache is mounted elsewhere than Python was built for, so it has to be
    # told where its libpython is. setup-python would tell the whole job; we tell only our own steps.
    # To save time, the environment has no pip, no library that `check` does without, and a copy of the
    # package in place of a built wheel. Python compiles only the modules that it imports.
    - id: install
      shell: bash
      env:
        BASE_PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        venv="$RUNNER_TEMP/vault-lint"
        if [ "$RUNNER_OS" = Windows ]; then python="$venv/Scripts/python"; else python="$venv/bin/python"; fi
        libraries="${LD_LIBRARY_PATH:-}"
        if [ "$RUNNER_OS" = Linux ]; then libraries="${BASE_PYTHON%/bin/*}/lib${libraries:+:$libraries}"; fi
        export LD_LIBRARY_PATH="$libraries"
        "$BASE_PYTHON" -P -m venv --without-pip "$venv"
        "$python" -P - "$GITHUB_ACTION_PATH" > "$venv/requirements.txt" <<'END'
        import pathlib, shutil, sys, sysconfig, tomllib
        action, copy = pathlib.Path(sys.argv[1]), pathlib.Path(sysconfig.get_path("purelib"), "vault_lint")
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(action / "src/vault_lint", copy)
        needed = tomllib.loads((action / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
        unused = ("jinja2", "prompt-toolkit", "rich", "tomlkit")
        print(*(line for line in needed if not line.startswith(unused)), sep="\n")
        END
        "$BASE_PYTHON" -P -m pip --python "$venv" install --quiet --disable-pip-version-check \
          --no-compile --no-warn-script-location --requirement "$venv/requirements.txt"
        echo "python=$python" >> "$GITHUB_OUTPUT"
        echo "libraries=$libraries" >> "$GITHUB_OUTPUT"

    - id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        LIBRARIES: ${{ steps.install.outputs.libraries }}
        INPUT_VAULT: ${{ inputs.vault }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_WHOLE_VAULT: ${{ inputs.whole-vault }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        LD_LIBRARY_PATH="$LIBRARIES" "$PYTHON" -P "$GITHUB_ACTION_PATH/.github/action/check.py"
