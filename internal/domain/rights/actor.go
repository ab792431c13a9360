package rights

import (
	"regexp"
	"slices"
	"strings"
)

// The names in history of authors that are neither a person nor an API token.
const (
	ActorAdminToken  = "admin"
	ActorLink        = "sign-in link"
	ActorCommandLine = "command line"
	ActorSeeder      = "WEIR_BINDINGS"
	ActorDemo        = "demo"
	ActorWeir        = "Weir"
)

// personName matches how history names a person: by an email address, or with their subject in brackets.
var personName = regexp.MustCompile(`@|\([^()]*[0-9][^()]*\)$`)

func asToken(name string) string { return `token "` + name + `"` }

// TokenActor is how history names the token of this name. One called alice@example.com must not pass for her.
func TokenActor(name string) string {
	if personName.MatchString(name) {
		return asToken(name)
	}
	return name
}

// Byline spells out for people who an actor of history is. A name that cannot be a person's, a rule's or Weir's own is a token's.
func Byline(actor string) string {
	own := []string{"", ActorAdminToken, ActorLink, ActorCommandLine, ActorSeeder, ActorDemo, ActorWeir}
	if strings.ContainsAny(actor, `@"(`) || slices.Contains(own, actor) {
		return actor
	}
	return asToken(actor)
}
