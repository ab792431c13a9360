// Weir shows who may read each Terraform workspace's state beside who does, and changes that safely.
package main

import "github.com/weir/weir/internal/program"

// version is set by the linker in a release.
var version string

func main() { program.Main(version) }
