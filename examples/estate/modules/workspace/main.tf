variable "organization" {
  type = string
}

variable "workspace_name" {
  type = string
}

variable "global_remote_state" {
  type    = bool
  default = false
}

variable "remote_state_consumer_ids" {
  type    = set(string)
  default = []
}

resource "tfe_workspace" "this" {
  name         = var.workspace_name
  organization = var.organization
}

resource "tfe_workspace_settings" "this" {
  workspace_id              = tfe_workspace.this.id
  global_remote_state       = var.global_remote_state
  remote_state_consumer_ids = var.remote_state_consumer_ids
}

output "workspace_id" {
  value = tfe_workspace.this.id
}
