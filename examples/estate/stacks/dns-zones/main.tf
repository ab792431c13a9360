data "terraform_remote_state" "aws_accounts" {
  backend = "remote"

  config = {
    organization = "acme"
    workspaces   = { name = "aws-accounts" }
  }
}

resource "terraform_data" "zone" {
  input = {
    name    = "acme.example"
    account = data.terraform_remote_state.aws_accounts.outputs.account_ids["shared"]
  }
}

output "zone_id" {
  value = terraform_data.zone.id
}

output "domain" {
  value = "acme.example"
}
