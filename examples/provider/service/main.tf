# A service that asks for its own access to the network, and reads it in the same apply.

terraform {
  required_providers {
    weir = { source = "weir/weir" }
  }
}

variable "hostname" {
  type    = string
  default = "app.terraform.io"
}

resource "weir_grant" "network" {
  producer = "net-prod"
  consumer = terraform.workspace
  reason   = "needs the VPC"
}

data "terraform_remote_state" "network" {
  backend = "remote"
  config = {
    hostname     = var.hostname
    organization = "acme"
    workspaces   = { name = weir_grant.network.producer }
  }

  # The first read has to wait for the grant.
  depends_on = [weir_grant.network]
}

output "vpc_id" {
  value = data.terraform_remote_state.network.outputs.vpc_id
}
