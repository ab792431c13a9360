package web

import (
	"encoding/json"
	"net/http"

	"github.com/weir/weir/web/completion"
	"github.com/weir/weir/web/ui"
)

// suggestWords answers js/complete.js with what may follow the text before the caret.
func suggestWords(p *ui.Page) error {
	complete := completion.Selector
	if p.Value("for") == "workspace" {
		complete = completion.Workspace
	}
	body, err := json.Marshal(complete(p.View.Graph, p.R.FormValue("text")))
	if err != nil {
		return err
	}
	return p.Send(http.StatusOK, "application/json", body)
}
