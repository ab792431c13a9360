package upstreamcode_test

import (
	"strings"
	"testing"

	"github.com/weir/weir/internal/hcpsim"
)

func TestAnUploadIsScannedWithItsRunsVariables(t *testing.T) {
	r := start(t, hcpsim.Options{})
	for name, text := range map[string]string{"piped": strings.Replace(readsByVariable, `default = "net"`, "", 1), "once": readsByVariable} {
		r.Add(hcpsim.Workspace{Name: name})
		archive, err := hcpsim.Pack(hcpsim.Files(map[string]string{"main.tf": text}))
		if err != nil {
			t.Fatal(err)
		}
		r.Run(t.Context(), hcpsim.RunSpec{Workspace: name, Archive: archive, Variables: map[string]string{"producer": `"dns"`}})
	}
	r.want("both", 2, "piped", "dns", "once", "~without them this reads net")
}

func TestTerraformEnterpriseMayIgnoreTheTFVarsFile(t *testing.T) {
	r := start(t, hcpsim.Options{Product: hcpsim.ProductEnterprise})
	r.Add(hcpsim.Workspace{Name: "app", Repository: "acme/infra", Code: code("abcdef1", "main.tf", readsByVariable, "terraform.tfvars", `producer = "dns"`)})
	r.want("the scan", 1, "app", "~may ignore")
}
