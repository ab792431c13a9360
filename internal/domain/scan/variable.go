package scan

// Variable is a workspace's variable, or one of a variable set. It is an input of scanning, and never part of a Scan.
type Variable struct {
	Key string
	// Value is empty where the variable is sensitive.
	Value string
	// Env tells an environment variable from a Terraform variable.
	Env       bool
	HCL       bool
	Sensitive bool
}
