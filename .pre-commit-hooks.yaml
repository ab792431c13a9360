- id: weir-check
  name: weir check
  description: Fail if the change to Terraform code would break another workspace. pre-commit builds weir, once for each rev.
  entry: weir check
  language: golang
  files: &terraform \.(tf|tofu|tfvars)(\.json)?$
  pass_filenames: false
  require_serial: true

- id: weir-check-installed
  name: weir check
  description: The same, with the weir that is on PATH.
  entry: weir check
  language: system
  files: *terraform
  pass_filenames: false
  require_serial: true
