// Package upstreamcode scans the code that workspaces run, which upstream keeps as their current configuration versions.
// An archive is unpacked in memory and dropped. Only scans are kept, and they hold names and positions, never code or values.
package upstreamcode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/service/localscan"
	"github.com/weir/weir/internal/terraform/tarball"
)

const (
	// inFlight is how many archives, and how many workspaces of each, are worked on at once. It fills the request budget
	// when replies take a quarter of a second.
	inFlight = 8
	// defaultPatience is enough for the largest archive at about 4 MB a second.
	defaultPatience = 2 * time.Minute
	// maxRefusals is how many workspaces of one commit may refuse the download before the rest are taken to as well.
	maxRefusals = 8
)

// Reader reads the code of one organization.
type Reader struct {
	Client *hcp.Client
	Org    string
	// Cache may be nil, and then every archive is downloaded.
	Cache Cache
	// TrustModules holds patterns for the sources of modules that read nothing.
	TrustModules []string
	// LeaveTokens saves a workspace's request for its variables where they could only tell that a read has a token of its own.
	LeaveTokens bool
	// Patience is how long an archive may take to arrive once it has begun to. The default is 2 minutes.
	Patience time.Duration
}

// Result is what became of one workspace. With neither a Scan nor a Why, it has no code and has never run.
type Result struct {
	WorkspaceID string
	// ConfigurationID is the version that was read, or that could not be.
	ConfigurationID string
	Scan            *scan.Scan
	// Why says in a sentence why there is no scan. It does not name the workspace, so that equal reasons can be grouped.
	Why string
	// Soon says that another try in a few seconds may give more.
	Soon bool
	// TokensLeft says that LeaveTokens saved that request.
	TokensLeft bool
}

// Evidence is the scan, in the form in which a workspace learns it.
func (r Result) Evidence(at time.Time) topology.Evidence {
	return topology.Evidence{Scan: *r.Scan, Origin: scan.OriginUpstream, ConfigurationID: r.ConfigurationID, At: at, By: "Weir"}
}

// archiveKey is the same for the workspaces that one download can serve: those on one commit of a repository.
func archiveKey(v topology.ConfigurationVersion) string {
	if v.Commit == "" {
		return v.ID
	}
	return fmt.Sprint(v.Repository, "@", v.Commit, " ", v.Submodules)
}

// Read calls found once for each workspace, as soon as it is done, and never twice at a time.
// What goes wrong with one workspace is in its result. Read fails only if ctx ends.
func (r *Reader) Read(ctx context.Context, workspaces []hcp.Workspace, found func(Result)) error {
	var mu sync.Mutex
	report := func(result Result) {
		mu.Lock()
		defer mu.Unlock()
		// After an interruption, a scan may be cut short and an error says nothing about the workspace.
		if ctx.Err() == nil {
			found(result)
		}
	}
	var unread []*target
	for _, w := range workspaces {
		if result, settled := withoutCode(w); settled {
			report(result)
		} else {
			unread = append(unread, &target{Reader: r, workspace: w, report: report})
		}
	}
	inParallel(ctx, unread, func(t *target) { t.recall(ctx) })
	inParallel(ctx, byArchive(pending(unread)), func(sharers []*target) { r.readShared(ctx, sharers) })
	return ctx.Err()
}

func withoutCode(w hcp.Workspace) (result Result, settled bool) {
	result.WorkspaceID = w.ID
	switch {
	case w.Code.ID != "":
		return result, false
	case w.ExecutionMode == "local":
		result.Why = "It uses local execution, so HCP Terraform does not get its code."
	case w.State.ID != "" || w.StateUnlisted:
		result.Why = "HCP Terraform has no code for it."
	}
	return result, true
}

func pending(targets []*target) []*target {
	return slices.DeleteFunc(slices.Clone(targets), func(t *target) bool { return t.done })
}

func byArchive(targets []*target) (groups [][]*target) {
	index := map[string]int{}
	for _, t := range targets {
		key := archiveKey(t.workspace.Code)
		if _, known := index[key]; !known {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], t)
	}
	return groups
}

// readShared scans the workspaces of one commit from the first of their archives that can be had.
// A workspace whose folder that archive lacks gets a download of its own.
func (r *Reader) readShared(ctx context.Context, sharers []*target) {
	var cause fault
	refusals := 0
	for _, owner := range sharers {
		if owner.done || unavailable(owner.workspace.Code).text != "" {
			continue
		}
		archive, err := r.download(ctx, owner.workspace.Code.ID)
		if err == nil {
			inParallel(ctx, pending(sharers), func(t *target) {
				if t == owner || !t.lackedFolder {
					t.scan(ctx, archive, t == owner)
				}
			})
			archive.Close()
			continue
		}
		cause = downloadFault(err)
		refusals++
		if !cause.ownOnly || refusals == maxRefusals {
			break
		}
	}
	for _, t := range pending(sharers) {
		if cause.lasting {
			t.storeMemo(memo{Subject: t.subject(), Fault: cause.text})
		}
		t.fail(cmp.Or(unavailable(t.workspace.Code), cause))
	}
}

var errSlow = errors.New("the archive took too long")

func (r *Reader) download(ctx context.Context, versionID string) (archive *localscan.Archive, err error) {
	attempt, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	patience := cmp.Or(r.Patience, defaultPatience)
	err = r.Client.DownloadCode(attempt, versionID, func(packed io.Reader) (err error) {
		archive, err = localscan.ReadArchive(ctx, &timedReader{Reader: packed, left: patience, expire: func() { cancel(errSlow) }})
		return err
	})
	if err != nil && errors.Is(context.Cause(attempt), errSlow) {
		err = errSlow
	}
	return archive, err
}

// timedReader counts only the time spent waiting for bytes, and not that spent waiting for a turn to unpack them.
type timedReader struct {
	io.Reader
	left   time.Duration
	expire func()
}

func (t *timedReader) Read(p []byte) (int, error) {
	began, timer := time.Now(), time.AfterFunc(t.left, t.expire)
	defer func() {
		timer.Stop()
		t.left -= time.Since(began)
	}()
	return t.Reader.Read(p)
}

// fault is why a workspace has no scan.
type fault struct {
	text string
	// ownOnly says that another workspace of the same commit may fare better, and soon that a later try may.
	ownOnly, soon bool
	// lasting says that the archive itself is at fault, so that another download would change nothing.
	lasting bool
}

// unavailable is the fault of a version that upstream says cannot be downloaded, and zero for any other.
func unavailable(v topology.ConfigurationVersion) fault {
	switch v.Status {
	case "", "uploaded":
		return fault{}
	case "pending", "fetching":
		return fault{text: "Its newest code has not finished arriving at HCP Terraform."}
	case "errored":
		return fault{text: "HCP Terraform failed to take in its newest code. Start a run of it."}
	}
	return fault{text: "Its code has been archived, so it cannot be downloaded. Start a run from the repository, or upload the code again."}
}

func downloadFault(err error) fault {
	switch status := hcp.Status(err); {
	case errors.Is(err, errSlow):
		return fault{text: "Its code took too long to download."}
	case errors.Is(err, tarball.ErrRefused):
		return fault{text: sentence(err), lasting: true}
	case status == http.StatusNotFound || status == http.StatusForbidden:
		return fault{text: "The download of its code was refused. Let the token's team read its runs, or use an owner's token.", ownOnly: true}
	}
	return fault{text: sentence(err), soon: hcp.IsTransient(err)}
}

func sentence(err error) string {
	text := strings.TrimSuffix(err.Error(), ".") + "."
	if errors.Is(err, localscan.ErrNoCode) || errors.Is(err, tarball.ErrRefused) {
		return strings.ToUpper(text[:1]) + text[1:]
	}
	return "Its code could not be read: " + text
}

func inParallel[T any](ctx context.Context, items []T, work func(T)) {
	var group errgroup.Group
	group.SetLimit(inFlight)
	for _, item := range items {
		group.Go(func() error {
			if ctx.Err() == nil {
				work(item)
			}
			return nil
		})
	}
	_ = group.Wait()
}
