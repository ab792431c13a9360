package tfstate_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode"
	"unicode/utf8"

	"github.com/weir/weir/internal/prose"
	"github.com/weir/weir/internal/terraform/tfstate"
)

func FuzzParse(f *testing.F) {
	for _, path := range samples(f) {
		var compact bytes.Buffer
		if err := json.Compact(&compact, readFile(f, path)); err != nil {
			f.Fatal(err)
		}
		f.Add(compact.Bytes())
	}
	f.Add([]byte(`{"version":3,"modules":[{"path":["root","a"],"resources":{"data.terraform_remote_state.a.0":{"primary":{"attributes":{"config.1.organization":"\ud83d\ude00"}}}}}]}`))
	f.Add([]byte(`[-1.5e+3,true,null,{"\u00e9\n":""}]`))

	f.Fuzz(func(t *testing.T, content []byte) {
		state, err := tfstate.Parse(bytes.NewReader(content))
		refusals := []error{tfstate.ErrNotState, tfstate.ErrTruncated, tfstate.ErrTooMany}
		if err != nil && !slices.ContainsFunc(refusals, func(refusal error) bool { return errors.Is(err, refusal) }) {
			t.Fatalf("an unknown error: %v", err)
		}
		if err == nil && !json.Valid([]byte(prose.Decode(content))) {
			t.Fatal("accepted what is not JSON")
		}
		if slow, slowErr := tfstate.Parse(iotest.OneByteReader(bytes.NewReader(content))); !reflect.DeepEqual(slow, state) || (slowErr == nil) != (err == nil) {
			t.Fatalf("byte by byte it gives %v, %v; whole it gives %v, %v", slow, slowErr, state, err)
		}
		addresses := map[string]bool{}
		for _, read := range state.Reads {
			if addresses[read.Address] {
				t.Fatalf("%q appears twice", read.Address)
			}
			addresses[read.Address] = true
		}
		for _, line := range describe(state) {
			if !utf8.ValidString(line) || strings.ContainsFunc(line, unicode.IsControl) {
				t.Fatalf("%q is not plain text", line)
			}
		}
		// What Parse skips, it must judge as the standard library does.
		if json.Valid(content) && len(content) < 9000 {
			if _, err := tfstate.Parse(strings.NewReader(`{"version":4,"serial":1,"outputs":` + string(content) + `}`)); err != nil {
				t.Fatalf("refused valid JSON: %v", err)
			}
		}
	})
}
