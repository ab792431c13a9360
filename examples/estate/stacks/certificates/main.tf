locals {
  environment = regex("[a-z]+$", terraform.workspace)
}

data "terraform_remote_state" "dns_zones" {
  backend = "remote"

  config = {
    organization = "acme"
    workspaces   = { name = "dns-zones" }
  }
}

resource "terraform_data" "certificate" {
  input = {
    zone = data.terraform_remote_state.dns_zones.outputs.zone_id
    name = "*.${local.environment}.${lookup(data.terraform_remote_state.dns_zones.outputs, "domain", "acme.example")}"
  }
}

output "certificate_arn" {
  value = terraform_data.certificate.id
}
