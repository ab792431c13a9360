terraform {
  backend "remote" {
    organization = "acme"

    workspaces {
      prefix = "payments-api-"
    }
  }
}
