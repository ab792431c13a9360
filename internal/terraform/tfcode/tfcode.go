// Package tfcode evaluates Terraform code where it lies, as far as is needed to name its reads and their uses.
//
// A Loader parses folders once. Loader.Open gives the root Module of one workspace, in which nothing is evaluated
// until it is asked for. What cannot be worked out is unknown, with a reason that quotes no value and no source text.
package tfcode

import (
	"context"
	"errors"
	"path"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/weir/weir/internal/domain/scan"
)

// The limits on code. Past one of them a value is unknown or the scan is incomplete.
const (
	// MaxFileSize is in bytes, and also bounds one computed value.
	MaxFileSize = 4 << 20
	// MaxNesting bounds brackets inside one another, together with the operators of one expression.
	MaxNesting = 1000
	// MaxLinks bounds the symbolic links on the way to one file.
	MaxLinks = 40
	// MaxModuleDepth bounds modules inside one another.
	MaxModuleDepth = 32
	// MaxInstances bounds one count or for_each.
	MaxInstances = 10_000
	// MaxSteps bounds the work for one workspace. A step is about one expression, element or 64 bytes of text.
	MaxSteps = 2_000_000

	maxDepth = 4000
)

// The reasons that do not name a place.
const (
	whySteps     = "the code takes more than 2,000,000 steps to evaluate"
	whyDepth     = "expressions and references are nested more than 4,000 deep"
	whySize      = "a value is too large to work out"
	whyInstances = "it has more than 10,000 instances"
	whyLoop      = "it depends on a loop of references"
	whyRun       = "it depends on a value that only a run can give"
	whyStopped   = "the scan was stopped"
)

// Options says which workspace to evaluate, and where its values come from.
type Options struct {
	// Dir is the root module's folder in the Loader's files.
	Dir       string
	Workspace string
	// Organization and Project are the workspace's, and empty if they are not known.
	Organization, Project string
	// Uploaded says that the files are those that a run is given, after any generator has done its work.
	Uploaded bool
	// Platform is asked only if that matters, and may be nil.
	Platform func() Platform
	// LocalExecution reports whether the workspace's runs are made outside the platform. It is asked only if that matters, and may be nil.
	LocalExecution func() bool
	// Variables gives the workspace's variables and those of its sets, without the overwritten ones. It is called
	// at most once, and only if needed. If it is nil or fails, only Overrides give a variable a value.
	Variables func() ([]scan.Variable, error)
	// Consulted, if set, is told of each variable that the result depends on, tokens aside, whether or not the workspace has it.
	Consulted func(key string, env bool)
	// CodeTokensOnly leaves it to FindTokenIn whether the variables give a read a token, which saves asking for them.
	CodeTokensOnly bool
	// Overrides win over all other values, and a later one over an earlier one.
	Overrides []Override
	// TrustModules holds patterns for the sources of modules that read nothing. A * stands for any text.
	TrustModules []string
}

// NoVariables is Options.Variables for a workspace that is declared to have none.
func NoVariables() ([]scan.Variable, error) { return nil, nil }

var errNotCreated = errors.New("the workspace does not exist yet")

// NotCreated is Options.Variables for a workspace that code declares, and that does not exist yet.
func NotCreated() ([]scan.Variable, error) { return nil, errNotCreated }

// run is the state of one workspace's evaluation.
type run struct {
	Options
	ctx    context.Context
	loader *Loader
	root   *Module

	steps, depth int
	// stopped is the limit that was met. After that every value is unknown.
	stopped string
	// at is the block in hand, to which a limit is ascribed.
	at, stoppedAt *Instance

	// variables is Variables, with its answer kept.
	variables func() ([]scan.Variable, error)
	// hidden holds the .tf files in whose place a .tofu file was loaded.
	hidden       map[string]bool
	metBothKinds bool

	// names holds the names that each expression inside a loop refers to.
	names map[hclsyntax.Expression]map[string]bool

	inputs   inputs
	manifest map[string]installed
	faults   []scan.Unresolved
	supply   Supplier
	// grants holds the instances of weir_grant.
	grants []*Instance
}

// Open returns a workspace's root module. It and all that it leads to are for one goroutine.
func (l *Loader) Open(ctx context.Context, o Options) *Module {
	r := &run{Options: o, ctx: ctx, loader: l, hidden: map[string]bool{}, names: map[hclsyntax.Expression]map[string]bool{}}
	if o.Variables != nil {
		r.variables = sync.OnceValues(o.Variables)
	}
	folder := l.Folder(path.Clean(o.Dir))
	r.Dir = folder.Dir
	r.note(folder)
	r.root = newModule(r, &node{folder: folder}, nil)
	return r.root
}

// spend reports whether n more steps are within the limit.
func (r *run) spend(n int) bool {
	before := r.steps
	r.steps += n
	const batch = 4096
	switch {
	case r.steps > MaxSteps:
		r.stop(whySteps)
	case before/batch == r.steps/batch:
	case r.ctx.Err() != nil:
		r.stop(whyStopped)
	default:
		r.loader.reserve((r.steps/batch - before/batch) * batch * stepBytes)
	}
	return r.stopped == ""
}

func (r *run) stop(why string) {
	if r.stopped == "" {
		r.stopped, r.stoppedAt = why, r.at
	}
}

// enter starts one level of recursion. If it reports true, leave must follow.
func (r *run) enter() bool {
	if r.depth >= maxDepth {
		r.stop(whyDepth)
	}
	if !r.spend(1) {
		return false
	}
	r.depth++
	return true
}

func (r *run) leave() { r.depth-- }

func fault(address string, at hcl.Range, reason string) scan.Unresolved {
	return scan.Unresolved{Address: clip(address), File: clip(at.Filename), Line: at.Start.Line, Reason: clip(reason)}
}
