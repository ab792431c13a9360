locals {
  environment = regex("[a-z]+$", terraform.workspace)
}

data "terraform_remote_state" "source" {
  for_each = toset(["metrics", "logging"])

  backend = "remote"

  config = {
    organization = "acme"
    workspaces   = { name = "${each.key}-${local.environment}" }
  }
}

data "tfe_outputs" "kafka" {
  organization = "acme"
  workspace    = "kafka-${local.environment}"
}

resource "terraform_data" "alerts" {
  input = {
    sources = { for name, state in data.terraform_remote_state.source : name => lookup(state.outputs, "endpoint", null) }
    cluster = data.tfe_outputs.kafka.nonsensitive_values.cluster_name
  }
}
