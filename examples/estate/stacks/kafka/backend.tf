terraform {
  backend "remote" {
    organization = "acme"

    workspaces {
      prefix = "kafka-"
    }
  }
}
