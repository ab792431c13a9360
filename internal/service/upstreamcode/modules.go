package upstreamcode

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/hcp"
)

// processingTime is how long after it was written a state may still be waiting for its summary.
const processingTime = 10 * time.Minute

// clearModules settles the outside modules, which no archive from a repository holds. Once the code has been applied,
// a read inside one of them is in the state. So if the state's summary has no read beyond the scan's, they make none.
// It reports whether the summary may be there shortly.
func (t *target) clearModules(ctx context.Context, found *scan.Scan) (soon bool) {
	if !slices.ContainsFunc(found.Unresolved, scan.Unresolved.IsOutsideModule) {
		return false
	}
	doubt, soon := t.doubtModules(ctx, found)
	if doubt == "" {
		found.ClearModules(scan.Unresolved.IsOutsideModule)
		return false
	}
	for i, u := range found.Unresolved {
		if reason := "The module " + u.Source + " is not in the workspace's code, and " + doubt + "."; u.IsOutsideModule() && scan.IsText(reason) {
			found.Unresolved[i].Reason = reason
		}
	}
	return soon
}

// doubtModules says why the state does not show that outside modules read nothing. It is empty if it does.
func (t *target) doubtModules(ctx context.Context, found *scan.Scan) (doubt string, soon bool) {
	if !t.workspace.Code.Applied {
		return "the latest run has not applied that code, so the state cannot show what the module reads", false
	}
	summary, written := t.workspace.Summary, t.workspace.State.CreatedAt
	if !summary.Known {
		version, err := t.Client.CurrentState(ctx, t.workspace.ID)
		if hcp.IsNotFound(err) {
			return "there is no state whose summary the token may read", false
		} else if err != nil {
			return "the summary of the state could not be fetched", hcp.IsTransient(err)
		}
		summary, written = version.Summary, version.CreatedAt
		// The workspace list lacked the summary, and nothing else shows what the modules make.
		found.Types = found.Types.With(version.Types)
	}
	if !summary.Known {
		return "the server gives no summary of the state", time.Since(written) < processingTime
	}
	if extra := unaccounted(summary.Reads, found.Reads); extra != "" {
		return "the state has a read that the scan lacks: " + extra, false
	}
	return "", false
}

// blockOf gives all instances of a data block one name, however the path of its module is spelled.
func blockOf(address string) string {
	parts := strings.Split(scan.WithoutKeys(address), ".")
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "module" || part == "" }), ".")
}

// unaccounted names the first block of which the state has more instances than the scan.
func unaccounted(summarized []hcp.SummarizedRead, scanned []scan.Read) string {
	spare := map[string]int{}
	for _, read := range scanned {
		spare[blockOf(read.Address)]++
	}
	for _, read := range summarized {
		module := strings.TrimPrefix(read.Module+".", "root.")
		address := strings.TrimPrefix(module+"data."+string(read.DataSource)+"."+read.Name, ".")
		spare[blockOf(address)] -= read.Instances
		if spare[blockOf(address)] < 0 {
			return scan.WithoutKeys(address)
		}
	}
	return ""
}
