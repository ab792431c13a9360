package tfedit_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/terraform/tfcode"
	"github.com/weir/weir/internal/terraform/tfedit"
)

func exampleEstate(t *testing.T) fstest.MapFS {
	t.Helper()
	dir, fsys := os.DirFS("../../../examples/estate"), fstest.MapFS{}
	err := fs.WalkDir(dir, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			fsys[path] = &fstest.MapFile{}
			fsys[path].Data, err = fs.ReadFile(dir, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return fsys
}

var (
	tfeReference = regexp.MustCompile(`\b(?:data\.)?(tfe_\w+)\.(\w+)`)
	lookedUp     = regexp.MustCompile(`\.ids\[.*?\]`)
)

// standIn turns each block of the tfe provider, which cannot be installed in a test, into a terraform_data with the same
// instances and references. Terraform then finds the same cycles.
func standIn(src []byte) []byte {
	file, _ := hclsyntax.ParseConfig(src, "", hcl.InitialPos)
	var out strings.Builder
	for _, block := range file.Body.(*hclsyntax.Body).Blocks {
		if block.Type == "terraform" {
			continue
		}
		if len(block.Labels) < 2 || !strings.HasPrefix(block.Labels[0], "tfe_") {
			out.WriteString(string(block.Range().SliceBytes(src)) + "\n")
			continue
		}
		var meta, input string
		for name, attr := range block.Body.Attributes {
			if line := string(attr.SrcRange.SliceBytes(src)) + "\n"; name == "for_each" || name == "count" {
				meta += line
			} else {
				input += line
			}
		}
		out.WriteString(`resource "terraform_data" "` + strings.Join(block.Labels, "_") + "\" {\n" + meta + "input = {\n" + input + "}\n}\n")
	}
	return []byte(lookedUp.ReplaceAllString(tfeReference.ReplaceAllString(out.String(), "terraform_data.${1}_$2"), ".id"))
}

// terraform runs commands in a copy of the files, with none of this machine's settings.
func terraform(t *testing.T, fsys fstest.MapFS, convert func([]byte) []byte, commands ...string) error {
	t.Helper()
	program, err := exec.LookPath("terraform")
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("terraform is not on PATH: install it to run this test")
	}
	dir, converted := t.TempDir(), files("cli.tfrc", "")
	for path, file := range fsys {
		if strings.HasSuffix(path, ".tf") {
			converted[path] = &fstest.MapFile{Data: convert(file.Data)}
		}
	}
	if err := os.CopyFS(dir, converted); err != nil {
		t.Fatal(err)
	}
	for _, command := range commands {
		cmd := exec.CommandContext(t.Context(), program, strings.Fields(command+" -no-color")...)
		cmd.Dir, cmd.Env = dir, []string{"CHECKPOINT_DISABLE=1", "HOME=" + dir, "TF_CLI_CONFIG_FILE=" + filepath.Join(dir, "cli.tfrc")}
		if out, err := cmd.CombinedOutput(); err != nil {
			return errors.New(string(out))
		}
	}
	return nil
}

func TestTerraformAcceptsThePatchedEstate(t *testing.T) {
	t.Parallel()
	fsys := exampleEstate(t)
	g := acme("aws-accounts:global dns-zones:global legacy-reports-prod:global network-dev:global network-qa:global network-prod:global " +
		"transit-gateway>network-dev,network-qa,network-prod,ci-runners,vpn ci-runners vpn certificates-qa status-page payments-api-prod fraud-check-prod")
	result := patch(t, fsys, g, tfedit.Options{},
		narrow("aws-accounts", "dns-zones", "network-qa", "status-page"), narrow("dns-zones", "certificates-qa", "aws-accounts"),
		narrow("legacy-reports-prod"), narrow("network-dev", "transit-gateway", "network-prod"), narrow("network-qa", "aws-accounts"),
		revoke("transit-gateway", "vpn"), grant("payments-api-prod", "fraud-check-prod"), grant("fraud-check-prod", "payments-api-prod"))
	if len(result.Patched) != 8 {
		t.Fatalf("left %+v", result.Manual)
	}
	if text := string(fsys["workspaces/payments.tf"].Data); strings.Contains(text, "ws-") || strings.Contains(text, "data.") ||
		strings.Count(text, `tfe_workspace.payments["fraud-check"].id`) != 2 {
		t.Errorf("the pair does not refer to each other:\n%s", text)
	}
	if err := terraform(t, fsys, func(src []byte) []byte { return src }, "fmt -check -recursive"); err != nil {
		t.Error(err)
	}
	if err := terraform(t, fsys, standIn, "-chdir=workspaces get", "-chdir=workspaces validate", "-chdir=workspaces plan"); err != nil {
		t.Error(err)
	}
}

// Only a plan finds this one, which is why the estate is planned as well as validated.
func TestTheStandInShowsWhatTheObviousEditWouldBreak(t *testing.T) {
	t.Parallel()
	err := terraform(t, files("main.tf", `resource "tfe_workspace" "all" {
  for_each                  = toset(["a", "b"])
  remote_state_consumer_ids = [tfe_workspace.all["a"].id]
}`), standIn, "plan")
	if err == nil || !regexp.MustCompile("Self-referential block|Cycle").MatchString(err.Error()) {
		t.Errorf("got %v", err)
	}
}

func TestAScanOwnsWhatStatesSharing(t *testing.T) {
	owns := func(organization string) []scan.Owned {
		var s scan.Scan
		tfedit.Describe(&s, tfcode.NewLoader(exampleEstate(t)).Open(t.Context(), tfcode.Options{Dir: "workspaces", Workspace: "tfe-workspaces"}), organization)
		return s.Owns
	}
	var got []string
	for _, o := range owns("ACME") {
		got = append(got, fmt.Sprintf("%s %s %s:%d", o.Workspace, o.Address, path.Base(o.File), o.Line))
	}
	want := []string{
		"aws-accounts tfe_workspace.aws_accounts foundation.tf:1", "dns-zones tfe_workspace_settings.dns_zones foundation.tf:14",
		"network-dev module.network_dev network.tf:1", "network-qa module.network_qa network.tf:9",
		"network-prod module.network_prod network.tf:17", "transit-gateway module.transit_gateway network.tf:25",
		`vault-dev tfe_workspace_settings.this["vault-dev"] vault.tf:21`, `vault-prod tfe_workspace_settings.this["vault-prod"] vault.tf:21`,
		`vault-qa tfe_workspace_settings.this["vault-qa"] vault.tf:21`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if other := owns("other"); other != nil {
		t.Errorf("another organization has %v", other)
	}
}

func TestAComputedListThatIsRightAlreadyNeedsNothing(t *testing.T) {
	g := acme("vault-prod>auth-api-prod,payments-api-prod auth-api-prod payments-api-prod checkout-prod")
	if r := patch(t, exampleEstate(t), g, tfedit.Options{}, grant("vault-prod", "checkout-prod")); len(r.Unchanged) != 1 {
		t.Errorf("got %+v", r)
	}
}
