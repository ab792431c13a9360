package notify

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/past"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/prose"
	"github.com/weir/weir/internal/store"
)

const (
	maxSteps = 5
	maxQuote = 500
)

// message is the body of an incoming webhook, in the form that Slack and its imitators share.
type message struct {
	Text string `json:"text"`
}

var (
	markup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "`", "'")
	// Some receivers act on these even in code.
	broadcast = regexp.MustCompile(`(?i)@(all|channel|everyone|here)\b`)
)

// text tells of one notice. brief is for a message that holds several.
func text(n store.Notice, c ledger.Change, publicURL string, brief bool) string {
	link := publicURL + "/orgs/" + url.PathEscape(c.Org) + "/changes/" + url.PathEscape(c.ID)
	producer := quote(n.ProducerName) + " in " + quote(c.Org)
	switch n.Kind {
	case store.NoticeProposed:
		if brief {
			return fmt.Sprintf("%s proposes a change to %s: %s\n<%s|Approve or reject it in Weir>", quote(c.Author.Name), producer, firstStep(c.Steps), link)
		}
		return fmt.Sprintf("%s proposes a change to %s:\n%sReason: %s\n<%s|Approve or reject it in Weir>",
			quote(c.Author.Name), producer, steps(c.Steps), quote(c.Reason), link)
	case store.NoticeAwaitingCode:
		return fmt.Sprintf("A change to %s is approved, and must be made in the code that owns its sharing: %s\n<%s|See the edit in Weir>",
			producer, firstStep(c.Steps), link)
	case store.NoticeReverted:
		return fmt.Sprintf("A change that %s made to %s was reverted outside Weir. Other code may own its sharing.\n<%s|See the change in Weir>",
			quote(c.Author.Name), producer, link)
	default:
		return fmt.Sprintf("A change to the sharing of %s failed and could not be rolled back. Its readers may have lost access.\n<%s|Fix it in Weir>",
			producer, link)
	}
}

func steps(all []ledger.Step) string {
	var b strings.Builder
	for _, s := range all[:min(len(all), maxSteps)] {
		fmt.Fprintf(&b, "• %s\n", step(s))
	}
	if len(all) > maxSteps {
		fmt.Fprintf(&b, "• and %d more\n", len(all)-maxSteps)
	}
	return b.String()
}

func firstStep(all []ledger.Step) string {
	if len(all) == 1 {
		return step(all[0])
	}
	return fmt.Sprintf("%s and %d more", step(all[0]), len(all)-1)
}

func step(s ledger.Step) string {
	if s.NeverExpires {
		return "grant " + quote(s.ConsumerName) + " with no end date"
	}
	if s.ExpiresAt != nil {
		return "grant " + quote(s.ConsumerName) + " until " + past.Format(*s.ExpiresAt)
	}
	if s.Action != plan.SetSharing {
		return string(s.Action) + " " + quote(s.ConsumerName)
	}
	var parts []string
	if s.Sharing != "" {
		parts = append(parts, "sharing to "+string(s.Sharing))
	}
	if s.Consumers != nil {
		parts = append(parts, fmt.Sprintf("consumers to a list of %d", len(s.Consumers)))
	}
	return "set " + strings.Join(parts, " and ")
}

// quote makes someone's text one span of code, in which it can format nothing, disguise no link and call nobody.
func quote(s string) string {
	runes := []rune(prose.Compact(s))
	if len(runes) > maxQuote {
		runes = append(runes[:maxQuote], '…')
	}
	return "`" + broadcast.ReplaceAllString(markup.Replace(string(runes)), "@\u200b$1") + "`"
}
