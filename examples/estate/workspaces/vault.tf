locals {
  vault_consumers = {
    vault-dev  = ["auth-api-dev", "payments-api-dev"]
    vault-qa   = ["auth-api-qa", "payments-api-qa"]
    vault-prod = ["auth-api-prod", "payments-api-prod", "checkout-prod"]
  }
}

resource "tfe_workspace" "vault" {
  for_each = local.vault_consumers

  name         = each.key
  organization = local.organization
}

data "tfe_workspace_ids" "vault_consumers" {
  names        = flatten(values(local.vault_consumers))
  organization = local.organization
}

resource "tfe_workspace_settings" "this" {
  for_each = local.vault_consumers

  workspace_id              = tfe_workspace.vault[each.key].id
  global_remote_state       = false
  remote_state_consumer_ids = [for name in each.value : data.tfe_workspace_ids.vault_consumers.ids[name]]
}
