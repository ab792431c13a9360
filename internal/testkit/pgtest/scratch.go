package pgtest

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// janitor waits for its input to close, which happens however the test binary ends. It then stops the servers
// under $1 and removes it, more than once in case an orphaned initdb or pg_ctl is still at work.
const janitor = `
read -r _
for _ in 1 2 3 4 5 6 7 8 9 10; do
	for file in "$1"/postgres/data/postmaster.pid "$1"/*/postgres/data/postmaster.pid; do
		read -r pid <"$file" && kill -QUIT "$pid" || continue
		tries=0
		while [ -e "$file" ] && [ $((tries += 1)) -le 100 ]; do sleep 0.05; done
	done
	rm -rf "$1" && exit
	sleep 0.5
done
exit 1`

// scratch is a directory that does not outlive the test binary.
type scratch struct {
	path    string
	janitor *exec.Cmd
	// lifeline is a bare descriptor, because the garbage collector would close an os.File.
	lifeline int
}

func newScratch() (*scratch, error) {
	// Not os.TempDir, which may be too long for a socket: an alias would change with each restart.
	path, err := os.MkdirTemp("/tmp", "weir-pgtest-")
	if err != nil {
		return nil, err
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	defer w.Close()

	s := &scratch{path: path, janitor: exec.Command("/bin/sh", "-c", janitor, "pgtest-janitor", path)}
	s.janitor.Stdin, s.janitor.Dir = r, "/"
	s.janitor.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	syscall.ForkLock.RLock()
	if s.lifeline, err = syscall.Dup(int(w.Fd())); err == nil {
		syscall.CloseOnExec(s.lifeline)
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, err
	}
	return s, s.janitor.Start()
}

func (s *scratch) remove() error {
	if err := syscall.Close(s.lifeline); err != nil {
		return err
	}
	if err := s.janitor.Wait(); err != nil {
		return fmt.Errorf("remove %s: %w", s.path, err)
	}
	return nil
}
