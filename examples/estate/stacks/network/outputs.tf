output "vpc_id" {
  value = terraform_data.vpc.id
}

output "private_subnet_ids" {
  value = slice(terraform_data.subnet[*].id, 0, 2)
}

output "database_subnet_ids" {
  value = slice(terraform_data.subnet[*].id, 2, 4)
}

output "cidr_block" {
  value = "10.0.0.0/16"
}
