//go:build unix

package localpg

import (
	"fmt"
	"path/filepath"

	"github.com/weir/weir/internal/prose"
)

// installError says how to get binaries. major is that of the existing data, or 0.
func installError(major int, cause error) error {
	wanted := fmt.Sprintf("PostgreSQL %d or newer", minMajor)
	if major != 0 {
		wanted = fmt.Sprintf("PostgreSQL %d, which wrote the existing data,", major)
	}
	return fmt.Errorf("%s is not installed and could not be downloaded (%w); install it with %s, or set DATABASE_URL",
		wanted, cause, installCommands(major))
}

func installCommands(major int) string {
	apt, dnf, brew := "postgresql", "postgresql-server", downloadMajor
	if major != 0 {
		apt, dnf, brew = fmt.Sprintf("postgresql-%d", major), fmt.Sprintf("postgresql%d-server", major), major
	}
	return fmt.Sprintf("`sudo apt install %s`, `sudo dnf install %s` or `brew install postgresql@%d`", apt, dnf, brew)
}

// upgradeError gives the commands that carry data from one major version to another.
func upgradeError(c *cluster, have int, installed binaries) error {
	return fmt.Errorf(`the data in %[1]s was written by PostgreSQL %[2]d, but the one installed is %[3]d. Nothing was changed.
Install %[2]d beside it (%[4]s) and Weir starts as before.
To move the data to %[3]d instead, set OLD to the bin directory of %[2]d and run this as the user who runs Weir:
%[5]s`, c.data(), have, installed.major, installCommands(have), upgradeScript(c, have, installed.dir))
}

// upgradeScript keeps the old data, and swaps directories only after the restore has succeeded.
// It reaches the data, and leaves root, in the way that Weir does.
func upgradeScript(c *cluster, have int, newBin string) string {
	as := ""
	if id := c.account.other; id != nil {
		as = fmt.Sprintf("setpriv --reuid=%d --regid=%d --clear-groups ", id.Uid, id.Gid)
	}
	return fmt.Sprintf(`  (cd / && DIR=%[1]s && NEW=%[2]s &&
  %[3]s"$OLD/pg_ctl" start -D "$DIR/data" -o "-c listen_addresses= -k .. -p %[4]s" &&
  "$OLD/pg_dump" -h "$DIR" -p %[4]s -U %[5]s --create --format custom --file "$DIR/weir.dump" %[6]s &&
  %[3]s"$OLD/pg_ctl" stop -D "$DIR/data" &&
  %[3]s"$NEW/initdb" -D "$DIR/upgraded" -U %[5]s --auth-local=trust --auth-host=reject -E UTF8 --locale=C --data-checksums &&
  %[3]s"$NEW/pg_ctl" start -D "$DIR/upgraded" -o "-c listen_addresses= -k .. -p %[4]s" &&
  "$NEW/pg_restore" -h "$DIR" -p %[4]s -U %[5]s --create --exit-on-error -d postgres "$DIR/weir.dump" &&
  %[3]s"$NEW/pg_ctl" stop -D "$DIR/upgraded" &&
  mv "$DIR/data" "$DIR/data-%[7]d" && mv "$DIR/upgraded" "$DIR/data") 3<%[8]s`,
		shellQuote(c.programHome), shellQuote(newBin), as, port, role, mainDatabase, have, shellQuote(c.home))
}

func shellQuote(path string) string { return prose.ShellWord(filepath.Clean(path)) }
