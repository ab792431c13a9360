data "terraform_remote_state" "aws_accounts" {
  backend = "remote"

  config = {
    organization = "acme"
    workspaces   = { name = "aws-accounts" }
  }
}

data "terraform_remote_state" "partner" {
  backend = "remote"

  config = {
    organization = "acme-logistics"
    workspaces   = { name = "peering" }
  }
}

resource "terraform_data" "gateway" {
  input = {
    shared_with = values(data.terraform_remote_state.aws_accounts.outputs["account_ids"])
    peer        = try(data.terraform_remote_state.partner.outputs.gateway_id, null)
  }
}

output "gateway_id" {
  value = terraform_data.gateway.id
}
