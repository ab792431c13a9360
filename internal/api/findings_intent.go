package api

import (
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
)

// suggestedIntentJSON is an intent in a reply. It is apart from intentJSON because a request may gain new forms,
// such as sets in same_tags, that would break a client which reads them.
type suggestedIntentJSON struct {
	Intent    string           `json:"intent" enum:"grant,revoke,narrow,align,rules"`
	Producers string           `json:"producers,omitempty"`
	Consumers string           `json:"consumers,omitempty"`
	SameTags  []string         `json:"same_tags,omitempty"`
	To        topology.Sharing `json:"to,omitempty" enum:"explicit,project"`
	Keep      string           `json:"keep,omitempty"`
	Source    string           `json:"source,omitempty"`
}

// newSuggestedIntent takes a finding's intent, which is about single workspaces and so pairs by no tags.
func newSuggestedIntent(in *plan.Intent) *suggestedIntentJSON {
	if in == nil {
		return nil
	}
	return &suggestedIntentJSON{Intent: in.Intent, Producers: in.Producers, Consumers: in.Consumers, To: in.To, Keep: in.Keep}
}
