module "network_dev" {
  source = "../modules/workspace"

  organization        = local.organization
  workspace_name      = "network-dev"
  global_remote_state = true
}

module "network_qa" {
  source = "../modules/workspace"

  organization        = local.organization
  workspace_name      = "network-qa"
  global_remote_state = true
}

module "network_prod" {
  source = "../modules/workspace"

  organization        = local.organization
  workspace_name      = "network-prod"
  global_remote_state = true
}

module "transit_gateway" {
  source = "../modules/workspace"

  organization   = local.organization
  workspace_name = "transit-gateway"

  remote_state_consumer_ids = [
    # Each network attaches itself.
    module.network_dev.workspace_id,
    module.network_qa.workspace_id,
    module.network_prod.workspace_id,

    data.tfe_workspace.ci_runners.id,
    data.tfe_workspace.vpn.id, # Run by the security team.
  ]
}

data "tfe_workspace" "ci_runners" {
  name         = "ci-runners"
  organization = local.organization
}

data "tfe_workspace" "vpn" {
  name         = "vpn"
  organization = local.organization
}
