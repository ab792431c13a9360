package verdict

import (
	"net/url"
	"slices"
	"strings"

	"github.com/weir/weir/internal/prose"
)

// rule describes a kind of problem.
type rule struct {
	code          Code
	level         Severity
	title, advice string
}

var sarifRules = []rule{
	{AccessMissing, Error, "A workspace reads a state that is not shared with it", "Add the consumer to the producer's consumer list."},
	{Forbidden, Error, "A rule forbids a read or a grant", "Remove it, or ask an admin to change the rule."},
	{ProducerMissing, Error, "A workspace reads one that does not exist", "Correct the name, or create that workspace first."},
	{ProducerEmpty, Error, "A workspace reads one that has no state", "Apply the producer first."},
	{OutputMissing, Error, "A workspace uses an output that its producer does not have", "Correct the name, or add the output and apply that first."},
	{OutputInUse, Error, "An output is dropped while other workspaces use it", "Keep the output until its uses are gone."},
	{OutputHidden, Error, "An output in use is null, or sensitive and taken from nonsensitive_values", "Give the output a value, or change its uses."},
	{ReaderCutOff, Error, "A workspace loses the access or the producer that it reads", "Keep its access until it no longer reads."},
	{ApplyOrder, Warning, "Both sides of a read change", "Apply them in the order that the message gives."},
	{Cycle, Warning, "A new read closes a loop of reads", "Move what the workspaces share into one of its own."},
	{Unresolved, Warning, "Some code could not be fully read or judged", "Give the check what the message asks for, or look at the code by hand."},
}

// sarifText escapes what SARIF takes for a placeholder or a link in a plain message.
var sarifText = strings.NewReplacer("{", "{{", "}", "}}", "[", `\[`, "]", `\]`)

// SARIF gives the verdict as a SARIF 2.1.0 log, to be encoded as JSON.
func (v *Verdict) SARIF(d Display) any {
	type object = map[string]any
	text := func(s string) object { return object{"text": s} }
	rules, entries, notifications := []object{}, []object{}, []object{}
	for _, r := range sarifRules {
		rules = append(rules, object{
			"id": r.code, "shortDescription": text(r.title), "fullDescription": text(r.title + ". " + r.advice), "help": text(r.advice),
			"defaultConfiguration": object{"level": r.level},
		})
	}
	groups, notes := v.Shown(d)
	for _, r := range results(groups, d) {
		state := "unchanged"
		if r.New {
			state = "new"
		}
		entry := object{
			"ruleId": r.Code, "level": r.Severity, "message": text(sarifText.Replace(r.text)), "baselineState": state,
			"partialFingerprints": object{"weir/v1": r.fingerprint},
			"locations": []object{{"physicalLocation": object{
				"artifactLocation": object{"uri": (&url.URL{Path: r.file}).String(), "uriBaseId": "%SRCROOT%"},
				"region":           object{"startLine": r.line},
			}}},
		}
		// A newer server may know a kind that this program does not.
		if i := slices.IndexFunc(sarifRules, func(known rule) bool { return known.code == r.Code }); i >= 0 {
			entry["ruleIndex"] = i
		}
		entries = append(entries, entry)
	}
	for _, note := range notes {
		notifications = append(notifications, object{"level": "note", "message": text(sarifText.Replace(prose.Clean(note)))})
	}
	return object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": object{"name": "Weir", "rules": rules}},
			"invocations": []object{{"executionSuccessful": true, "toolExecutionNotifications": notifications}},
			"results":     entries,
		}},
	}
}
