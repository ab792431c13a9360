package program

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// released is the version that the linker gave the main package.
var released string

func buildVersion() string {
	var module string
	if info, ok := debug.ReadBuildInfo(); ok {
		module = info.Main.Version
	}
	return cmp.Or(released, module, "(devel)")
}

type versionCommand struct{}

func (versionCommand) Run() error {
	_, err := fmt.Printf("weir %s %s %s/%s\n", buildVersion(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}
