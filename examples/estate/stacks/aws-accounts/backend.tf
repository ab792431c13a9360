terraform {
  cloud {
    organization = "acme"

    workspaces {
      name = "aws-accounts"
    }
  }
}
