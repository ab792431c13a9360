package tfstate_test

import (
	"fmt"
	"testing"

	"github.com/weir/weir/internal/terraform/tfstate"
)

func TestComparingOutputs(t *testing.T) {
	plain := func(value string) tfstate.Output { return tfstate.NewOutput([]byte(value), nil, false) }
	secret := func(value string) tfstate.Output { return tfstate.NewOutput([]byte(value), nil, true) }
	typed := func(value, kind string) tfstate.Output {
		return tfstate.NewOutput([]byte(value), []byte(kind), value == "null")
	}
	for name, c := range map[string]struct {
		before, after tfstate.Output
		want          tfstate.Difference
	}{
		"keys in another order":   {plain(`{"a":1,"b":"<"}`), plain(`{ "b": "\u003c", "a": 1 }`), tfstate.Same},
		"a list in another order": {plain(`[1,2]`), plain(`[2,1]`), tfstate.Changed},
		"the last of many digits": {plain(`9007199254740992`), plain(`9007199254740993`), tfstate.Changed},
		"a number as a string":    {plain(`1`), plain(`"1"`), tfstate.Changed},
		"added":                   {tfstate.Output{}, plain(`false`), tfstate.Changed},
		"a secret removed":        {secret(`null`), tfstate.Output{}, tfstate.Changed},
		"a list turned set":       {typed(`["a"]`, `["list","string"]`), typed(`["a"]`, `["set","string"]`), tfstate.Changed},
		"a type that appears":     {plain(`"a"`), typed(`"a"`, `"string"`), tfstate.Same},
		"masked twice":            {secret(`null`), secret(``), tfstate.Masked},
		"masked, of another type": {typed(`null`, `"string"`), typed(`null`, `"number"`), tfstate.Changed},
		"turned sensitive":        {plain(`"a"`), secret(`"a"`), tfstate.Masked},
		"a secret that is shown":  {secret(`"a"`), secret(`"a"`), tfstate.Same},
	} {
		if got := c.after.Against(c.before); got != c.want {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
	changed, masked := tfstate.Outputs{"new": plain(`1`), "kept": plain(`1`), "pw": secret(`null`)}.
		Since(tfstate.Outputs{"old": plain(`1`), "kept": plain(`1`), "pw": secret(`null`)})
	if got := fmt.Sprint(changed, masked); got != "[new old] [pw]" {
		t.Errorf("got %s", got)
	}
}
