# Rules for the organization that "weir demo" serves. Try them with:
#
#   weir plan examples/demo.rules.hcl

# Each of the shop's services may read the cluster of its own environment.
share "storefront-clusters" {
  producers { select = "name:eks-* -name:eks-addons-*" }
  consumers {
    project = "storefront"
    tags    = ["service"]
  }
  same_tags = ["env"]
}

# Below production, a new service gets its message bus without anyone being asked.
share "kafka-below-prod" {
  producers { names = ["kafka-dev", "kafka-qa"] }
  consumers { tags = ["service"] }
  same_tags = ["env"]
  apply     = "auto"
}

# Only the payments API reads the payments database. Any other grant on it is up for removal.
share "payments-db" {
  producers { select = "name:payments-db-*" }
  consumers { select = "name:payments-api-*" }
  same_tags = ["env"]
  exclusive = true
}

forbid "dev-reads-prod" {
  producers { tags = { env = "prod" } }
  consumers { tags = { env = "dev" } }
}
