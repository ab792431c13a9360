resource "tfe_workspace" "aws_accounts" {
  name         = "aws-accounts"
  organization = local.organization

  # Everything needs an account id sooner or later.
  global_remote_state = true
}

resource "tfe_workspace" "dns_zones" {
  name         = "dns-zones"
  organization = local.organization
}

resource "tfe_workspace_settings" "dns_zones" {
  workspace_id        = tfe_workspace.dns_zones.id
  global_remote_state = true
}

resource "tfe_workspace" "certificates" {
  for_each = toset(local.environments)

  name         = "certificates-${each.key}"
  organization = local.organization
}

resource "tfe_workspace" "legacy_reports" {
  name         = "legacy-reports-prod"
  organization = local.organization
}
