package hcpsim

import (
	"maps"
	"time"
)

// addOutputs gives some producers a history, so that their readers are stale or are known not to be.
func (d *demo) addOutputs() {
	// A stale diamond: metrics and logging have yet to see a change of eks, and alerts has yet to see theirs.
	d.applyAgain("metrics-prod", 60*time.Hour, "endpoint")
	d.applyAgain("logging-prod", 55*time.Hour, "endpoint")
	d.applyAgain("eks-prod", 50*time.Hour, "oidc_provider_arn")

	// These were applied after one of their readers, and changed no output.
	for _, name := range []string{"warehouse-dev", "orders-db-prod", "warehouse-prod", "fraud-check-prod"} {
		state := d.byName[name].State
		age := state.Age
		state.Age = 50 * day
		d.applyAgain(name, age)
	}
}

// applyAgain makes a workspace's state an earlier one, and gives it a new one of this age in which these outputs differ.
func (d *demo) applyAgain(name string, age time.Duration, changed ...string) {
	state := d.byName[name].State
	state.Outputs = map[string]any{}
	for _, output := range d.outputsOf(name) {
		state.Outputs[output] = name + "/" + output
	}
	state.Earlier = []State{*state}
	state.Age, state.Outputs = age, maps.Clone(state.Outputs)
	for _, output := range changed {
		state.Outputs[output] = name + "/new-" + output
	}
}

// usedOutput is the one that the generated code of a consumer takes from a producer.
func (d *demo) usedOutput(consumer, producer string) string {
	if stack := d.stackOf(consumer); d.stackOf(producer) == "eks" && (stack == "metrics" || stack == "logging") {
		return "oidc_provider_arn"
	}
	return d.outputsOf(producer)[0]
}
