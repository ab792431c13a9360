locals {
  environment = regex("[a-z]+$", terraform.workspace)
}

data "terraform_remote_state" "aws_accounts" {
  backend = "remote"

  config = {
    organization = "acme"
    workspaces   = { name = "aws-accounts" }
  }
}

data "terraform_remote_state" "transit_gateway" {
  backend = "remote"

  config = {
    organization = "acme"
    workspaces   = { name = "transit-gateway" }
  }
}

resource "terraform_data" "vpc" {
  input = {
    account = data.terraform_remote_state.aws_accounts.outputs.account_ids[local.environment]
    gateway = data.terraform_remote_state.transit_gateway.outputs.gateway_id
  }
}

resource "terraform_data" "subnet" {
  count = 4

  input = cidrsubnet("10.0.0.0/16", 4, count.index)
}
