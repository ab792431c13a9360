name: Weir
description: Tell a pull request which Terraform workspaces it would break. It needs no server.
branding: { icon: git-pull-request, color: blue }

inputs:
  tfe-token:
    description: >-
      An HCP Terraform token that may read the workspaces, their runs and their variables. It is never sent to a Weir server.
      With neither this nor url, only the folders whose backend names a workspace are checked.
  tfe-address:
    description: The address of Terraform Enterprise. HCP Terraform by default.
  url:
    description: The address of your Weir server, if you have one.
  token:
    description: A token for that server. Checking takes the viewer role, and recording scans the reporter role.
  organization:
    description: The Terraform organization, if the token sees several.
  command:
    description: check, scan or auto. With auto, a push, schedule or manual run of the default branch is scanned if there is a server, and all else is checked.
    default: auto
  against:
    description: The git ref to compare with. With no server, the pull request's base branch or else the default branch.
  directory:
    description: The folder to look through.
    default: "."
  workspace:
    description: The workspace whose root module the folder is. By default Weir matches folders to workspaces.
  plan:
    description: A file with the output of terraform show -json, to check as well.
  trust-modules:
    description: The sources of modules that are not installed and read no workspace, one on each line. A * stands for any text.
  no-workspace-vars:
    description: true if all values are in the code, so that no variable has to be read.
    default: "false"
  comment:
    description: "true keeps one comment on the pull request up to date. The job needs the permission pull-requests: write."
    default: "true"
  github-token:
    description: The token that writes the comment.
    default: ${{ github.token }}
  program:
    description: The path of a weir program on the runner. By default a release's is downloaded, or else one is built from this action's source.

# Values go through the environment, so that none is ever read as a part of a script.
runs:
  using: composite
  steps:
    - id: find
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/program.sh" find'
      env:
        ACTION_REF: ${{ github.action_ref }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        INPUT_PROGRAM: ${{ inputs.program }}

    - if: steps.find.outputs.cache-key != ''
      uses: actions/setup-go@v5
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false # It takes its key only from files in the workspace, and this action's are not there.
    - id: restore
      if: steps.find.outputs.cache-key != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/weir-go
        key: ${{ steps.find.outputs.cache-key }}
        restore-keys: weir-go-${{ runner.os }}-${{ runner.arch }}-
    - if: steps.find.outputs.cache-key != ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/program.sh" build'
    # Saved here, as the step that actions/cache adds to the end of a job is skipped after a failed check.
    - if: steps.find.outputs.cache-key != '' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/weir-go
        key: ${{ steps.find.outputs.cache-key }}

    - shell: bash
      run: '"$GITHUB_ACTION_PATH/action/run.sh"'
      env:
        PROGRAM: ${{ steps.find.outputs.program }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        INPUT_URL: ${{ inputs.url }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_ORGANIZATION: ${{ inputs.organization }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_AGAINST: ${{ inputs.against }}
        INPUT_DIRECTORY: ${{ inputs.directory }}
        INPUT_WORKSPACE: ${{ inputs.workspace }}
        INPUT_PLAN: ${{ inputs.plan }}
        INPUT_TRUST_MODULES: ${{ inputs.trust-modules }}
        INPUT_TFE_TOKEN: ${{ inputs.tfe-token }}
        INPUT_TFE_ADDRESS: ${{ inputs.tfe-address }}
        INPUT_NO_WORKSPACE_VARS: ${{ inputs.no-workspace-vars }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
