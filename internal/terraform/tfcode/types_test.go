package tfcode_test

import (
	"testing"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/terraform/tfcode"
)

func TestAScanListsTheTypesInEveryModuleThatIsCalled(t *testing.T) {
	t.Parallel()
	files := checkout(`
resource "aws_vpc" "a" {}
resource "aws_vpc" "b" {}
ephemeral "random_password" "never_stored" {}
module "db" { source = "../db" }
module "again" { source = "../db" }
module "outside" { source = "acme/cache/aws" }
-- app/more.tf.json --
{"data": {"aws_ssm_parameter": {"p": {}}}}
-- db/main.tf --
resource "aws_db_instance" "this" {}
module "loop" { source = "../app" }
-- unused/main.tf --
resource "tls_private_key" "this" {}
`)
	const want scan.Types = "aws_db_instance aws_vpc data.aws_ssm_parameter"
	equal(t, scanFiles(t, files, tfcode.Options{}).Types, want)

	skimming := tfcode.NewLoader(files).Within(&tfcode.Budget{Skim: true, Reserve: func(int64) {}})
	equal(t, skimming.Open(t.Context(), tfcode.Options{Dir: "app", Workspace: "app-prod"}).Scan().Types, want)
}
