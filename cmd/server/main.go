// Server is the same program as cmd/weir, at the path that existing builds name.
package main

import "github.com/weir/weir/internal/program"

// version is set by the linker in a release.
var version string

func main() { program.Main(version) }
