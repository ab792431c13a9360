#!/usr/bin/env bash
# Usage: comment.sh FILE
# Makes that Markdown the action's one comment on the pull request. action.yml sets its variables.
set -euo pipefail

# api takes a method, a path and more options for curl. The token is in no argument, where other processes could see it.
api() {
	curl --config - --fail --silent --show-error --max-time 30 --request "$1" --header 'Accept: application/vnd.github+json' \
		"${@:3}" "$GITHUB_API_URL/$2" <<<"header = \"Authorization: Bearer $INPUT_GITHUB_TOKEN\""
}

# Jobs that check different things each keep a comment of their own.
marker="<!-- weir check $(printf '%s\n' "$INPUT_ORGANIZATION" "$INPUT_WORKSPACE" "$INPUT_DIRECTORY" | cksum | cut -d ' ' -f 1) -->"
comments=repos/$GITHUB_REPOSITORY/issues/$PULL_REQUEST/comments

# Anyone can type the marker, so the author counts too. The job's own token has no user, and writes as a bot.
me=$(api GET user 2>/dev/null | jq -r .login) || me=
id=
for page in {1..30}; do
	listed=$(api GET "$comments?per_page=100&page=$page")
	id=$(jq -r --arg marker "$marker" --arg me "$me" \
		'first(.[] | select((.body | startswith($marker)) and (if $me == "" then .user.type == "Bot" else .user.login == $me end)) | .id)' <<<"$listed")
	[[ -z $id && $(jq length <<<"$listed") == 100 ]] || break
done

# GitHub takes 65,536 characters.
jq --raw-input --slurp --arg marker "$marker" \
	'{body: ($marker + "\n" + if length > 60000 then (.[:60000] | split("\n") | .[:-1] | join("\n")) + "\n\nThe rest is in the summary of the job." else . end)}' <"$1" >"$1.json"
body=(--header 'Content-Type: application/json' --data-binary "@$1.json")
if [[ $id ]]; then
	api PATCH "repos/$GITHUB_REPOSITORY/issues/comments/$id" "${body[@]}"
else
	api POST "$comments" "${body[@]}"
fi >/dev/null
