package upstreamcode

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/weir/weir/internal/domain/scan"
)

// memo is what a Cache keeps of one workspace: its scan, and enough to tell whether scanning again would give another.
type memo struct {
	// Subject stands for the code, the workspace's settings and the build of Weir.
	Subject string `json:"subject"`
	// Consulted names the variables that the scan looked for, whether or not they were set. Fingerprint stands for their values.
	NeededVariables bool     `json:"needed_variables"`
	Consulted       []string `json:"consulted"`
	Fingerprint     string   `json:"fingerprint"`
	// Scan still has its outside modules as unresolved, since a later state may no longer clear them.
	Scan scan.Scan `json:"scan"`
	// Fault is set in place of the scan where the archive cannot be used.
	Fault string `json:"fault,omitempty"`
}

// build tells releases and commits of Weir apart, as a newer one may find more in the same code.
var build = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") && !strings.HasSuffix(info.Main.Version, "+dirty") {
		return info.Main.Version
	}
	// go run, a container's build and edited code name no commit, so the program itself stands for one.
	sum := sha256.New()
	path, _ := os.Executable()
	if program, err := os.Open(path); err == nil {
		defer program.Close()
		_, _ = io.Copy(sum, program)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
})

func (t *target) subject() string {
	w := &t.workspace
	return checksum(fmt.Appendf(nil, "%q", append([]string{
		build(), t.Org, archiveKey(w.Code), w.ID, w.Name, w.Project.Name, w.Repository, w.WorkingDirectory, w.ExecutionMode, w.TerraformVersion,
	}, t.TrustModules...)))
}

func checksum(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

func variableName(key string, env bool) string {
	if env {
		return "env." + key
	}
	return "var." + key
}

// fingerprint changes when one of the named variables does. It is keyed with the token, so that whoever
// finds it in a cache cannot try out guesses at a value.
func (t *target) fingerprint(names []string) string {
	if t.variablesErr != nil {
		return "unreadable"
	}
	var lines []string
	for i, v := range slices.Concat(t.variables.Given, t.variables.Usual) {
		if _, consulted := slices.BinarySearch(names, variableName(v.Key, v.Env)); consulted {
			lines = append(lines, fmt.Sprintf("%q %q %t %t %t", variableName(v.Key, v.Env), v.Value, v.HCL, v.Sensitive, i < len(t.variables.Given)))
		}
	}
	if lines == nil {
		return ""
	}
	slices.Sort(lines)
	return t.Client.Fingerprint(fmt.Appendf(nil, "%s %q", t.workspace.ID, lines))
}

// storeMemo puts a checksum on the first line. A damaged scan that still parsed could lack a read and pass for complete.
func (t *target) storeMemo(m memo) {
	if t.Cache == nil {
		return
	}
	if content, err := json.Marshal(m); err == nil {
		t.Cache.Store(t.workspace.ID, append([]byte(checksum(content)+"\n"), content...))
	}
}

func (t *target) loadMemo() (m memo, ok bool) {
	if t.Cache == nil {
		return m, false
	}
	sum, content, _ := bytes.Cut(t.Cache.Load(t.workspace.ID), []byte("\n"))
	ok = string(sum) == checksum(content) && json.Unmarshal(content, &m) == nil && m.Subject == t.subject()
	return m, ok
}
