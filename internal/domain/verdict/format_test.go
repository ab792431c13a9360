package verdict_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/domain/verdict"
)

func TestPromiseTextStaysTextInAVerdict(t *testing.T) {
	v := verdict.Verdict{Errors: 1, Notes: []string{"a\n# b"}, Problems: []verdict.Problem{{
		Code: verdict.OutputMissing, Severity: verdict.Error, New: true, Consumer: &topology.Ref{Name: "_app_"},
		Message: "has no \"<b>x</b>\" [y](z) @team #1 www.example.com *a* vpc_id", Fix: "1. 100% `z`\r\n::error::x ##[error]",
		Repository: "acme/infra", File: "a,b:c/``d|.tf", Line: 7,
	}}}
	if diff := cmp.Diff("### Weir: the check failed with 1 error.\n\n"+
		"**Error:** has no `\"<b>x</b>\"` `[y](z)` `@team` `#1` `www.example.com` `*a*` vpc_id\n\n"+
		"- `_app_` ``` a,b:c/``d|.tf:7 ```\n\n"+
		"`1`. `100%` `` `z` `` `::error::x` `##[error]`\n\n"+
		"Note: a `#` b\n", v.Markdown()); diff != "" {
		t.Error(diff)
	}
	const text = "::has no \"<b>x</b>\" [y](z) @team #1 www.example.com *a* vpc_id%0A_app_ a,b:c/``d|.tf:7%0A1. 100%25 `z`  ::error::x ## [error]"
	for repository, place := range map[string]string{"Acme/Infra": ",file=a%2Cb%3Ac/``d|.tf,line=7", "acme/other": ""} {
		want := []string{"::error title=Weir%3A output_missing" + place + text, "::notice title=Weir::a # b"}
		if diff := cmp.Diff(want, v.Annotations(repository)); diff != "" {
			t.Error(diff)
		}
	}
}
