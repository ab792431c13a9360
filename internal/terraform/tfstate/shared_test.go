//go:build shared

package tfstate_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestStatesOfOlderTerraformVersions(t *testing.T) {
	shared := os.Getenv("WEIR_TEST_SHARED")
	if shared == "" {
		t.Fatal("these states are other people's; set WEIR_TEST_SHARED to the folder that holds them")
	}
	for name, want := range map[string]string{
		"format3-flat": " app.terraform.io/hashicorp/test", "format4-flat": " app.terraform.io/hashicorp/test", "no-config": " //",
	} {
		got := describe(parse(t, readFile(t, filepath.Join(shared, "states", "public", name+".tfstate"))))
		if len(got) != 1 || !strings.HasSuffix(got[0], want) {
			t.Errorf("%s: got %q, want one read of%s", name, got, want)
		}
	}
}
