package tfedit_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"pgregory.net/rapid"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/terraform/tfedit"
)

func pick(t *rapid.T, options ...string) string { return rapid.SampledFrom(options).Draw(t, "") }

// drawList writes a list in any style. Comments that must outlive every edit say "keep".
func drawList(t *rapid.T, names []string) string {
	text := "[" + pick(t, "", " ", "\n", " # keep ]\n", "\n\t// keep, \"x\"\n\n")
	for i, name := range names {
		text += pick(t, "tfe_workspace."+name+".id", `"`+id(name)+`"`, "(tfe_workspace."+name+".id)")
		if i < len(names)-1 || rapid.Bool().Draw(t, "comma") {
			text += pick(t, ",", ", ", " ,", ",\n", ", # about it\n", "\n, ", ",\n# keep\n", " /* a */ , ")
		}
	}
	return text + pick(t, "", " ", "\n", "\n  /* keep\n */ ", "\n  # keep\n  ") + "]"
}

func drawBlock(t *rapid.T, listed []string, broad bool) string {
	header := pick(t, "resource \"tfe_workspace_settings\" \"net\" {%sworkspace_id = \"ws-NET\"", "resource \"tfe_workspace\" \"net\" {%sname=\"net\"",
		"module \"net\" {%sname = \"net\"\n  source = \"example/workspace/tfe\"")
	if strings.Contains(header, "settings") && rapid.IntRange(0, 4).Draw(t, "one line") == 0 {
		return fmt.Sprintf(header, " ") + " }"
	}
	lines := rapid.SliceOfNDistinct(rapid.SampledFrom([]string{
		"", "  # keep", "\tauto_apply   =   true", "  a_name_that_is_longer_than_any_other = 1",
		"  description = <<-EOT\n    global_remote_state = true\n  }\n  EOT", "  tags = {\n    global_remote_state = \"é\"\n  }",
	}), 0, 4, rapid.ID).Draw(t, "others")
	lines = append(lines, fmt.Sprintf("  global_remote_state = %t%s", broad, pick(t, "", " # keep", " /* keep */")))
	if len(listed) > 0 || rapid.Bool().Draw(t, "list") {
		lines = append(lines, "  remote_state_consumer_ids = "+drawList(t, listed))
	}
	return fmt.Sprintf(header, "\n  ") + "\n" + strings.Join(rapid.Permutation(lines).Draw(t, "order"), "\n") + "\n}"
}

// dissect returns the text of the consumer list, and the lines outside the sharing attributes that are not blank.
func dissect(t *rapid.T, text string) (list string, rest []string) {
	file, diags := hclsyntax.ParseConfig([]byte(text), "", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatalf("%v\n%s", diags, text)
	}
	lines := strings.SplitAfter(text, "\n")
	for _, block := range file.Body.(*hclsyntax.Body).Blocks {
		for name, attr := range block.Body.Attributes {
			if strings.Contains(name, "remote_state") {
				clear(lines[attr.SrcRange.Start.Line-1 : attr.SrcRange.End.Line])
			}
			if name == "remote_state_consumer_ids" {
				list = string(attr.SrcRange.SliceBytes([]byte(text)))
			}
		}
	}
	return list, slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
}

func TestAPatchChangesItsAttributesAndNoOtherByte(t *testing.T) {
	all := []string{"a", "b", "c", "d", "e", "f"}
	some := rapid.SliceOfDistinct(rapid.SampledFrom(all), rapid.ID)
	rapid.Check(t, func(t *rapid.T) {
		broad, org := rapid.Bool().Draw(t, "broad"), "net:global"
		var listed []string
		if !broad {
			listed = some.Draw(t, "listed")
			org = "net>" + strings.Join(listed, ",")
		}
		block := drawBlock(t, listed, broad)
		above := "# é\nlocals {\n   x = <<END\n" + block + "\nEND\n}\n"
		for _, name := range all {
			above += fmt.Sprintf("resource \"tfe_workspace\" %q { name = %[1]q }\n", name)
		}
		text, formatted := above+block+pick(t, "", "\n", " # keep\n\n\n"), rapid.Bool().Draw(t, "formatted")
		if formatted {
			text = string(hclwrite.Format([]byte(text)))
		}
		mark, newline := pick(t, "", "\ufeff"), pick(t, "\n", "\r\n")
		text = mark + strings.ReplaceAll(text, "\n", newline)

		wanted := some.Draw(t, "wanted")
		steps := []plan.Step{narrow("net", wanted...)}
		if !broad && rapid.Bool().Draw(t, "single steps") {
			steps = nil
			for _, name := range all {
				steps = append(steps, map[bool]plan.Step{true: grant("net", name), false: revoke("net", name)}[slices.Contains(wanted, name)])
			}
		}
		fsys := files("main.tf", text)
		if r := patch(t, fsys, acme(org+" "+strings.Join(all, " ")), tfedit.Options{}, steps...); len(r.Manual) > 0 {
			t.Fatalf("left %+v", r.Manual)
		}
		got := string(fsys["main.tf"].Data)

		_, before := dissect(t, text)
		list, after := dissect(t, got)
		named := map[string]bool{}
		for _, m := range regexp.MustCompile(`tfe_workspace\.(\w)\.id|"ws-(\w)"`).FindAllStringSubmatch(list, -1) {
			named[strings.ToLower(m[1]+m[2])] = true
		}
		slices.Sort(wanted)
		// A one-line block has to open up, so there only the lines above it are compared.
		if !strings.Contains(block, "\n") {
			before, after = before[:len(before)-1], after[:len(before)-1]
		}
		// In formatted code a comment behind the brace lines up with one on the line above.
		if last := len(after) - 1; formatted && len(before) == len(after) && slices.Equal(strings.Fields(before[last]), strings.Fields(after[last])) {
			after[last] = before[last]
		}
		switch bare := strings.TrimPrefix(got, mark); {
		case !slices.Equal(slices.Sorted(maps.Keys(named)), wanted):
			t.Fatalf("the list is not %v:\n%s", wanted, got)
		case !slices.Equal(before, after):
			t.Fatalf("other lines changed:\n%s\nbecame\n%s", text, got)
		case strings.Count(text, "keep") != strings.Count(got, "keep"):
			t.Fatalf("a comment was lost:\n%s\nbecame\n%s", text, got)
		case strings.Count(got, "\n") != strings.Count(got, newline) || newline == "\n" && strings.Contains(got, "\r"):
			t.Fatalf("line ends are mixed: %q", got)
		case formatted && string(hclwrite.Format([]byte(bare))) != bare:
			t.Fatalf("it is no longer formatted:\n%s", got)
		}
	})
}

// BenchmarkPatch narrows 1,000 producers in 200 files, declared in four ways, each to three consumers. It includes parsing.
func BenchmarkPatch(b *testing.B) {
	const producers, perFile = 1000, 5
	forms := []string{
		"resource \"tfe_workspace\" %[1]q {\n  name                = %[1]q\n  global_remote_state = true\n}\n\n",
		"resource \"tfe_workspace\" %[1]q {\n  name = %[1]q\n}\n\n",
		"resource \"tfe_workspace\" %[1]q {\n  name = %[1]q\n}\n\nresource \"tfe_workspace_settings\" %[1]q {\n  workspace_id        = tfe_workspace.%[1]s.id\n  global_remote_state = true\n}\n\n",
		"module %[1]q {\n  source              = \"example/workspace/tfe\"\n  workspace_name      = %[1]q\n  global_remote_state = true\n}\n\n",
	}
	name := func(i int) string { return fmt.Sprintf("w%04d", i%producers) }
	var org, text string
	var pairs []string
	var steps []plan.Step
	for i := range producers {
		org, text = org+name(i)+":global ", text+fmt.Sprintf(forms[i%len(forms)], name(i))
		steps = append(steps, narrow(name(i), name(i+1), name(i+4), name(i+335)))
		if i%perFile == perFile-1 {
			pairs, text = append(pairs, name(i)+".tf", text), ""
		}
	}
	fsys, g := files(pairs...), acme(org)
	for b.Loop() {
		if r := patchOnce(b, fsys, g, tfedit.Options{IDOutput: "id"}, steps); len(r.Patched) != producers || len(r.Files) != producers/perFile {
			b.Fatalf("patched %d producers in %d files", len(r.Patched), len(r.Files))
		}
	}
}
