package auth_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/service/auth"
)

func (r replica) bind(req auth.BindingRequest) rights.Binding {
	r.t.Helper()
	binding, err := r.CreateBinding(r.t.Context(), root, req)
	check(r.t, err)
	return binding
}

// member signs in a person who has these groups.
func (r replica) member(groups ...string) rights.Identity {
	r.t.Helper()
	id := rights.Identity{Kind: rights.KindPerson, ID: "1", Groups: groups}
	check(r.t, r.store.NoteSignIn(r.t.Context(), id))
	return id
}

func TestABindingIsStoredOnce(t *testing.T) {
	t.Parallel()
	r := start(t, auth.Config{})
	binding := r.bind(auth.BindingRequest{Email: " Dev@Example.com", Role: viewer})
	_, err := r.CreateBinding(t.Context(), root, auth.BindingRequest{Email: "dev@example.com", Role: rights.Role{Name: rights.Viewer, Org: "ACME"}})
	wantCode(t, err, "binding_exists")
	r.wantResolved(r.member("dev@example.com"))

	check(t, r.RemoveBinding(t.Context(), root, binding.ID))
	wantCode(t, r.RemoveBinding(t.Context(), root, binding.ID), "binding_not_found")
	if got := r.history(); got != "root binding_created, root binding_removed" {
		t.Errorf("history is %q", got)
	}
}

func TestBadBindingsAreRefused(t *testing.T) {
	t.Parallel()
	r := start(t, auth.Config{})
	for _, req := range []auth.BindingRequest{
		{Role: viewer}, {Group: "a", Email: "a@example.com", Role: viewer}, {Group: "a"}, {Group: "a\nb", Role: viewer},
		{Group: strings.Repeat("x", 513), Role: viewer}, {Email: "example.com", Role: viewer}, {Email: "*@example.com", Role: viewer},
		{Email: "Dev <dev@example.com>", Role: viewer},
	} {
		if _, err := r.CreateBinding(t.Context(), root, req); problem.Code(err) == "" {
			t.Errorf("%+v: got %v", req, err)
		}
	}
}

func TestSeededBindingsFollowTheSetting(t *testing.T) {
	t.Parallel()
	seeded := auth.Config{Bindings: `[{"group":"payments","role":"editor","org":"acme","scope":"project:payments"},
		{"group":"payments","role":"editor","org":"acme","scope":"project:payments"}]`}
	r := start(t, seeded).another(seeded)
	r.bind(auth.BindingRequest{Group: "staff", Role: viewer})
	r.wantResolved(r.member("payments", "staff"), editor, viewer)

	r.another(auth.Config{}).wantResolved(r.member("payments", "staff"), viewer)
	if got := r.history(); got != "WEIR_BINDINGS binding_created, root binding_created, WEIR_BINDINGS binding_removed" {
		t.Errorf("history is %q", got)
	}
}

func TestARestartDoesNotBringBackARemovedBinding(t *testing.T) {
	t.Parallel()
	seeded := auth.Config{Bindings: `[{"group":"staff","role":"viewer","org":"acme"}]`}
	r := start(t, seeded)
	bindings, err := r.Bindings(t.Context(), root)
	check(t, err)
	check(t, r.RemoveBinding(t.Context(), root, bindings[0].ID))

	r = r.another(seeded)
	r.wantResolved(r.member("staff"))
	if !strings.Contains(r.log.String(), "stays removed") {
		t.Errorf("the log is %q", r.log)
	}
	r.bind(auth.BindingRequest{Group: "staff", Role: viewer})
	r.another(seeded).wantResolved(r.member("staff"), viewer)
}

func TestContacts(t *testing.T) {
	t.Parallel()
	r := start(t, auth.Config{})
	r.bind(auth.BindingRequest{Group: "platform", Role: adminOfAll})
	r.bind(auth.BindingRequest{Email: "admin@example.com", Role: adminOfAll})
	r.bind(auth.BindingRequest{Email: "dev@example.com", Role: viewer})
	for contact, want := range map[string][]string{"": {"admin@example.com", "group platform"}, "#platform": {"#platform"}} {
		if got, err := r.another(auth.Config{AdminContact: contact}).Contacts(t.Context()); err != nil || !slices.Equal(got, want) {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}
