package hcp

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	includeState = "current_state_version"
	// rejectionLasts lets an upgraded server be noticed without a restart.
	rejectionLasts = time.Hour
)

// includes remembers which related objects the server refuses to send along with workspaces.
type includes struct {
	mu         sync.Mutex
	rejectedAt map[string]time.Time
}

func (in *includes) wanted() []string {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.DeleteFunc([]string{"project", "effective_tag_bindings", "current_run", includeState, includeCode}, func(name string) bool {
		return time.Since(in.rejectedAt[name]) < rejectionLasts
	})
}

func (in *includes) reject(name string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.rejectedAt == nil {
		in.rejectedAt = map[string]time.Time{}
	}
	in.rejectedAt[name] = time.Now()
}

// read calls get with all that the server will include. Its last call of get is the one that counts.
func (in *includes) read(req call, get func(call) error) error {
	with := func(names ...string) error {
		if len(names) == 0 {
			return get(req)
		}
		return get(req.with("include", strings.Join(names, ",")))
	}
	names := in.wanted()
	err := with(names...)
	if rejectsInclude(err) {
		// The refusal need not say which one it means.
		for _, name := range names {
			if err := with(name); rejectsInclude(err) {
				in.reject(name)
			} else if err != nil && !errors.Is(err, errReplyTooLarge) {
				return err
			}
		}
		names = in.wanted()
		err = with(names...)
	}
	// A page of very large states' summaries must not cost the page itself.
	if i := slices.Index(names, includeState); i >= 0 && errors.Is(err, errReplyTooLarge) {
		return with(slices.Delete(names, i, i+1)...)
	}
	return err
}

func rejectsInclude(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.status == http.StatusBadRequest && strings.Contains(strings.ToLower(e.said), "include")
}
