#!/usr/bin/env bash
# Checks or scans for the GitHub action. action.yml sets its variables.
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
	"$PROGRAM" scan "${flags[@]}" -- "$INPUT_DIRECTORY" | tee "$log" || status=$?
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

# actions/checkout fetches one commit, and a check needs the history back to where the branch began.
# If this fails, weir says which git fetch to run.
fetch_base() {
	local git=(git -C "$INPUT_DIRECTORY") depth=() head
	head=$("${git[@]}" rev-parse HEAD) || return 0
	for deeper in --depth=100 --unshallow; do
		"${git[@]}" merge-base HEAD "origin/$1" &>/dev/null && return
		if [[ $("${git[@]}" rev-parse --is-shallow-repository) == true ]]; then depth=("$deeper"); else depth=(); fi
		"${git[@]}" fetch --quiet --no-tags ${depth[@]+"${depth[@]}"} origin "+refs/heads/$1:refs/remotes/origin/$1" "$head" || return 0
	done
}

check() {
	local against=$INPUT_AGAINST verdict status=0
	[[ $against || $server ]] || against=origin/${GITHUB_BASE_REF:-$DEFAULT_BRANCH}
	[[ $against != origin/* ]] || fetch_base "${against#origin/}"
	[[ -z $against ]] || flags+=("--against=$against")
	[[ -z $INPUT_PLAN ]] || flags+=("--plan=$INPUT_PLAN")
	verdict=$(mktemp "$RUNNER_TEMP/weir.XXXXXX")
	"$PROGRAM" check "${flags[@]}" --format=github --summary="$verdict" -- "$INPUT_DIRECTORY" || status=$?
	# Otherwise the verdict on an earlier commit would stay in the comment.
	[[ -s $verdict ]] || printf "### Weir: the check could not run\n\nThe job's log says why.\n" >"$verdict"
	cat "$verdict" >>"$GITHUB_STEP_SUMMARY"
	if [[ $INPUT_COMMENT == true && $PULL_REQUEST ]] && ! "$GITHUB_ACTION_PATH/action/comment.sh" "$verdict"; then
		echo "::notice title=Weir::No comment was written. The job needs the permission pull-requests: write, which GitHub does not give to pull requests from forks."
	fi
	return $status
}

command=$INPUT_COMMAND
case $command in
auto) command=$(choose_command) ;;
check | scan) ;;
*) fail "The input command must be auto, check or scan." ;;
esac
[[ $INPUT_COMMENT == true || $INPUT_COMMENT == false ]] || fail "The input comment must be true or false."

server=
if [[ $INPUT_URL && $INPUT_TOKEN ]]; then
	server=true
	export WEIR_URL=$INPUT_URL WEIR_TOKEN=$INPUT_TOKEN
elif [[ $INPUT_TOKEN ]]; then
	fail "The input url is empty. Give it the address of the Weir server that the input token is for."
elif [[ $INPUT_URL && $command == scan ]]; then
	fail "The input token is empty, and recording scans takes one."
elif [[ $INPUT_URL ]]; then
	echo "::warning title=Weir::The input token is empty, so this check runs without the server. GitHub gives no secrets to pull requests from forks or from Dependabot."
elif [[ $INPUT_COMMAND == scan ]]; then
	fail "Recording scans takes a Weir server: set the inputs url and token."
elif [[ $command == scan ]]; then
	echo "With no server there is nothing to record for the default branch."
	exit
fi

[[ -z $INPUT_TFE_TOKEN ]] || export TFE_TOKEN=$INPUT_TFE_TOKEN
flags=("--no-workspace-vars=$INPUT_NO_WORKSPACE_VARS")
[[ -z $INPUT_TFE_ADDRESS ]] || flags+=("--tfe-address=$INPUT_TFE_ADDRESS")
[[ -z $INPUT_ORGANIZATION ]] || flags+=("--org=$INPUT_ORGANIZATION")
[[ -z $INPUT_WORKSPACE ]] || flags+=("--workspace=$INPUT_WORKSPACE")
while IFS=$' \t\r' read -r source; do
	[[ -z $source ]] || flags+=("--trust-module=$source")
done <<<"$INPUT_TRUST_MODULES"

if [[ $command == scan ]]; then scan; else check; fi
