package tfcode

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

var (
	longExponent = regexp.MustCompile(`^[+-]?[0-9.]+[eEpP][+-]?0*[1-9][0-9]{3,}$`)
	longDigits   = regexp.MustCompile(`^[+-]?[0-9.]{1000}`)
	formatWidth  = regexp.MustCompile(`%[-+# 0]*(?:\[[0-9]+\])?([0-9]*)(?:\.([0-9]+))?`)
	yamlAnchor   = regexp.MustCompile(`(?:^|[\s\[{,:?])&[\w-]`)
	yamlAlias    = regexp.MustCompile(`(?:^|[\s\[{,:?])\*[\w-]`)
)

// modest reports whether a number can be written out. 1e999999999 is short in code and a gigabyte as text.
func modest(n cty.Value) bool {
	exponent := n.AsBigFloat().MantExp(nil)
	return exponent > -4096 && exponent < 4096
}

// hugeNumber reports whether v is a string that would convert to a number that is not modest.
func hugeNumber(v cty.Value) bool {
	s := textOf(v)
	return len(s) > 5 && s[0] <= '9' && (longExponent.MatchString(s) || longDigits.MatchString(s))
}

// weigh charges for the size of v, and reports whether it is within the limits.
func (r *run) weigh(v cty.Value) bool {
	switch {
	case !v.IsKnown() || v.IsNull():
		return true
	case v.Type() == cty.String:
		return len(v.AsString()) <= MaxFileSize && r.spend(len(v.AsString())/64)
	case v.Type() == cty.Number:
		return modest(v)
	case !v.CanIterateElements():
		return true
	case !r.enter():
		return false
	}
	defer r.leave()
	// The library's work on a value grows with its depth, and a set is sorted each time that it is walked.
	cost := 1 + r.depth/64
	if v.Type().IsSetType() {
		cost += 8
	}
	if !r.spend(cost * v.LengthInt()) {
		return false
	}
	for _, element := range v.Elements() {
		if !r.weigh(element) {
			return false
		}
	}
	return true
}

// extent is the bytes of text in a value, the number of its parts, and the work of giving its elements one type.
type extent struct {
	bytes, parts, pairs float64
	huge                bool
}

func (x *extent) add(v cty.Value) {
	x.parts++
	x.bytes += float64(len(textOf(v)))
	x.huge = x.huge || hugeNumber(v)
	if n := size(v); n > 0 {
		if v.Type().IsTupleType() || v.Type().IsObjectType() {
			x.pairs += n * n
		}
		for _, element := range v.Elements() {
			x.add(element)
		}
	}
}

func size(v cty.Value) float64 {
	if !v.IsKnown() || v.IsNull() || !v.CanIterateElements() {
		return 0
	}
	return float64(v.LengthInt())
}

// affordable charges in advance for the functions whose work or result can be far larger than their arguments.
func (r *run) affordable(name string, args []cty.Value) bool {
	var all extent
	for _, v := range args {
		all.add(v)
	}
	arg := func(i int) cty.Value {
		if i < len(args) {
			return args[i]
		}
		return cty.DynamicVal
	}
	first := textOf(arg(0))
	var bytes, steps float64
	if unifies[name] {
		steps = all.pairs / 64
	}
	switch name {
	case "setproduct":
		product := 1.0
		for _, v := range args {
			product *= max(1, size(v))
		}
		steps += 4 * product * float64(len(args))
	case "distinct", "matchkeys":
		if name == "matchkeys" || !isStrings(arg(0)) {
			steps += all.parts * size(arg(0)) / 4
		}
	case "join":
		bytes = float64(len(first)) * all.parts
	case "indent":
		spaces, _ := plainValue(arg(0), "").whole()
		bytes = float64(spaces) * float64(1+strings.Count(textOf(arg(1)), "\n"))
	case "replace":
		with := textOf(arg(2))
		bytes = float64(len(first)+1) * float64(len(with))
		if old := textOf(arg(1)); !strings.HasPrefix(old, "/") {
			bytes = float64(strings.Count(first, old)) * float64(len(with))
		} else {
			steps = float64(len(first)) * float64(len(old)) / 64
		}
	case "regex", "regexall":
		steps = float64(len(first)) * float64(len(textOf(arg(1)))) / 16
	case "split":
		steps = float64(strings.Count(textOf(arg(1)), first))
	case "format", "formatlist":
		bytes = formatSize(first, all.bytes)
		if name == "formatlist" {
			bytes = formatSize(first, 0)*all.parts + float64(strings.Count(first, "%"))*longestTimesRows(args[1:])
		}
	case "jsondecode", "csvdecode", "yamldecode":
		steps = all.bytes / 8
		if name != "csvdecode" && jsonTooDeep([]byte(first)) {
			return false
		}
		if anchors := float64(len(yamlAnchor.FindAllStringIndex(first, -1))); name == "yamldecode" && anchors > 0 {
			// Aliases multiply most when each anchor has an equal share of them.
			steps += math.Pow(1+float64(len(yamlAlias.FindAllStringIndex(first, -1)))/anchors, anchors)
		}
	}
	return !all.huge && bytes <= MaxFileSize && steps <= MaxSteps && r.spend(int(steps))
}

// unifies holds the functions that compare the type of each element with that of every other.
var unifies = map[string]bool{
	"toset": true, "tolist": true, "tomap": true, "setunion": true, "setintersection": true, "setsubtract": true,
	"setproduct": true, "distinct": true, "chunklist": true, "matchkeys": true, "coalesce": true, "convert": true,
}

func formatSize(format string, argumentBytes float64) float64 {
	bytes := float64(len(format))
	for _, verb := range formatWidth.FindAllStringSubmatch(format, -1) {
		width, _ := strconv.ParseFloat(verb[1], 64)
		precision, _ := strconv.ParseFloat(verb[2], 64)
		bytes += width + precision + argumentBytes
	}
	return bytes
}

// longestTimesRows bounds the text that one verb of formatlist gives: a single value is repeated in every row.
func longestTimesRows(args []cty.Value) float64 {
	rows, bytes := 1.0, 0.0
	for _, v := range args {
		rows = max(rows, size(v))
	}
	for _, v := range args {
		var x extent
		x.add(v)
		if !plainValue(v, "").isSequence() {
			x.bytes *= rows
		}
		bytes = max(bytes, x.bytes)
	}
	return bytes
}
