#!/usr/bin/env bash
# The script of the GitHub action. action.yml sets its variables.
set -euo pipefail

fail() {
	echo "::error title=Weir::$1"
	exit 1
}

# Only code that has been merged is recorded. Other events, such as pull_request_target, also run on the default branch.
choose_command() {
	case $GITHUB_EVENT_NAME in
	schedule) echo scan ;;
	push | workflow_dispatch) if [[ $GITHUB_REF == "refs/heads/$DEFAULT_BRANCH" ]]; then echo scan; else echo check; fi ;;
	*) echo check ;;
	esac
}

scan() {
	local log status=0 resume=$RANDOM$RANDOM$RANDOM$RANDOM
	log=$(mktemp "$RUNNER_TEMP/weir.XXXXXX")
	# The output holds file names, which the runner must not take for its own commands.
	echo "::stop-commands::$resume"
	"$weir" scan "${flags[@]}" -- "$INPUT_DIRECTORY" | tee "$log" || status=$?
	echo "::$resume::"
	{
		printf '### Weir: scan\n\n'
		grep -E '^(Scanned|Recorded) [0-9]' "$log" || echo "The scan failed. The job's log says why."
	} >>"$GITHUB_STEP_SUMMARY"
	if ((status == 2)) && grep -q '^Recorded [0-9]' "$log"; then
		echo "::warning title=Weir::The scans were recorded, but some are incomplete. The log says what Weir could not read."
		return
	fi
	return $status
}

command=$INPUT_COMMAND
case $command in
auto) command=$(choose_command) ;;
check | scan) ;;
*) fail "The input command must be auto, check or scan." ;;
esac
[[ $INPUT_URL ]] || fail "The input url is empty. Give it the address of your Weir server."
[[ $INPUT_TOKEN ]] || fail "The input token is empty. GitHub gives no secrets to pull requests from forks or from Dependabot."

export WEIR_URL=$INPUT_URL WEIR_TOKEN=$INPUT_TOKEN
[[ -z $INPUT_TFE_TOKEN ]] || export TFE_TOKEN=$INPUT_TFE_TOKEN
flags=("--no-workspace-vars=$INPUT_NO_WORKSPACE_VARS")
[[ -z $INPUT_TFE_ADDRESS ]] || flags+=("--tfe-address=$INPUT_TFE_ADDRESS")
[[ -z $INPUT_ORGANIZATION ]] || flags+=("--org=$INPUT_ORGANIZATION")
[[ -z $INPUT_WORKSPACE ]] || flags+=("--workspace=$INPUT_WORKSPACE")
while IFS=$' \t\r' read -r source; do
	[[ -z $source ]] || flags+=("--trust-module=$source")
done <<<"$INPUT_TRUST_MODULES"

weir=${INPUT_PROGRAM:-$RUNNER_TEMP/weir}
[[ $INPUT_PROGRAM ]] || go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$weir" ./cmd/weir

if [[ $command == scan ]]; then
	scan
else
	[[ -z $INPUT_PLAN ]] || flags+=("--plan=$INPUT_PLAN")
	"$weir" check "${flags[@]}" --format=github --summary="$GITHUB_STEP_SUMMARY" -- "$INPUT_DIRECTORY"
fi
