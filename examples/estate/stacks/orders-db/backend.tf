terraform {
  backend "remote" {
    organization = "acme"

    workspaces {
      prefix = "orders-db-"
    }
  }
}
