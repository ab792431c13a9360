package web

import (
	"encoding/json"
	"net/http"

	"github.com/weir/weir/web/completion"
)

// suggestWords answers js/complete.js with what may follow the text before the caret.
func suggestWords(p *page) error {
	complete := completion.Selector
	if p.value("for") == "workspace" {
		complete = completion.Workspace
	}
	body, err := json.Marshal(complete(p.view.Graph, p.r.FormValue("text")))
	if err != nil {
		return err
	}
	return p.send(http.StatusOK, "application/json", body)
}
