package program

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/google/go-cmp/cmp"
)

const configurationDoc = "../../docs/reference/configuration.md"

// settingsTables lists each command's flags, without those that an earlier command has too.
func settingsTables(t *testing.T) string {
	var doc strings.Builder
	listed := map[string]bool{}
	for _, command := range newParser().Model.Leaves(false) {
		heading := ""
		for _, flag := range flagsOf(command) {
			if len(flag.Envs) != 1 {
				t.Fatalf("--%s of %s has no environment twin", flag.Name, command.Path())
			}
			if listed[flag.Envs[0]] {
				continue
			}
			listed[flag.Envs[0]] = true
			title := "`weir " + command.Path() + "`"
			if flag.Group != nil {
				title = flag.Group.Title
			}
			if title != heading {
				heading = title
				fmt.Fprintf(&doc, "\n## %s\n\n| Variable and flag | Default | Meaning |\n|---|---|---|\n", title)
			}
			doc.WriteString(settingRow(flag))
		}
	}
	return doc.String()
}

func flagsOf(command *kong.Node) []*kong.Flag {
	if command.Type == kong.ApplicationNode {
		return nil
	}
	return append(flagsOf(command.Parent), command.Flags...)
}

func settingRow(flag *kong.Flag) string {
	help, fallback := strings.NewReplacer("<", "&lt;", "*", `\*`).Replace(flag.Help), ""
	if flag.Tag.Has("secret") {
		help += " Secret."
	}
	if flag.Default != "" {
		fallback = "`" + flag.Default + "`"
	}
	return fmt.Sprintf("| `%s`<br>`--%s` | %s | %s |\n", flag.Envs[0], flag.Name, fallback, help)
}

func TestConfigurationDocMatchesTheFlags(t *testing.T) {
	content, err := os.ReadFile(configurationDoc)
	if err != nil {
		t.Fatal(err)
	}
	intro, _, _ := strings.Cut(string(content), "\n## ")
	want := intro + settingsTables(t)
	if os.Getenv("WEIR_TEST_UPDATE") != "" {
		if err := os.WriteFile(configurationDoc, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(want, string(content)); diff != "" {
		t.Errorf("run WEIR_TEST_UPDATE=1 go test ./internal/program to bring it up to date (-flags +doc):\n%s", diff)
	}
}
