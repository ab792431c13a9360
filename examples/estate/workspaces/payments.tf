# In production the payments API and the fraud check read each other. A list of
# their ids in this block would be a "self-referential block" to Terraform.
resource "tfe_workspace" "payments" {
  for_each = toset(["payments-api", "fraud-check", "billing"])

  name         = "${each.key}-prod"
  organization = local.organization
}
