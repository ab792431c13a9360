//go:build unix

package localpg

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const (
	socketName = ".s.PGSQL." + port
	// maxSocketPath is macOS's limit; Linux allows four bytes more.
	maxSocketPath = 103
)

// socketDir is a name by which clients reach the directory that holds the socket.
type socketDir struct {
	path    string
	release func() error
}

// openSocketDir gives home a short alias if its own path is too long for a socket address,
// or holds a comma, which clients take for a list of hosts.
func openSocketDir(home string) (socketDir, error) {
	if len(filepath.Join(home, socketName)) <= maxSocketPath && !strings.Contains(home, ",") {
		return socketDir{path: home}, nil
	}
	if !hasProc() {
		return linkSocketDir(home)
	}
	f, err := os.Open(home)
	if err != nil {
		return socketDir{}, err
	}
	return socketDir{path: fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), f.Fd()), release: f.Close}, nil
}

func linkSocketDir(home string) (socketDir, error) {
	dir, err := os.MkdirTemp("/tmp", "weir-socket-")
	if err != nil {
		return socketDir{}, fmt.Errorf("the path %s is too long for a socket, and Weir could not make a shorter one (%w); set WEIR_DATA_DIR to a shorter path", home, err)
	}
	s := socketDir{path: filepath.Join(dir, "pg"), release: func() error { return os.RemoveAll(dir) }}
	return s, os.Symlink(home, s.path)
}

func (s socketDir) close() {
	if s.release != nil {
		_ = s.release()
	}
}

func hasProc() bool {
	_, err := os.Stat("/proc/self/fd")
	return err == nil
}
