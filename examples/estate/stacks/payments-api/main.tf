locals {
  environment = regex("[a-z]+$", terraform.workspace)
}

data "terraform_remote_state" "eks" {
  backend = "remote"

  config = {
    organization = "acme"
    workspaces   = { name = "eks-${local.environment}" }
  }
}

data "terraform_remote_state" "payments_db" {
  backend = "remote"

  config = {
    organization = "acme"
    workspaces   = { name = "payments-db-${local.environment}" }
  }
}

data "terraform_remote_state" "vault" {
  backend = "remote"

  config = {
    organization = "acme"
    workspaces   = { name = "vault-${local.environment}" }
  }
}

data "terraform_remote_state" "fraud_check" {
  count = local.environment == "prod" ? 1 : 0

  backend = "remote"

  config = {
    organization = "acme"
    workspaces   = { name = "fraud-check-prod" }
  }
}

resource "terraform_data" "service" {
  input = {
    cluster     = data.terraform_remote_state.eks.outputs.cluster_name
    database    = data.terraform_remote_state.payments_db.outputs.endpoint
    vault       = data.terraform_remote_state.vault.outputs.address
    fraud_check = local.environment == "prod" ? data.terraform_remote_state.fraud_check[0].outputs.url : null
  }
}

output "url" {
  value = "https://payments.${local.environment}.acme.example"
}
