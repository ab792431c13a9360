terraform {
  cloud {
    organization = "acme"

    workspaces {
      name = "transit-gateway"
    }
  }
}
