# Every workspace that a selector picks may read every other.

terraform {
  required_providers {
    weir = { source = "weir/weir" }
  }
}

data "weir_workspaces" "payments" {
  select = "project:payments tag:env=prod"
}

resource "weir_grant" "mutual" {
  for_each = {
    for pair in setproduct(data.weir_workspaces.payments.names, data.weir_workspaces.payments.names) :
    join("/", pair) => pair if pair[0] != pair[1]
  }

  producer = each.value[0]
  consumer = each.value[1]
}
