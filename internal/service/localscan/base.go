package localscan

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/weir/weir/internal/terraform/tfcode"
)

// ErrNoBase says that git has no default branch to compare with, as outside a clone.
var ErrNoBase = errors.New("git knows no default branch of origin")

// Base is the checkout as it was at an earlier commit. It changes nothing on disk, and never contacts the remote.
type Base struct {
	// Ref is what was asked for, or the default branch. Commit is its merge base with HEAD.
	Ref, Commit string
	// Notes are the limits of the comparison.
	Notes []string

	// defaultBranch is origin's, or empty if git does not know it.
	defaultBranch string

	files *earlierFS
	// changed lists the paths that differ, with uncommitted changes too.
	changed []string
	// deletes says that a file is gone, and relinks that a symbolic link or a submodule differs.
	deletes, relinks bool
}

// OpenBase finds the merge base of HEAD and ref. An empty ref is the default branch of origin.
func (c *Checkout) OpenBase(ctx context.Context, ref string) (*Base, error) {
	if c.Commit == "" && ref == "" {
		return nil, ErrNoBase
	} else if c.Commit == "" {
		return nil, errors.New("the folder is not in a git checkout with a commit, or git is not installed")
	}
	top := c.root.Name()
	b := &Base{files: newEarlierFS(ctx, top, c.root.FS())}
	b.defaultBranch = cmp.Or(branchOf(git(ctx, top, "symbolic-ref", "--quiet", remoteBranches+"HEAD")), defaultBranchOfJob())
	var err error
	if b.Ref, b.Commit, err = mergeBase(ctx, top, ref); err != nil {
		return nil, err
	}
	differences, err := gitList(ctx, top, "diff", "--raw", "-z", "--no-renames", "--no-abbrev", "--no-ext-diff", "--ignore-submodules=dirty", b.Commit, "--")
	if err != nil {
		return nil, err
	}
	untracked, err := gitList(ctx, top, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	for _, file := range slices.DeleteFunc(untracked, installed) {
		b.changed, b.files.added[strings.TrimSuffix(file, "/")] = append(b.changed, file), true
	}
	for entry := range slices.Chunk(differences, 2) {
		// The first part is ":old-mode new-mode old-object new-object status".
		if fields := strings.Fields(strings.TrimPrefix(entry[0], ":")); len(fields) == 5 && len(entry) == 2 {
			b.take(entry[1], fields[0], fields[1], fields[2])
		}
	}
	return b, nil
}

// The modes that git gives to what is not a plain file.
const (
	modeAbsent    = "000000"
	modeLink      = "120000"
	modeSubmodule = "160000"
)

func (b *Base) take(file, oldMode, newMode, object string) {
	b.changed, b.deletes = append(b.changed, file), b.deletes || newMode == modeAbsent
	b.relinks = b.relinks || oldMode == modeLink || oldMode == modeSubmodule || newMode == modeLink && oldMode != modeAbsent
	switch oldMode {
	case modeAbsent:
		b.files.added[file] = true
	case modeSubmodule:
		b.Notes = append(b.Notes, "The submodule "+file+" is at another commit than before. Its present code counts as the old code too.")
	default:
		b.files.restore(file, object, oldMode == modeLink)
	}
}

// String is the ref and the short form of the commit, or only the latter where the ref is that commit.
func (b *Base) String() string {
	if strings.HasPrefix(b.Commit, b.Ref) {
		return fmt.Sprintf("%.7s", b.Commit)
	}
	return fmt.Sprintf("%s (%.7s)", b.Ref, b.Commit)
}

// editedFolders holds the folders in which a file of code differs. b may be nil.
func (b *Base) editedFolders() map[string]bool {
	if b == nil {
		return nil
	}
	folders := map[string]bool{}
	for _, file := range b.changed {
		if tfcode.IsCode(path.Base(file)) {
			folders[path.Dir(file)] = true
		}
	}
	return folders
}

// Close ends the git process that reads old files. It returns the first failure of that process, after which no scan of the base holds.
func (b *Base) Close() error { return b.files.close() }

// gitList runs a git command whose entries each end with a zero byte.
func gitList(ctx context.Context, top string, args ...string) ([]string, error) {
	var complaint bytes.Buffer
	command := exec.CommandContext(ctx, "git", append([]string{"-C", top, "--no-optional-locks", "-c", "core.fsmonitor=false"}, args...)...)
	command.Stderr = &complaint
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("git %s: %w: %.500s", args[0], err, strings.TrimSpace(complaint.String()))
	}
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 }), nil
}

func mergeBase(ctx context.Context, top, asked string) (ref, commit string, err error) {
	// A CI job has the remote's branches, and no local ones.
	candidates, wanted := []string{asked, "origin/" + asked}, asked
	if asked == "" {
		wanted = defaultBranchOfJob()
		candidates = []string{strings.TrimPrefix(git(ctx, top, "symbolic-ref", "--quiet", remoteBranches+"HEAD"), "refs/remotes/"), "origin/" + wanted}
		if wanted == "" {
			candidates = append(candidates, "origin/main", "origin/master")
		}
	}
	shallow := git(ctx, top, "rev-parse", "--is-shallow-repository") == "true"
	for _, ref := range candidates {
		tip := git(ctx, top, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
		if ref == "" || tip == "" {
			continue
		}
		switch commit := git(ctx, top, "merge-base", tip, "HEAD"); {
		case commit != "":
			return ref, commit, nil
		case shallow:
			return "", "", fmt.Errorf("this clone is shallow, and lacks the commit that HEAD has in common with %s. Run: %s", ref, fetchCommand(ref, true))
		default:
			return "", "", fmt.Errorf("HEAD has no commit in common with %s", ref)
		}
	}
	switch {
	case shallow && asked == "":
		return "", "", fmt.Errorf("this clone is shallow, and lacks the default branch. Run: %s", fetchCommand(wanted, true))
	case shallow:
		return "", "", fmt.Errorf("this clone is shallow, and lacks %s. Run: %s", asked, fetchCommand(wanted, true))
	case asked == "":
		return "", "", ErrNoBase
	}
	return "", "", fmt.Errorf("git knows no %q. Check the spelling, or run: %s", asked, fetchCommand(wanted, false))
}

var (
	commitID   = regexp.MustCompile(`^[0-9a-f]{40,64}$`)
	branchName = regexp.MustCompile(`^\w[\w./-]*$`)
	shortID    = regexp.MustCompile(`^[0-9a-f]{7,}$`)
)

// fetchCommand fetches ref, with the history that a shallow clone lacks.
func fetchCommand(ref string, shallow bool) string {
	command := "git fetch origin "
	if shallow {
		command = "git fetch --unshallow origin "
	}
	branch := branchOf(ref)
	switch {
	case commitID.MatchString(ref):
		return command + ref
	case branchName.MatchString(branch) && branch != "HEAD" && !shortID.MatchString(branch) && !strings.HasPrefix(branch, "refs/"):
		return command + "+" + branch + ":" + remoteBranches + branch
	}
	return command + `"+refs/heads/*:` + remoteBranches + `*"`
}
