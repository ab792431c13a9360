package localpg

import (
	"fmt"
	"path/filepath"
	"strings"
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
To move the data to %[3]d instead, set OLD to the bin directory of %[2]d and run this as the owner of the data:
%[5]s`, c.data(), have, installed.major, installCommands(have), upgradeScript(c.home, have, installed.dir))
}

// upgradeScript keeps the old data, and swaps directories only after the restore has succeeded.
func upgradeScript(home string, have int, newBin string) string {
	return fmt.Sprintf(`  cd %[1]s && NEW=%[2]s &&
  "$OLD/pg_ctl" start -D data -o "-c listen_addresses= -k .. -p %[3]s" &&
  "$OLD/pg_dump" -h "$PWD" -p %[3]s -U %[4]s --create --format custom --file weir.dump %[5]s &&
  "$OLD/pg_ctl" stop -D data &&
  "$NEW/initdb" -D upgraded -U %[4]s --auth-local=trust --auth-host=reject -E UTF8 --locale=C --data-checksums &&
  "$NEW/pg_ctl" start -D upgraded -o "-c listen_addresses= -k .. -p %[3]s" &&
  "$NEW/pg_restore" -h "$PWD" -p %[3]s -U %[4]s --create --exit-on-error -d postgres weir.dump &&
  "$NEW/pg_ctl" stop -D upgraded &&
  mv data data-%[6]d && mv upgraded data`, shellQuote(home), shellQuote(newBin), port, role, mainDatabase, have)
}

func shellQuote(path string) string {
	return "'" + strings.ReplaceAll(filepath.Clean(path), "'", `'\''`) + "'"
}
