terraform {
  cloud {
    organization = "acme"

    workspaces {
      name = "dns-zones"
    }
  }
}
