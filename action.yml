name: Weir
description: Tell a pull request which Terraform workspaces it would break, and keep Weir's scans of the default branch fresh.
branding: { icon: git-pull-request, color: blue }

inputs:
  url:
    description: The address of your Weir server.
    required: true
  token:
    description: A Weir API token. Checking takes the viewer role, and recording scans the reporter role.
    required: true
  organization:
    description: The Terraform organization, if the token sees several.
  command:
    description: check, scan or auto. With auto, a push, schedule or manual run of the default branch is scanned, and all else is checked.
    default: auto
  directory:
    description: The folder to look through.
    default: "."
  workspace:
    description: The workspace whose root module the folder is. By default Weir matches folders to workspaces.
  plan:
    description: A file with the output of terraform show -json, to check as well.
  trust-modules:
    description: The sources of modules that are not installed and read no workspace, one on each line. A * stands for any text.
  tfe-token:
    description: A token that may read the workspaces' variables. It is needed where a read depends on one, and is not sent to Weir.
  tfe-address:
    description: The address of Terraform Enterprise. HCP Terraform by default.
  no-workspace-vars:
    description: true if all values are in the code, so that no variable has to be read.
    default: "false"
  program:
    description: The path of a weir program on the runner. By default it is built from this action's source.

runs:
  using: composite
  steps:
    - if: inputs.program == ''
      uses: actions/setup-go@v5
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/action.sh"'
      # Inputs go through the environment, so that none is ever read as a part of the script.
      env:
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        INPUT_URL: ${{ inputs.url }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_ORGANIZATION: ${{ inputs.organization }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_DIRECTORY: ${{ inputs.directory }}
        INPUT_WORKSPACE: ${{ inputs.workspace }}
        INPUT_PLAN: ${{ inputs.plan }}
        INPUT_TRUST_MODULES: ${{ inputs.trust-modules }}
        INPUT_TFE_TOKEN: ${{ inputs.tfe-token }}
        INPUT_TFE_ADDRESS: ${{ inputs.tfe-address }}
        INPUT_NO_WORKSPACE_VARS: ${{ inputs.no-workspace-vars }}
        INPUT_PROGRAM: ${{ inputs.program }}
