package auth

import (
	"context"
	"net/http"

	"github.com/weir/weir/internal/domain/rights"
)

// AsViewer takes the place of Middleware where a command calls handlers in its own process. Upstream has already decided what its token may see.
func AsViewer(next http.Handler) http.Handler {
	viewer := caller{who: rights.Principal{
		Identity:     rights.Identity{Kind: rights.KindToken, Name: "you"},
		Roles:        []rights.Role{{Name: rights.Viewer, Org: rights.AllOrgs}},
		AsksUpstream: true,
	}}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), callerKey{}, viewer)))
	})
}
