package tfcode

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/mattn/go-shellwords"
	"github.com/zclconf/go-cty/cty"

	"github.com/weir/weir/internal/domain/scan"
)

// Override is values for root variables, as one -var or -var-file gives them.
type Override struct{ values layer }

// layer holds the values that one source gives, by the variable's name.
type layer map[string]given

// given is the value that one source gives a variable: an expression, or text that is parsed once the variable's type is known.
// If the value is unknown, why says the reason.
type given struct {
	expr hclsyntax.Expression
	text string
	why  string
	// plainFile says that it is from terraform.tfvars.
	plainFile bool
}

// Var is the override of -var NAME=VALUE.
func Var(name, value string) Override { return Override{layer{name: {text: value}}} }

// VarFile is the override of a variable file, which is JSON if its name says so. The error does not quote it.
func VarFile(name string, content []byte) (Override, error) {
	if len(content) > MaxFileSize {
		return Override{}, fmt.Errorf("%s %w", name, errLarge)
	}
	values, u := fileLayer(parseFile(name, strings.HasSuffix(name, ".json"), content, nil))
	if u != nil {
		return Override{}, fmt.Errorf("%s:%d: %s", name, u.Line, u.Reason)
	}
	return Override{values}, nil
}

func fileLayer(body *hclsyntax.Body, u *scan.Unresolved) (layer, *scan.Unresolved) {
	if u != nil {
		return nil, u
	}
	if len(body.Blocks) > 0 {
		return nil, new(fault("", body.Blocks[0].TypeRange, "A variable file may hold only lines such as name = value, and no blocks."))
	}
	values := layer{}
	for name, a := range body.Attributes {
		values[name] = given{expr: a.Expr}
	}
	return values, nil
}

// inputs holds the sources of root variables. A source that could not be read hides all those below it.
type inputs struct {
	filesRead, fetched bool
	// consulted says that some value has depended on the workspace's variables.
	consulted bool
	// Each list starts with the source that loses. plainFiles holds terraform.tfvars, and autoFiles the others.
	plainFiles, autoFiles, arguments []layer
	workspace, environment           layer
	// Each of these says why that source could not be read.
	filesWhy, argumentsWhy, fetchWhy string
}

// MissedVariables reports whether a value depended on the workspace's variables, and those could not be read.
func (m *Module) MissedVariables() bool { return m.run.inputs.consulted && m.run.inputs.fetchWhy != "" }

// input returns what a root variable is set to, or nil.
func (r *run) input(b *Block) *value {
	name := b.Labels[0]
	for _, o := range slices.Backward(r.Overrides) {
		if g, ok := o.values[name]; ok {
			return r.interpret(g, b)
		}
	}
	g, set := r.fromSources(name, true)
	if platform, setByPlatform := r.fromPlatform(name); setByPlatform && !set {
		g, set = platform, true
	} else if setByPlatform && g.why == "" {
		g = given{why: "which both the platform and the workspace or a file set"}
	}
	if !set {
		return nil
	}
	v := r.interpret(g, b)
	if g.plainFile && !r.isLocal() && r.platform().Enterprise && r.hasAnotherValue(b, v) {
		return unknownValue("it depends on " + b.Address + " in terraform.tfvars, which Terraform Enterprise may ignore. Use a .auto.tfvars file")
	}
	return v
}

// hasAnotherValue reports whether a run without terraform.tfvars would go ahead with a value other than v.
func (r *run) hasAnotherValue(b *Block, v *value) bool {
	var other *value
	if g, set := r.fromSources(b.Labels[0], false); set {
		other = r.interpret(g, b)
	} else if fallback := b.Body.Attributes["default"]; fallback != nil {
		other = r.constant(fallback.Expr)
	} else {
		return false
	}
	with, _ := r.export(v)
	without, why := r.export(other)
	return why != "" || !with.RawEquals(without)
}

// fromSources looks a root variable up in the order in which a run does.
func (r *run) fromSources(name string, withPlainFiles bool) (given, bool) {
	in := &r.inputs
	r.readVarFiles()
	r.consult(name, false)
	in.consulted = in.consulted || !r.isLocal()
	r.fromEnvironment("TF_CLI_ARGS")
	r.fromEnvironment("TF_CLI_ARGS_plan")
	r.fromEnvironment("TF_VAR_" + name)
	environment := layer{}
	if g, ok := in.environment["TF_VAR_"+name]; ok {
		environment[name] = g
	}
	type source struct {
		layers []layer
		why    string
	}
	// The workspace's values arrive at the end of the command line, so they beat those of TF_CLI_ARGS.
	sources := []source{{[]layer{in.workspace}, in.fetchWhy}, {in.arguments, in.argumentsWhy}, {in.autoFiles, in.filesWhy}}
	if withPlainFiles {
		sources = append(sources, source{layers: in.plainFiles})
	}
	for _, from := range append(sources, source{layers: []layer{environment}}) {
		if from.why != "" {
			return given{why: from.why}, true
		}
		for _, values := range slices.Backward(from.layers) {
			if g, ok := values[name]; ok {
				return g, true
			}
		}
	}
	return given{}, false
}

func (r *run) consult(key string, env bool) {
	r.fetch()
	if r.Consulted != nil {
		r.Consulted(key, env)
	}
}

// fromEnvironment is one of the workspace's environment variables, and empty if it is not known to be set.
func (r *run) fromEnvironment(name string) given {
	r.consult(name, true)
	return r.inputs.environment[name]
}

// isSet reports whether one of the workspace's environment variables has a value, although that may be hidden.
func (r *run) isSet(name string) bool {
	g := r.fromEnvironment(name)
	return g.text != "" || g.why != ""
}

func (r *run) interpret(g given, b *Block) *value {
	if g.why == "" && g.expr == nil {
		if t := r.typeOf(b); t == cty.NilType || t.IsPrimitiveType() || b.Body.Attributes["type"] == nil {
			return textValue(g.text)
		}
		g = parseGiven(g.text)
	}
	if g.why != "" {
		return unknownValue("it depends on " + b.Address + ", " + g.why)
	}
	return r.constant(g.expr)
}

func parseGiven(text string) given {
	if expr := parseText(text+"\n", hcl.Range{Filename: "a variable's value", Start: hcl.InitialPos}, false); expr != nil {
		return given{expr: expr}
	}
	return given{why: "whose value does not parse"}
}

func (r *run) readVarFiles() {
	in := &r.inputs
	if in.filesRead {
		return
	}
	in.filesRead = true
	for _, name := range r.root.varFiles {
		var values layer
		file, src, u := r.loader.source(r.Dir, name)
		if u == nil {
			values, u = fileLayer(r.loader.parseSource(file, strings.HasSuffix(name, ".json"), src, nil))
		}
		switch {
		case u != nil:
			r.faults, in.filesWhy = append(r.faults, *u), "and a variable file could not be read"
		case varFileRank(name) == 1:
			for key, g := range values {
				values[key] = given{expr: g.expr, plainFile: true}
			}
			in.plainFiles = append(in.plainFiles, values)
		default:
			in.autoFiles = append(in.autoFiles, values)
		}
	}
}

func (r *run) fetch() {
	in := &r.inputs
	if in.fetched {
		return
	}
	in.fetched = true
	if r.isLocal() { // No workspace variable and no variable set reaches such a run.
		return
	}
	in.fetchWhy = "and the workspace's variables could not be read. Set TFE_TOKEN, or pass --var or --no-workspace-vars"
	if r.variables == nil {
		return
	}
	variables, err := r.variables()
	if errors.Is(err, errNotCreated) {
		in.fetchWhy = "and the workspace has no variables until it exists. To judge it now, check its folder with --workspace and --var"
	}
	if err != nil {
		return
	}
	in.fetchWhy, in.workspace, in.environment = "", layer{}, layer{}
	for _, v := range variables {
		g := given{text: v.Value}
		switch {
		case v.Sensitive:
			g = given{why: "which is sensitive"}
		case v.Env:
		case v.HCL:
			g = parseGiven(v.Value)
		default:
			g.expr = &hclsyntax.LiteralValueExpr{Val: cty.StringVal(v.Value)}
		}
		if v.Env {
			in.environment[v.Key] = g
		} else {
			in.workspace[v.Key] = g
		}
	}
	// Terraform puts each one's words straight after the command, so those of TF_CLI_ARGS come last.
	r.readArguments("TF_CLI_ARGS_plan")
	r.readArguments("TF_CLI_ARGS")
}

func (r *run) readArguments(variable string) {
	in := &r.inputs
	words, err := shellwords.Parse(in.environment[variable].text)
	if err != nil || in.environment[variable].why != "" {
		in.argumentsWhy = "and " + variable + " is sensitive or does not parse"
	}
	for i := 0; i < len(words); i++ {
		flag, text, joined := strings.Cut(words[i], "=")
		flag = strings.Replace(flag, "--", "-", 1)
		if flag != "-var" && flag != "-var-file" {
			continue
		}
		if !joined && i+1 < len(words) {
			i++
			text = words[i]
		}
		if flag == "-var" {
			name, value, _ := strings.Cut(text, "=")
			in.arguments = append(in.arguments, Var(name, value).values)
			continue
		}
		file, src, err := r.loader.read(r.Dir, text)
		if err != nil { // The path is part of a variable's value, so it is not reported.
			in.argumentsWhy = "and a variable file in " + variable + " " + err.Error()
			continue
		}
		values, u := fileLayer(r.loader.parseSource(file, strings.HasSuffix(text, ".json"), src, nil))
		in.arguments = append(in.arguments, values)
		if u != nil {
			r.faults, in.argumentsWhy = append(r.faults, *u), "and a variable file could not be read"
		}
	}
}

// environment returns one of the workspace's environment variables, which is null if it is not set.
func (r *run) environment(name string) *value {
	r.consult(name, true)
	r.inputs.consulted = r.inputs.consulted || !r.isLocal()
	g, set := r.inputs.environment[name]
	if why := g.why + r.inputs.fetchWhy; why != "" {
		return unknownValue("it depends on " + name + ", " + why)
	} else if !set {
		return plainValue(cty.NullVal(cty.String), "")
	}
	return textValue(g.text)
}
