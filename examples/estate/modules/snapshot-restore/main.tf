variable "enabled" {
  type = bool
}

data "terraform_remote_state" "production" {
  count = var.enabled ? 1 : 0

  backend = "remote"

  config = {
    organization = "acme"
    workspaces   = { name = "orders-db-prod" }
  }
}

output "snapshot_id" {
  value = one(data.terraform_remote_state.production[*].outputs.latest_snapshot_id)
}
