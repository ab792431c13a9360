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

// settingsTables describes the server's settings. Of the other commands' it gives only the names, as --help has the rest.
func settingsTables(t *testing.T) string {
	var server, others strings.Builder
	var otherTitles []string
	otherNames := map[string][]string{}
	listed := map[string]bool{}
	heading := ""
	for _, command := range newParser().Model.Leaves(false) {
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
			if command.Name != "serve" {
				if otherNames[title] == nil {
					otherTitles = append(otherTitles, title)
				}
				otherNames[title] = append(otherNames[title], settingName(flag))
				continue
			}
			if title != heading {
				heading = title
				fmt.Fprintf(&server, "\n## %s\n\n| Variable | Meaning |\n|---|---|\n", title)
			}
			server.WriteString(settingRow(flag))
		}
	}
	for _, title := range otherTitles {
		fmt.Fprintf(&others, "| %s | %s |\n", title, strings.Join(otherNames[title], ", "))
	}
	return server.String() + "\n## Other commands\n\n`weir COMMAND --help` explains each of these, and gives its default.\n\n| For | Variables |\n|---|---|\n" + others.String()
}

func flagsOf(command *kong.Node) []*kong.Flag {
	if command.Type == kong.ApplicationNode {
		return nil
	}
	return append(flagsOf(command.Parent), command.Flags...)
}

// settingName is the variable, with its flag where the variable does not spell it.
func settingName(flag *kong.Flag) string {
	variable := flag.Envs[0]
	if strings.ToLower(strings.TrimPrefix(variable, "WEIR_")) == strings.ReplaceAll(flag.Name, "-", "_") {
		return "`" + variable + "`"
	}
	return fmt.Sprintf("`%s` (`--%s`)", variable, flag.Name)
}

func settingRow(flag *kong.Flag) string {
	help := strings.NewReplacer("<", "&lt;", "*", `\*`).Replace(flag.Help)
	if flag.Default != "" {
		help += " Default `" + flag.Default + "`."
	}
	if flag.Tag.Has("secret") {
		help += " Secret."
	}
	return fmt.Sprintf("| %s | %s |\n", settingName(flag), help)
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
