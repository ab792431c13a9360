terraform {
  backend "remote" {
    organization = "acme"

    workspaces {
      prefix = "fraud-check-"
    }
  }
}
