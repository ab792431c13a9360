//go:build unix

package localpg

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// nobody is the customary id of that account, for systems that list none.
const nobody = 65534

// account is who Postgres runs as. It refuses to run as root; for everyone else other is nil.
type account struct{ other *syscall.Credential }

// accountFor keeps to the owner of existing data, so that installing a postgres user later changes nothing.
func accountFor(home string) account {
	if os.Geteuid() != 0 {
		return account{}
	}
	if info, err := os.Stat(home); err == nil {
		if st := info.Sys().(*syscall.Stat_t); st.Uid != 0 {
			return account{&syscall.Credential{Uid: st.Uid, Gid: st.Gid}}
		}
	}
	for _, name := range []string{"postgres", "nobody"} {
		if u, err := user.Lookup(name); err == nil {
			uid, uidErr := strconv.ParseUint(u.Uid, 10, 32)
			gid, gidErr := strconv.ParseUint(u.Gid, 10, 32)
			if uidErr == nil && gidErr == nil && uid != 0 {
				return account{&syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
			}
		}
	}
	return account{&syscall.Credential{Uid: nobody, Gid: nobody}}
}

// adopt hands home to the account if root owns it, as when it is new or was copied from a backup.
func (a account) adopt(home string) error {
	info, err := os.Stat(home)
	if err != nil || a.other == nil || info.Sys().(*syscall.Stat_t).Uid != 0 {
		return err
	}
	uid, gid := int(a.other.Uid), int(a.other.Gid)
	err = filepath.WalkDir(home, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || path == home {
			return err
		}
		return os.Lchown(path, uid, gid)
	})
	if err != nil {
		return err
	}
	// Last, so that an interrupted walk is done again.
	return os.Chown(home, uid, gid)
}

// reaches reports whether the account can pass through every directory above path.
func (a account) reaches(path string) bool {
	if a.other == nil {
		return true
	}
	for dir := filepath.Dir(path); ; dir = filepath.Dir(dir) {
		info, err := os.Stat(dir)
		if err != nil {
			return false
		}
		var search fs.FileMode = 0o001
		if st := info.Sys().(*syscall.Stat_t); st.Uid == a.other.Uid {
			search = 0o100
		} else if st.Gid == a.other.Gid {
			search = 0o010
		}
		if info.Mode()&search == 0 {
			return false
		}
		if dir == filepath.Dir(dir) {
			return true
		}
	}
}

// command runs a PostgreSQL program as the account, in a session of its own, where a terminal's Ctrl-C
// does not reach it. It sees neither Weir's secrets nor the PG variables, which would change what it does.
func (a account) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = "/"
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains([]string{"PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"}, name)
	})
	cmd.Env = append(cmd.Env, "LC_ALL=C", "TZ=UTC")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: a.other}
	return cmd
}
