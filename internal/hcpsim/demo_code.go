package hcpsim

import (
	"io/fs"
	"strings"

	"github.com/weir/weir/examples"
)

// demoOutsideModule is not in any archive, so only the summary of the state shows that it reads nothing.
const demoOutsideModule = `
module "cluster" {
  source  = "app.terraform.io/acme/cluster/aws"
  version = "~> 4.2"
}
`

// addCode gives the workspaces code that reads what their states do. A pipeline uploads examples/estate for those
// that it covers, and the others follow a repository for each project.
func (d *demo) addCode() {
	estate, _ := fs.Sub(examples.Files, "estate") // It fails only for a name that is no path.
	upload := &Code{Files: estate}
	byProject := map[string][]rootModule{}
	for _, w := range d.all {
		if w.State != nil {
			w.State.Types = d.typesOf(w.Name)
		}
		folder := "stacks/" + d.stackOf(w.Name)
		if w.Name == "tfe-workspaces" {
			folder = "workspaces"
		}
		switch _, err := fs.Stat(estate, folder); {
		case err == nil:
			w.WorkingDirectory, w.Code = folder, upload
		case w.ExecutionMode == "local" || w.State == nil:
			// Upstream has no code of a workspace whose runs are made elsewhere, or that has yet to run.
		default:
			m := rootModule{Workspace: w, outputs: d.outputsOf(w.Name)}
			if d.stackOf(w.Name) == "eks" {
				m.extra = demoOutsideModule
			}
			byProject[w.Project] = append(byProject[w.Project], m)
		}
	}
	for project, modules := range byProject {
		writeRepository(defaultOrg, defaultOrg+"/"+project, modules, d.usedOutput)
	}
}

func (d *demo) stackOf(workspace string) string {
	if w := d.byName[workspace]; w != nil {
		return strings.TrimSuffix(workspace, "-"+w.Tags["env"])
	}
	return workspace
}

// typesOf lists what a workspace's state holds.
func (d *demo) typesOf(workspace string) []string {
	switch stack := d.stackOf(workspace); {
	case strings.HasSuffix(stack, "-db"):
		return []string{"aws_db_instance", "random_password"}
	case stack == "aws-accounts":
		return []string{"aws_iam_access_key", "aws_organizations_account"}
	case stack == "certificates":
		return []string{"aws_acm_certificate", "tls_private_key"}
	case stack == "network":
		return []string{"aws_subnet", "aws_vpc"}
	}
	return nil
}

// outputsOf lists what a workspace offers. For those of examples/estate it gives only the output that other repositories use.
func (d *demo) outputsOf(workspace string) []string {
	switch stack := d.stackOf(workspace); stack {
	case "aws-accounts":
		return []string{"account_ids"}
	case "dns-zones":
		return []string{"zone_id"}
	case "transit-gateway":
		return []string{"gateway_id"}
	case "network":
		return []string{"private_subnet_ids"}
	case "certificates":
		return []string{"certificate_arn"}
	case "kafka":
		return []string{"bootstrap_servers"}
	case "payments-api", "fraud-check":
		return []string{"url"}
	case "eks":
		return []string{"cluster_name", "endpoint", "oidc_provider_arn"}
	case "vault":
		return []string{"address"}
	case "kms":
		return []string{"key_arn"}
	case "iam-roles":
		return []string{"role_arns"}
	}
	return []string{"endpoint", "id"}
}
