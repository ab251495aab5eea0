name: Iris check
description: Judge AI agent traces, annotate the failures, and fail the job when the gate trips
branding:
  icon: eye
  color: purple

inputs:
  files:
    description: Files or folders of traces, one a line. Patterns such as runs/*.jsonl are expanded.
    required: true
  fail-on:
    description: The verdicts that fail the job, separated by commas. By default, any but a pass.
  min-pass-rate:
    description: The share of traces that must pass, such as 0.95. It replaces that default.
  baseline:
    description: A file of accepted findings, written by `iris check --update-baseline`.
  config:
    description: A settings file. By default, the nearest iris.toml or [tool.iris].
  eval-type:
    description: The one category of rules to run.
  from:
    description: The format of the files. By default it is detected.
  packs:
    description: More rule packs to install, one pip requirement a line, such as ./my-pack.
  working-directory:
    description: The folder that the other paths start from.
    default: .

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.11"
        update-environment: false

    # Inputs reach the scripts as variables, so that none can be read as shell code.
    - id: install
      name: Install Iris
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        PACKS: ${{ inputs.packs }}
      run: |
        venv="$RUNNER_TEMP/iris"
        "$PYTHON" -m venv --clear "$venv"
        if [ -d "$venv/Scripts" ]; then python="$venv/Scripts/python"; else python="$venv/bin/python"; fi
        printf '%s\n' "$PACKS" > "$venv/packs.txt"
        "$python" -m pip install --quiet --disable-pip-version-check -r "$venv/packs.txt" \
          "$GITHUB_ACTION_PATH"/packages/iris-{core,rules-safety,rules-quality}
        echo "python=$python" >> "$GITHUB_OUTPUT"

    - id: check
      name: Check traces
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        FILES: ${{ inputs.files }}
        FAIL_ON: ${{ inputs.fail-on }}
        MIN_PASS_RATE: ${{ inputs.min-pass-rate }}
        BASELINE: ${{ inputs.baseline }}
        CONFIG: ${{ inputs.config }}
        EVAL_TYPE: ${{ inputs.eval-type }}
        FROM: ${{ inputs.from }}
      run: |
        IFS=$'\r\n'
        # shellcheck disable=SC2206  # split at line ends, and expand patterns
        files=($FILES)
        "$PYTHON" -I -m iris_core check --report github \
          ${FAIL_ON:+"--fail-on=$FAIL_ON"} \
          ${MIN_PASS_RATE:+"--min-pass-rate=$MIN_PASS_RATE"} \
          ${BASELINE:+"--baseline=$BASELINE"} \
          ${CONFIG:+"--config=$CONFIG"} \
          ${EVAL_TYPE:+"--eval-type=$EVAL_TYPE"} \
          ${FROM:+"--from=$FROM"} \
          -- "${files[@]}" < /dev/null
