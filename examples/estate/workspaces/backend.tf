terraform {
  required_version = ">= 1.7"

  required_providers {
    tfe = {
      source  = "hashicorp/tfe"
      version = ">= 0.78"
    }
  }

  cloud {
    organization = "acme"

    workspaces {
      name = "tfe-workspaces"
    }
  }
}

locals {
  organization = "acme"
  environments = ["dev", "qa", "prod"]
}
