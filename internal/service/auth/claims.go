package auth

import (
	"strings"

	"github.com/weir/weir/internal/domain/rights"
)

// claims is what a provider says of a person.
type claims map[string]any

// fill sets the email and groups that id lacks.
func (c claims) fill(id *rights.Identity, groupsClaim string) {
	if id.Email == "" && c.emailVerified() {
		id.Email = foldEmail(plainText(c["email"]))
	}
	if id.Groups != nil {
		return
	}
	groups, ok := c.lookup(groupsClaim).([]any)
	if !ok {
		groups = []any{c.lookup(groupsClaim)}
	}
	for _, group := range groups {
		if name := plainText(group); name != "" {
			id.Groups = append(id.Groups, name)
		}
	}
}

// emailVerified also knows xms_edov, by which Entra ID says that the address's domain belongs to the person's tenant.
func (c claims) emailVerified() bool {
	flag, ok := c["email_verified"]
	if !ok {
		flag = c["xms_edov"]
	}
	// Some providers send the flag as a string.
	return flag == true || flag == "true" || flag == "1"
}

// withholds reports whether the provider says that it left a claim out, as Entra ID does with more than 200 groups.
func (c claims) withholds(claim string) bool {
	elsewhere, _ := c["_claim_names"].(map[string]any)
	return elsewhere[claim] != nil
}

// lookup tries the whole name first, as claims are often named by URLs, which hold dots.
func (c claims) lookup(name string) any {
	if value, ok := c[name]; ok {
		return value
	}
	outer, rest, _ := strings.Cut(name, ".")
	if inner, ok := c[outer].(map[string]any); ok {
		return claims(inner).lookup(rest)
	}
	return nil
}

// name adds the subject to a name that the person may have chosen, so that nobody appears in history as someone else.
func (c claims) name(id rights.Identity) string {
	if id.Email != "" {
		return id.Email
	}
	for _, claim := range []string{"preferred_username", "name"} {
		if name := plainText(c[claim]); name != "" {
			return name + " (" + id.ID + ")"
		}
	}
	return "person (" + id.ID + ")"
}

func plainText(value any) string {
	if s, ok := value.(string); ok && !hasControl(s) {
		return s
	}
	return ""
}
