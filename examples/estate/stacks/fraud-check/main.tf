locals {
  environment = regex("[a-z]+$", terraform.workspace)
}

data "terraform_remote_state" "kafka" {
  backend = "remote"

  config = {
    organization = "acme"
    workspaces   = { name = startswith(local.environment, "prod") ? "kafka-prod" : "kafka-${local.environment}" }
  }
}

data "terraform_remote_state" "payments_api" {
  backend = "remote"

  config = {
    organization = "acme"
    workspaces   = { name = "payments-api-${local.environment}" }
  }
}

resource "terraform_data" "service" {
  input = {
    brokers  = data.terraform_remote_state.kafka.outputs.bootstrap_servers
    callback = data.terraform_remote_state.payments_api.outputs.url
  }
}

output "url" {
  value = "https://fraud.${local.environment}.acme.example"
}
