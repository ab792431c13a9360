#!/usr/bin/env bash
# Gets the weir program for the GitHub action. action.yml sets its variables.
#   program.sh find    sets the output program, and cache-key too if that program has yet to be built
#   program.sh build   builds it
set -euo pipefail

# Windows runners give paths with backslashes, which sha256sum and tar would take for escapes.
temp=$(cd "$RUNNER_TEMP" && pwd)
extension=
[[ $RUNNER_OS != Windows ]] || extension=.exe
program=$temp/weir$extension

sha256() { if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1; }

# download returns 1 if the tag has no release for this runner. An archive that is not the released one ends the job.
download() {
	local os arch name archive stage sum
	case $RUNNER_OS in Linux) os=linux ;; macOS) os=darwin ;; Windows) os=windows ;; *) return 1 ;; esac
	case $RUNNER_ARCH in X64) arch=amd64 ;; ARM64) arch=arm64 ;; *) return 1 ;; esac
	name=weir_${ACTION_REF}_${os}_$arch
	if [[ $os == windows ]]; then archive=$name.zip; else archive=$name.tar.gz; fi
	stage=$(mktemp -d "$temp/weir-release.XXXXXX") || exit
	for file in SHA256SUMS "$archive"; do
		curl --fail --silent --show-error --location --retry 3 --max-time 300 --output "$stage/$file" \
			"$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$ACTION_REF/$file" || return 1
	done
	sum=$(sha256 <"$stage/$archive") || exit
	if ! grep -qxF "$sum  $archive" "$stage/SHA256SUMS"; then
		echo "::error title=Weir::$archive does not match the release's SHA256SUMS, so it was not run."
		exit 1
	fi
	if [[ $os == windows ]]; then unzip -q "$stage/$archive" -d "$stage"; else tar -xzf "$stage/$archive" -C "$stage"; fi || exit
	mv "$stage/$name/weir$extension" "$program" || exit
}

find_program() {
	if [[ $INPUT_PROGRAM ]]; then
		echo "program=$INPUT_PROGRAM" >>"$GITHUB_OUTPUT"
		return
	fi
	echo "program=$program" >>"$GITHUB_OUTPUT"
	if [[ $ACTION_REF =~ ^v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$ ]]; then
		download && return
		echo "::notice title=Weir::No archive of $ACTION_REF could be downloaded for this runner, so weir is built from source."
	fi
	local source
	source=$(cd "$GITHUB_ACTION_PATH" && find . -type f \( -name '*.go' -o -name go.sum \) -print0 | LC_ALL=C sort -z | xargs -0 cat | sha256)
	echo "cache-key=weir-go-$RUNNER_OS-$RUNNER_ARCH-$source" >>"$GITHUB_OUTPUT"
}

case ${1:-} in
find) find_program ;;
build)
	# -trimpath keeps the cache valid when the action's folder changes, as it does with each ref.
	GOCACHE=$RUNNER_TEMP/weir-go/build GOMODCACHE=$RUNNER_TEMP/weir-go/modules CGO_ENABLED=0 \
		go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -trimpath -modcacherw -o "$program" ./cmd/weir
	;;
*) echo "Usage: program.sh find | build" >&2 && exit 2 ;;
esac
