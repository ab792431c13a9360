package tfplan

import (
	"bufio"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/weir/weir/internal/prose"
	"github.com/weir/weir/internal/terraform/jsonscan"
)

const howToMake = "Make it with: terraform plan -out=tfplan && terraform show -json tfplan > plan.json"

// Parse reads the output of terraform show -json in little memory, whatever its size. Its errors never quote it.
func Parse(r io.Reader) (*Digest, error) {
	text := bufio.NewReader(prose.Decoder(r))
	if start, err := text.Peek(2); string(start) == "PK" {
		return nil, invalid("The plan is in Terraform's binary format, not JSON. " + howToMake)
	} else if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	p := parser{Scanner: jsonscan.New(text, MaxSize), omitted: map[string]omitted{}, declaredOutputs: map[string]bool{}}
	p.document()
	switch err := p.Err(); {
	case errors.Is(err, jsonscan.ErrTooLarge):
		return nil, invalid("The plan is larger than 1 GB.")
	case errors.Is(err, jsonscan.ErrTruncated):
		return nil, invalid("The plan is empty or ends too early. " + howToMake)
	case errors.Is(err, jsonscan.ErrUnexpected):
		return nil, invalid("The plan is not one JSON document: %v. "+howToMake, err)
	case err != nil:
		return nil, err
	}
	slices.Sort(p.removed)
	slices.Sort(p.nulled)
	plan := &Digest{Changes: p.changes(), RemovedOutputs: append([]string{}, p.removed...), NullOutputs: p.nulled}
	plan.Destroys = slices.ContainsFunc(p.removed, func(name string) bool { return p.declaredOutputs[name] })
	return plan, plan.Validate()
}

type parser struct {
	*jsonscan.Scanner
	resources []resource
	// removed and nulled name outputs.
	removed, nulled []string
	// omitted is by the address of a block, and declaredOutputs holds the root module's.
	omitted         map[string]omitted
	declaredOutputs map[string]bool
	consumers       int
	// lateLookups says that a data source which may give an existing workspace's id is read only during the apply.
	lateLookups bool
}

type resource struct {
	address, mode, kind    string
	actions                []string
	before, after, unknown attributes
	omitted                omitted
}

// attributes holds the few that bear on sharing.
type attributes struct {
	id, name, workspaceID, projectID, global, project value
	executionMode                                     value
	consumers                                         []string
	// list is true in after_unknown if the whole list is unknown. Otherwise marked counts its unknown ids.
	list   value
	marked int
	// first is the first byte of a value that is not an object, such as n for null.
	first byte
}

// value is a string or a flag. Its zero is null.
type value struct {
	text string
	flag *bool
}

func (v value) on() bool { return v.flag != nil && *v.flag }

func (p *parser) document() {
	var version string
	var planned, errored bool
	for key := range p.Members() {
		planned = planned || key == "planned_values" || key == "resource_changes" || key == "output_changes"
		switch key {
		case "format_version":
			version = p.Text()
		case "errored":
			errored = p.True()
		case "resource_changes":
			for range p.Elements() {
				p.resource()
			}
		case "output_changes":
			for name := range p.Members() {
				p.output(name)
			}
		case "configuration":
			p.configuration()
		default:
			p.Skip()
		}
	}
	p.End()
	switch major, _, _ := strings.Cut(version, "."); {
	case !planned:
		p.Fail(invalid("The JSON is not a plan; it may be a state. " + howToMake))
	case major != "" && major != "0" && major != "1":
		p.Fail(invalid("The plan's format is newer than this Weir knows. Upgrade Weir."))
	case errored:
		p.Fail(invalid("Terraform could not finish this plan, so it does not show every change. Fix its errors and plan again."))
	}
}

func (p *parser) output(name string) {
	var output resource
	p.change(&output)
	switch {
	case output.before.first == 'n':
	case slices.Equal(output.actions, []string{"delete"}):
		p.removed = append(p.removed, name)
	case output.does("update") && output.after.first == 'n' && output.unknown.first != 't':
		p.nulled = append(p.nulled, name)
	}
	p.bound()
}

func (p *parser) bound() {
	if max(len(p.resources), len(p.removed), len(p.nulled), len(p.omitted), len(p.declaredOutputs)) > MaxChanges || p.consumers > MaxConsumers {
		p.Fail(tooMuch())
	}
}

func (p *parser) resource() {
	var r resource
	for key := range p.Members() {
		switch key {
		case "address":
			r.address = p.Text()
		case "mode":
			r.mode = p.Text()
		case "type":
			r.kind = p.Text()
		case "change":
			p.change(&r)
		default:
			p.Skip()
		}
	}
	switch {
	case r.mode == "data":
		p.lateLookups = p.lateLookups || r.does("read") && (strings.HasPrefix(r.kind, "tfe_") || r.kind == "terraform_remote_state")
	case (r.kind == typeWorkspace || r.kind == typeSettings) && (r.does("create") || r.does("update") || r.does("delete")):
		p.resources, p.consumers = append(p.resources, r), p.consumers+len(r.after.consumers)
		p.bound()
	}
}

func (p *parser) change(r *resource) {
	for key := range p.Members() {
		switch key {
		case "actions":
			for range p.Elements() {
				r.actions = append(r.actions[:min(len(r.actions), 2)], p.Text())
			}
		case "before":
			r.before = p.attributes()
		case "after":
			r.after = p.attributes()
		case "after_unknown":
			r.unknown = p.attributes()
		default:
			p.Skip()
		}
	}
}

// attributes takes those of any resource, as its type may come later.
func (p *parser) attributes() (a attributes) {
	if p.Peek() != '{' {
		a.first = p.Peek()
		p.Skip()
		return a
	}
	for key := range p.Members() {
		switch key {
		case "id":
			a.id = p.value()
		case "name":
			a.name = p.value()
		case "workspace_id":
			a.workspaceID = p.value()
		case "execution_mode":
			a.executionMode = p.value()
		case "project_id":
			a.projectID = p.value()
		case "global_remote_state":
			a.global = p.value()
		case "project_remote_state":
			a.project = p.value()
		case "remote_state_consumer_ids":
			p.list(&a)
		default:
			p.Skip()
		}
	}
	return a
}

func (p *parser) value() value {
	if c := p.Peek(); c == 't' || c == 'f' {
		return value{flag: new(p.True())}
	}
	return value{text: p.Text()}
}

func (p *parser) list(a *attributes) {
	if p.Peek() != '[' {
		a.list = p.value()
		return
	}
	for range p.Elements() {
		if v := p.value(); v.on() {
			a.marked++
		} else if v.text != "" {
			a.consumers = append(a.consumers, v.text)
		}
		if len(a.consumers) > MaxConsumers {
			p.Fail(tooMuch())
		}
	}
	slices.Sort(a.consumers)
}
