package tfstate_test

import (
	"errors"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/weir/weir/internal/terraform/tfstate"
)

const mb = 1 << 20

// repeated yields text over and over, until about size bytes have passed, and holds few of them.
func repeated(text string, size int) io.Reader {
	block := strings.Repeat(text, 1+mb/len(text))
	readers := make([]io.Reader, 1+size/len(block))
	for i := range readers {
		readers[i] = strings.NewReader(block)
	}
	return io.MultiReader(readers...)
}

func framed(head string, middle io.Reader, tail string) io.Reader {
	return io.MultiReader(strings.NewReader(head), middle, strings.NewReader(tail))
}

// watched notes the most live memory seen while it is being read.
type watched struct {
	io.Reader
	reads int
	peak  uint64
}

func (w *watched) Read(p []byte) (int, error) {
	if w.reads++; w.reads%64 == 0 {
		w.peak = max(w.peak, liveMemory())
	}
	return w.Reader.Read(p)
}

func liveMemory() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc + stats.StackInuse
}

func largeStates() map[string]io.Reader {
	const (
		size     = 100 * mb
		head     = `{"version":4,"serial":1,"resources":[`
		read     = `{"mode":"data","type":"tfe_outputs","name":"a","instances":[{"attributes":{"organization":"acme","workspace":"net"}}]}]}`
		untyped  = `{"instances":[`
		resource = `{"mode":"managed","type":"aws_iam_policy","name":"p","instances":[`
	)
	instance := `{"index_key":1,"attributes":{"workspace":"` + strings.Repeat("w", 400) + `","policy":"` + strings.Repeat("p", 1500) + `"}}`
	return map[string]io.Reader{
		"many resources":         framed(head, repeated(resource+instance+"]},", size), read),
		"one string":             framed(head+resource+`{"attributes":{"a":"`, repeated("secret", size), `"}}]},`+read),
		"instances, then a type": framed(head+untyped, repeated(instance+",", size), `{}],"type":"aws_iam_policy"},`+read),
	}
}

func TestA100MBStateCostsUnder50MB(t *testing.T) {
	for name, content := range largeStates() {
		before, r := liveMemory(), &watched{Reader: content}
		state, err := tfstate.Parse(r)
		if err != nil || len(state.Reads) != 1 {
			t.Errorf("%s: got %v, %v", name, state, err)
		}
		// The collector lets the heap grow to twice what is live.
		extra := 2 * float64(max(r.peak, before)-before) / mb
		if t.Logf("%s: %.1f MB", name, extra); extra >= 50 {
			t.Errorf("%s took too much", name)
		}
	}
}

func TestAStateWithNoEndIsRefusedAt512MB(t *testing.T) {
	rest := &io.LimitedReader{R: framed(`{"version":4,"outputs":"`, repeated("x", 600*mb), ""), N: 600 * mb}
	if _, err := tfstate.Parse(rest); !errors.Is(err, tfstate.ErrTooLarge) {
		t.Fatalf("got %v", err)
	}
	if read := 600*mb - rest.N; read <= 512*mb || read > 513*mb {
		t.Errorf("refused after %d bytes", read)
	}
}

func TestTooManyReadsAreRefusedAndNeverCutShort(t *testing.T) {
	const instance = `{"attributes":{"organization":"acme","workspace":"net"}}`
	resource := func(instances int) string {
		return `{"mode":"data","type":"tfe_outputs","name":"a","instances":[` + strings.Repeat(instance+",", instances-1) + instance + `]}`
	}
	if got := len(parse(t, []byte(withResources(resource(20_000)))).Reads); got != 20_000 {
		t.Errorf("kept %d of 20,000 reads", got)
	}
	for _, resources := range []string{resource(40_000), resource(20_000) + "," + resource(20_000)} {
		if _, err := tfstate.Parse(strings.NewReader(withResources(resources))); !errors.Is(err, tfstate.ErrTooMany) {
			t.Errorf("got %v", err)
		}
	}
}

func BenchmarkParse100MB(b *testing.B) {
	b.SetBytes(100 * mb)
	for b.Loop() {
		if _, err := tfstate.Parse(largeStates()["many resources"]); err != nil {
			b.Fatal(err)
		}
	}
}
