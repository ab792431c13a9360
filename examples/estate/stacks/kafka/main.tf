variable "environment" {
  type = string
}

variable "brokers" {
  type = number
}

data "terraform_remote_state" "network" {
  backend = "remote"

  config = {
    organization = "acme"
    workspaces   = { name = "network-${var.environment}" }
  }
}

locals {
  network = data.terraform_remote_state.network.outputs
}

resource "terraform_data" "broker" {
  count = var.brokers

  input = {
    vpc    = local.network.vpc_id
    subnet = element(local.network.private_subnet_ids, count.index)
  }
}

output "bootstrap_servers" {
  value = terraform_data.broker[*].id
}

output "cluster_name" {
  value = "kafka-${var.environment}"
}
