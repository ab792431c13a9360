package selector

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

const (
	// MaxLength is the longest selector in bytes: room for several hundred names.
	MaxLength = 16 << 10
	// MaxConditions bounds the work for each workspace. A term's exact names or projects count as one.
	MaxConditions = 200
)

// Parse reads a selector that picks what to show. An empty one picks everything.
func Parse(source string) (Selector, error) {
	if len(source) > MaxLength {
		return Selector{}, errorAt(source, MaxLength,
			"expected the end, as a selector holds at most %d bytes. Use a glob, a project or a tag in place of a long list.", MaxLength)
	}
	fields, err := scan(source)
	if err != nil {
		return Selector{}, err
	}
	s, cost := Selector{source: source}, 0
	for _, f := range fields {
		t, err := parser{source}.term(f)
		if err != nil {
			return Selector{}, err
		}
		cost += t.cost()
		if cost > MaxConditions {
			return Selector{}, errorAt(source, f.offset, "expected at most %d conditions in one selector.", MaxConditions)
		}
		s.terms = append(s.terms, t)
	}
	return s, nil
}

// ParseStrict reads a selector that picks what to change, where a slip must not pick more than was meant.
func ParseStrict(source string) (Selector, error) {
	s, err := Parse(source)
	if err != nil {
		return Selector{}, err
	}
	if s.Empty() {
		return Selector{}, errorAt(source, 0,
			"expected a term such as name:net-prod, project:platform or tag:env=prod. To pick every workspace, write name:*.")
	}
	for _, t := range s.terms {
		if t.key == keyWord {
			return Selector{}, errorAt(source, t.offset,
				"expected a term such as name:net-prod or name:net-*. A bare word picks every name that contains it, so it can only be used for searching.")
		}
	}
	return s, nil
}

// ParseScope reads a role's scope. It bars the terms that an editor could bend by changing sharing or grants.
func ParseScope(source string) (Selector, error) {
	s, err := ParseStrict(source)
	if err != nil {
		return Selector{}, err
	}
	for _, t := range s.terms {
		if t.key != keyName && t.key != keyProject && t.key != keyTag {
			return Selector{}, errorAt(source, t.offset, "expected name:, project: or tag:, as a scope cannot use %s:.", t.key)
		}
	}
	return s, nil
}

type parser struct{ source string }

func (p parser) term(f field) (term, error) {
	t := term{offset: f.offset}
	if len(f.value) > 0 && f.value[0].is('-') {
		t.negated = true
		f = field{f.value[1:], f.value[0].offset + 1}
	}
	if before, after, offset, found := f.cut(':'); found {
		name := strings.ToLower(before.String())
		if !slices.Contains(Keys(), name) {
			return t, p.unknownKey(f, name)
		}
		t.key, f = key(name), field{after, offset}
	}
	for {
		before, after, offset, more := f.cut(',')
		if len(before) == 0 {
			return t, errorAt(p.source, f.offset, "expected %s.", expected(t.key))
		}
		if err := p.addValue(&t, field{before, f.offset}); err != nil || !more {
			return t, err
		}
		f = field{after, offset}
	}
}

func (p parser) unknownKey(f field, name string) error {
	hint := prose.Question(name, Keys()...)
	if hint == "" && name != "" {
		hint = " For a flat tag with a colon in it, write tag:" + f.String() + "."
	}
	return errorAt(p.source, f.offset, "expected one of %s before the colon, found %q.%s", strings.Join(Keys(), ", "), name, hint)
}

func expected(k key) string {
	switch k {
	case keyWord:
		return "a word, or a term such as name:net-prod"
	case keyName:
		return "a workspace name or a glob, as in name:net-*"
	case keyProject:
		return `a project name, as in project:platform or project:"Core Infra"`
	case keyTag:
		return "a tag, as in tag:env or tag:env=prod"
	case keySharing:
		return "explicit, project or global"
	case keyReaders:
		return "a number of readers, as in readers:0, readers:>10 or readers:<3"
	case keyManaged, keySecrets:
		return "true or false"
	default:
		return "a workspace name, as in " + string(k) + ":net-prod"
	}
}

func (p parser) addValue(t *term, f field) error {
	// "name:a,name:b" would otherwise look for a workspace called "name:b", and quietly find none.
	if before, _, _, found := f.cut(':'); found && t.key != keyTag {
		return errorAt(p.source, f.value[len(before)].offset,
			"expected %s, found a colon. Separate terms with spaces, and name a term only once before its commas.", expected(t.key))
	}
	switch t.key {
	case keyWord, keyName, keyProject:
		t.addName(compile(f.value, true, t.key == keyWord))
		return nil
	case keyTag:
		return p.addTag(t, f)
	case keySharing:
		return p.addMode(t, f)
	case keyReaders:
		return p.addCount(t, f)
	case keyManaged, keySecrets:
		return p.addFlag(t, f)
	default:
		return p.addAnchor(t, f)
	}
}

func (t *term) addName(name pattern) {
	if name.wild != nil || name.anywhere {
		t.patterns = append(t.patterns, name)
		return
	}
	if t.exact == nil {
		t.exact = map[string]bool{}
	}
	t.exact[name.text] = true
}

func (p parser) addTag(t *term, f field) error {
	name, val, offset, bound := f.cut('=')
	if len(name) == 0 {
		return errorAt(p.source, f.offset, "expected a tag key before the =.")
	}
	tag := tagValue{key: compile(name, false, false)}
	if bound {
		if len(val) == 0 && !strings.HasPrefix(p.source[offset:], `""`) {
			return errorAt(p.source, offset, "expected a tag value after the =. Leave the = out to accept any value.")
		}
		tag.value = new(compile(val, false, false))
	}
	t.tags = append(t.tags, tag)
	return nil
}

func (p parser) addMode(t *term, f field) error {
	mode := topology.Sharing(strings.ToLower(f.String()))
	if !mode.Valid() {
		return errorAt(p.source, f.offset, "expected %s, found %q.%s",
			expected(keySharing), f.String(), prose.Question(f.String(), "explicit", "project", "global"))
	}
	t.modes = append(t.modes, mode)
	return nil
}

func (p parser) addAnchor(t *term, f field) error {
	name, depth, offset, limited := f.cut('@')
	if len(name) == 0 {
		return errorAt(p.source, f.offset, "expected %s.", expected(t.key))
	}
	a := anchor{name: name.String(), offset: f.offset}
	if limited {
		n, err := strconv.ParseUint(depth.String(), 10, 31)
		if err != nil || n == 0 {
			return errorAt(p.source, offset, "expected a depth of 1 or more after the @, as in %s:net-prod@2.", t.key)
		}
		a.depth = int(n)
	}
	t.anchors = append(t.anchors, a)
	return nil
}
