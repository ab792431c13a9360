package program

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

const releasedFlags = "../../.ci/released/flags.txt"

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

// Scripts and deployments rely on these names and defaults.
func TestReleasedFlagsAndSettingsStillExist(t *testing.T) {
	released, err := os.ReadFile(releasedFlags)
	if err != nil || len(released) == 0 {
		t.Fatalf("no released flags are recorded: %v", err)
	}
	current := flagLines()
	for line := range strings.Lines(string(released)) {
		if line = strings.TrimSpace(line); !slices.Contains(current, line) {
			t.Errorf("this was released, and has been changed or removed: %s", line)
		}
	}
	if os.Getenv("WEIR_TEST_RECORD_RELEASE") != "" && !t.Failed() {
		if err := os.WriteFile(releasedFlags, []byte(strings.Join(current, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
