package scan_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/scan"
)

const document = `{"workspace":"app-prod","repository":"acme/infra","commit":null,"complete":false,` +
	`"reads":[{"kind":"tfe_outputs","host":null,"organization":"acme","workspace":"net-prod","address":"data.tfe_outputs.net",` +
	`"file":"data.tf","line":5,"own_token":false,"all_outputs":false,"uses":[{"output":"vpc_id","file":"main.tf","line":31,"optional":false}]}],` +
	`"outputs":[{"name":"url","sensitive":false,"file":"outputs.tf","line":1}],` +
	`"unresolved":[{"address":"module.x","file":"x.tf","line":1,"reason":"Not installed."}],"owns":[]}`

func decode(t *testing.T) (s scan.Scan) {
	t.Helper()
	if err := json.Unmarshal([]byte(document), &s); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestNormalizeDropsRepeatsAndLeavesNoNullList(t *testing.T) {
	s := decode(t)
	s.Owns, s.Reads[0].Uses = nil, append(s.Reads[0].Uses, s.Reads[0].Uses...)
	s.Normalize()
	if got, _ := json.Marshal(s); string(got) != document || s.Validate() != nil {
		t.Errorf("got %s, %v", got, s.Validate())
	}
}

func TestValidateNamesTheFieldAndNeverQuotesIt(t *testing.T) {
	for field, spoil := range map[string]func(*scan.Scan){
		"commit":                func(s *scan.Scan) { s.Commit = new("hunter2") },
		"complete":              func(s *scan.Scan) { s.Complete = true },
		"reads[0].host":         func(s *scan.Scan) { s.Reads[0].Host = new("me:hunter2@example.com") },
		"reads[0].workspace":    func(s *scan.Scan) { s.Reads[0].Workspace = "hunter2 !" },
		"reads[0].uses[0].file": func(s *scan.Scan) { s.Reads[0].Uses[0].File = "../hunter2" },
		"unresolved[0].reason":  func(s *scan.Scan) { s.Unresolved[0].Reason = "hunter2\x00" },
		"owns":                  func(s *scan.Scan) { s.Owns = make([]scan.Owned, scan.MaxItems+1) },
	} {
		s := decode(t)
		spoil(&s)
		err := s.Validate()
		if problem.Code(err) != scan.CodeInvalid || !strings.Contains(err.Error(), " "+field+" ") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", field, err)
		}
	}
}
