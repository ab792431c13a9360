package program

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const (
	releasedFlags = "../../.ci/released/flags.txt"
	changelogFile = "../../CHANGELOG.md"
)

// flagLines has a line for each command, and one for each way to give it each setting.
func flagLines() (lines []string) {
	for _, command := range newParser().Model.Leaves(false) {
		name := "weir " + command.Path()
		lines = append(lines, name)
		for _, flag := range flagsOf(command) {
			for _, env := range flag.Envs {
				lines = append(lines, fmt.Sprintf("%s --%s %s default=%q", name, flag.Name, env, flag.Default))
				if flag.Tag.Has("secret") {
					lines = append(lines, fmt.Sprintf("%s --%s %s_FILE", name, flag.Name, env))
				}
			}
		}
	}
	return lines
}

var breakName = regexp.MustCompile("(?m)^- `([^`]+)`")

// listedBreaks returns the name that opens each item of the next release's breaking changes.
// A name later in an item does not count, as it may be the setting to use instead.
func listedBreaks(changelog string) (names []string) {
	_, unreleased, _ := strings.Cut(changelog, "\n## Unreleased")
	unreleased, _, _ = strings.Cut(unreleased, "\n## ")
	_, breaking, _ := strings.Cut(unreleased, "\n### Breaking changes")
	breaking, _, _ = strings.Cut(breaking, "\n#")
	for _, match := range breakName.FindAllStringSubmatch(breaking, -1) {
		names = append(names, match[1])
	}
	return names
}

// isListed reports whether one of the names is the line's command, its command and flag, or its variable.
func isListed(line string, names []string) bool {
	command, setting, _ := strings.Cut(line, " --")
	subjects := []string{command}
	if words := strings.Fields(setting); len(words) > 1 {
		subjects = append(subjects, command+" --"+words[0], words[1], strings.TrimSuffix(words[1], "_FILE"))
	}
	return slices.ContainsFunc(subjects, func(subject string) bool { return slices.Contains(names, subject) })
}

func TestOnlyListedBreaksAreAccepted(t *testing.T) {
	names := listedBreaks(strings.Join([]string{
		"# Changelog", "## Unreleased",
		"### Breaking changes", "- `WEIR_OLD` is gone. Set `WEIR_NEW` instead.", "- `weir scan --old` is gone.", "- `weir gone` is gone.",
		"### Added", "- `WEIR_ADDED` is new.",
		"## Release 2", "### Breaking changes", "- `WEIR_EARLIER` has another default.",
	}, "\n"))
	for line, want := range map[string]bool{
		`weir serve --old WEIR_OLD default=""`:     true,
		`weir serve --old WEIR_OLD_FILE`:           true,
		`weir scan --old WEIR_SCAN_OLD default=""`: true,
		`weir gone`:                           true,
		`weir gone --org WEIR_ORG default=""`: true,
		`weir scan`:                           false,
		`weir check --old WEIR_SCAN_OLD default=""`:    false,
		`weir serve --older WEIR_OLDER default=""`:     false,
		`weir serve --new WEIR_NEW default=""`:         false,
		`weir serve --added WEIR_ADDED default=""`:     false,
		`weir serve --earlier WEIR_EARLIER default=""`: false,
	} {
		if got := isListed(line, names); got != want {
			t.Errorf("%s: listed is %t, want %t", line, got, want)
		}
	}
}

// Scripts and deployments rely on these names and defaults.
func TestReleasedFlagsAndSettingsStillExist(t *testing.T) {
	released, err := os.ReadFile(releasedFlags)
	if err != nil || len(released) == 0 {
		t.Fatalf("no released flags are recorded: %v", err)
	}
	changelog, err := os.ReadFile(changelogFile)
	if err != nil {
		t.Fatal(err)
	}
	current, listed := flagLines(), listedBreaks(string(changelog))
	for line := range strings.Lines(string(released)) {
		if line = strings.TrimSpace(line); !slices.Contains(current, line) && !isListed(line, listed) {
			t.Errorf("this was released, and has been changed or removed with no upgrade step in CHANGELOG.md: %s", line)
		}
	}
	if os.Getenv("WEIR_TEST_RECORD_RELEASE") != "" && !t.Failed() {
		if err := os.WriteFile(releasedFlags, []byte(strings.Join(current, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
