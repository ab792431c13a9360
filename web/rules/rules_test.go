package rules_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/testkit/pagetest"
)

const (
	shareRule  = "share \"apps\" {\n  producers { names = [\"db\"] }\n  consumers { project = \"apps\" }\n}\n"
	forbidRule = "forbid \"no-old\" {\n  producers { names = [\"net\"] }\n  consumers { names = [\"old\"] }\n}\n"
)

func wantEditorText(t *testing.T, s pagetest.Page, want string) {
	t.Helper()
	// A browser drops the first line break.
	if got := s.All(`(?s)<textarea id="source"[^>]*>\n(.*?)</textarea>`)[0]; got != want {
		t.Fatalf("the editor holds %q, want %q", got, want)
	}
}

func TestRulesArePreviewedBeforeTheyAreSaved(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	editor := admin.Open("~/rules").Shows(200, "!Save")

	const wrong = "\n# </textarea>\nshare \"a\" {\n  producers { tags = \"app\" }\n  consumers { project = \"apps\" }\n}"
	wantEditorText(t, editor.Press("preview", "source", wrong).Shows(200, "1 mistake", "Line 4, column 22", "!Save"), wrong)

	shown := editor.Press("preview", "source", shareRule).Shows(200, `share "apps" is new`, "grant db to new By the rule apps")
	wantEditorText(t, shown.Press("apply", "source", forbidRule).Shows(409, "has changed since your preview"), forbidRule)
	admin.Open("~/rules").Shows(200, "!Version 1")

	done := shown.Press("apply", "source", strings.ReplaceAll(shareRule, "\n", "\r\n")).Once("Applied.")
	pagetest.WantConsumers(t, weir, "db", "app", "new", "old")
	wantEditorText(t, done.Follow("Back to rules").Shows(200, "Version 1 in force"), shareRule)
}

func TestRulesSavedMeanwhileAreShownBeforeTheyAreReplaced(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	shown := admin.Open("~/rules").Press("preview", "source", forbidRule)
	const theirs = "# Saved from CI.\n"
	weir.Put("~/rules", theirs).Want(http.StatusOK)

	again := shown.Press("save", "source", forbidRule).Shows(409, "saved version 1 while you were editing", "Saved from CI")
	wantEditorText(t, again, forbidRule)
	saved := again.Press("save", "source", forbidRule).Shows(200, "Version 2 is saved")
	wantEditorText(t, saved.Follow("Version 1").Shows(200, "This is version 1"), theirs)
	admin.Open("~/rules?version=9").Shows(404, "no version")
}

func TestAViewerPreviewsRulesAndCannotSaveThem(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	viewer := admin.As(weir, rights.Viewer, "")
	viewer.Open("~/rules").Press("preview", "source", shareRule).Shows(200, "grant db to new", "!Save")
	refused := viewer.Send(http.MethodPost, "~/rules", url.Values{"do": {"save"}, "source": {shareRule}}).Shows(403, "need the admin role")
	wantEditorText(t, refused, shareRule)
}
