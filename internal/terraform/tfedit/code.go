package tfedit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/terraform/tfcode"
)

// Code is the workspaces that a directory of Terraform code declares. It is for one goroutine.
type Code struct {
	files        fs.FS
	sources      map[string]*source
	roots        []*tfcode.Module
	declarations []*declaration
	// makers holds each tfe_workspace by its name, also those inside modules.
	makers map[string]*declaration
	// unnamed holds those whose workspace cannot be worked out.
	unnamed []*declaration
	leads
	// namesakes holds the instances of strangers by name, once that is needed.
	namesakes map[string]*tfcode.Instance
	lookups   map[*tfcode.Module][]*declaration
	// idOutputs holds, by a module's source, the output that consumer lists take from it.
	idOutputs map[string]string
	// varied holds the root modules in which a variable was needed.
	varied map[*tfcode.Module]bool

	// The search for origins keeps what it has worked out, as it passes the same large maps for every workspace.
	evaluated   map[evaluation]cty.Value
	objectItems map[*hclsyntax.ObjectConsExpr]map[string]hclsyntax.Expression
	variables   map[string]hclsyntax.Attributes
}

// Load reads every root module in files, with its variables' defaults and the variable files that Terraform loads by itself.
// It fails if any file does not parse, as that one may declare the same workspaces.
func Load(ctx context.Context, files fs.FS) (*Code, error) {
	loader := tfcode.NewLoader(files)
	folders, err := rootFolders(ctx, loader)
	if err != nil {
		return nil, err
	}
	c := &Code{
		files: files, sources: map[string]*source{}, makers: map[string]*declaration{},
		lookups: map[*tfcode.Module][]*declaration{}, idOutputs: map[string]string{}, varied: map[*tfcode.Module]bool{},
		evaluated: map[evaluation]cty.Value{}, objectItems: map[*hclsyntax.ObjectConsExpr]map[string]hclsyntax.Expression{}, variables: map[string]hclsyntax.Attributes{},
	}
	f, roots := newFinder(), make([]*tfcode.Module, len(folders))
	for i, folder := range folders {
		options := tfcode.Options{Dir: folder.Dir, Variables: func() ([]scan.Variable, error) {
			c.varied[roots[i]] = true
			return tfcode.NoVariables()
		}}
		if backend := folder.Backend(); backend != nil {
			options.Workspace = backend.Name
		}
		roots[i] = loader.Open(ctx, options).Supplied(standIns)
		f.survey(roots[i])
	}
	for _, root := range roots {
		found, err := f.findAll(root)
		if err != nil {
			return nil, err
		}
		c.declarations = append(c.declarations, found...)
	}
	c.roots, c.leads = roots, f.leads
	return c, c.index(f.leaves)
}

// findAll is find for a root module. It fails where the evaluator has met a limit, after which every value is unknown.
func (f *finder) findAll(root *tfcode.Module) (found []*declaration, err error) {
	defer func() {
		// A panic is how cty refuses a value that it cannot handle.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the code in %s could not be evaluated, which is a fault in Weir: %v", root.Dir, cause)
		}
	}()
	found = f.find(root)
	if _, why := (&tfcode.Instance{Module: root}).Eval(&hclsyntax.LiteralValueExpr{Val: cty.True}); why != "" {
		err = fmt.Errorf("the code in %s could not be evaluated: %s", root.Dir, why)
	}
	return found, err
}

// rootFolders lists the folders with code that have a backend or that no other calls.
func rootFolders(ctx context.Context, loader *tfcode.Loader) ([]*tfcode.Folder, error) {
	dirs, err := loader.CodeFolders(ctx, ".")
	if err != nil {
		return nil, err
	}
	if len(dirs) == 0 {
		return nil, errors.New("it holds no .tf file")
	}
	var folders []*tfcode.Folder
	roots := tfcode.NewRoots()
	for _, dir := range dirs {
		folder := loader.Folder(dir)
		if len(folder.Faults) > 0 {
			fault := folder.Faults[0]
			return nil, fmt.Errorf("%s:%d: %s", fault.File, fault.Line, strings.TrimSuffix(fault.Reason, "."))
		}
		folders = append(folders, folder)
		roots.Add(folder)
	}
	return slices.DeleteFunc(folders, func(f *tfcode.Folder) bool { return !roots.Has(f.Dir) }), nil
}

// index gives each declaration its file and its fellow instances.
func (c *Code) index(leaves []*declaration) (err error) {
	instances := map[hcl.Range]*[]*declaration{}
	for _, d := range slices.Concat(c.declarations, leaves) {
		if d.file != nil {
			continue
		}
		at := d.Block.TypeRange
		if d.file, err = c.source(at.Filename); err != nil {
			return err
		}
		if instances[at] == nil {
			instances[at] = new([]*declaration)
		}
		d.instances = instances[at]
		*d.instances = append(*d.instances, d)
		if d.kind == kindWorkspace {
			c.makers[d.workspace] = d
		}
	}
	for _, d := range c.declarations {
		if d.kind == kindLookup {
			c.lookups[d.Module] = append(c.lookups[d.Module], d)
		} else if d.workspace == "" && (d.kind != kindHandle || d.isLeaf()) {
			c.unnamed = append(c.unnamed, d)
		}
		c.learnOutputs(d)
	}
	return nil
}

func (c *Code) source(name string) (*source, error) {
	if c.sources[name] == nil {
		text, err := fs.ReadFile(c.files, name)
		if err != nil {
			return nil, err
		}
		c.sources[name] = &source{name, string(text)}
	}
	return c.sources[name], nil
}

// Makes returns a workspace's name as the code writes it, if the code makes that workspace in an organization.
func (c *Code) Makes(organization, name string) (written string, makes bool) {
	for _, d := range c.declarations {
		if (d.kind == kindWorkspace || d.kind == kindCall || d.kind == kindHandle && (d.installed || d.isLeaf())) && d.in(organization) &&
			strings.EqualFold(d.workspace, name) && workspaceName.MatchString(name) {
			return d.workspace, true
		}
	}
	return "", false
}
