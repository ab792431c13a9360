locals {
  environment = regex("[a-z]+$", terraform.workspace)
}

data "terraform_remote_state" "network" {
  backend = "remote"

  config = {
    organization = "acme"
    workspaces   = { name = "network-${local.environment}" }
  }
}

# qa is seeded from production.
module "snapshot_restore" {
  source = "../../modules/snapshot-restore"

  enabled = local.environment == "qa"
}

resource "terraform_data" "database" {
  input = {
    vpc      = data.terraform_remote_state.network.outputs.vpc_id
    subnets  = data.terraform_remote_state.network.outputs.database_subnet_ids
    snapshot = module.snapshot_restore.snapshot_id
  }
}

output "endpoint" {
  value = "orders.${local.environment}.acme.example"
}

output "latest_snapshot_id" {
  value = terraform_data.database.id
}

output "password" {
  value     = sha256(terraform_data.database.id)
  sensitive = true
}
