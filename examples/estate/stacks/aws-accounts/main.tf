resource "terraform_data" "account" {
  for_each = toset(["shared", "dev", "qa", "prod"])

  input = "acme-${each.key}"
}

output "account_ids" {
  value = { for name, account in terraform_data.account : name => account.id }
}

output "billing_contact" {
  value = "billing@acme.example"
}
