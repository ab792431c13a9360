package tfedit

import (
	"strings"
	"testing"
)

func TestListsKeepTheirStyle(t *testing.T) {
	long := strings.Repeat("x", 100)
	for _, c := range []struct {
		before string
		drop   []int
		add    string
		after  string
	}{
		{"[a, b]", nil, "c", "[a, b, c]"},
		{"[a, b, ]", nil, "c", "[a, b, c, ]"},
		{"toset([a])", nil, "c", "toset([a, c])"},
		{"[a, b, c]", []int{0}, "", "[b, c]"},
		{"[a, b, c]", []int{1, 2}, "", "[a]"},
		{"[a, b]", []int{0, 1}, "", "[]"},
		{"[a, /* why */ b]", []int{1}, "c", "[a, c, /* why */]"},
		{"[]", nil, "c", "[\n    c,\n  ]"},
		{"null", nil, "c", "[\n    c,\n  ]"},
		{"[a]", nil, long, "[\n    a,\n    " + long + ",\n  ]"},
		{"[\n    a # one\n  ]", nil, "c", "[\n    a, # one\n    c,\n  ]"},
		{"[\n    # all\n    a, # one\n    b,\n  ]", []int{0}, "", "[\n    # all\n    b,\n  ]"},
		{"[\n    a, b, # two\n  ]", []int{1}, "", "[\n    a, # two\n  ]"},
		{"[\n    a,\n  ]", []int{0}, "", "[]"},
		{"[\n    # none yet\n  ]", nil, "c", "[\n    # none yet\n    c,\n  ]"},
		{"[\n    a\n    , b\n  ]", []int{0}, "", "[\n    b\n  ]"},
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			block := func(list string) string {
				return strings.ReplaceAll("module \"m\" {\n  "+consumerIDs+" = "+list+"\n}", "\n", newline)
			}
			drop := map[int]bool{}
			for _, i := range c.drop {
				drop[i] = true
			}
			got, err := rewrite(block(c.before), newline, func(d *draft) { d.editList(consumerIDs, drop, strings.Fields(c.add)) })
			if err != nil || got != block(c.after) {
				t.Errorf("%q became %q (%v), want %q", c.before, got, err, block(c.after))
			}
		}
	}
}

func TestAListStaysOnItsLineRatherThanMoveItsNeighbours(t *testing.T) {
	const before = "module \"m\" {\n  name                      = \"m\"\n  remote_state_consumer_ids = []\n}"
	got, err := rewrite(before, "\n", func(d *draft) { d.editList(consumerIDs, nil, []string{"a", "b"}) })
	if want := strings.Replace(before, "[]", "[a, b]", 1); err != nil || got != want {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
}
