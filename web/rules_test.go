package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/rights"
)

const (
	shareRule  = "share \"apps\" {\n  producers { names = [\"db\"] }\n  consumers { project = \"apps\" }\n}\n"
	forbidRule = "forbid \"no-old\" {\n  producers { names = [\"net\"] }\n  consumers { names = [\"old\"] }\n}\n"
)

func wantEditorText(t *testing.T, s sheet, want string) {
	t.Helper()
	// A browser drops the first line break.
	if got := s.all(`(?s)<textarea id="source"[^>]*>\n(.*?)</textarea>`)[0]; got != want {
		t.Fatalf("the editor holds %q, want %q", got, want)
	}
}

func TestRulesArePreviewedBeforeTheyAreSaved(t *testing.T) {
	weir, admin := startSmall(t, nil)
	editor := admin.open("~/rules").shows(200, "!Save")

	const wrong = "\n# </textarea>\nshare \"a\" {\n  producers { tags = \"app\" }\n  consumers { project = \"apps\" }\n}"
	wantEditorText(t, editor.press("preview", "source", wrong).shows(200, "1 mistake", "Line 4, column 22", "!Save"), wrong)

	shown := editor.press("preview", "source", shareRule).shows(200, `share "apps" is new`, "grant db to new By the rule apps")
	wantEditorText(t, shown.press("apply", "source", forbidRule).shows(409, "has changed since your preview"), forbidRule)
	admin.open("~/rules").shows(200, "!Version 1")

	done := shown.press("apply", "source", strings.ReplaceAll(shareRule, "\n", "\r\n")).once("Applied.")
	wantConsumers(t, weir, "db", "app", "new", "old")
	wantEditorText(t, done.follow("Back to rules").shows(200, "Version 1 in force"), shareRule)
}

func TestRulesSavedMeanwhileAreShownBeforeTheyAreReplaced(t *testing.T) {
	weir, admin := startSmall(t, nil)
	shown := admin.open("~/rules").press("preview", "source", forbidRule)
	const theirs = "# Saved from CI.\n"
	weir.Put("~/rules", theirs).Want(http.StatusOK)

	again := shown.press("save", "source", forbidRule).shows(409, "saved version 1 while you were editing", "Saved from CI")
	wantEditorText(t, again, forbidRule)
	saved := again.press("save", "source", forbidRule).shows(200, "Version 2 is saved")
	wantEditorText(t, saved.follow("Version 1").shows(200, "This is version 1"), theirs)
	admin.open("~/rules?version=9").shows(404, "no version")
}

func TestAViewerPreviewsRulesAndCannotSaveThem(t *testing.T) {
	weir, admin := startSmall(t, nil)
	viewer := admin.as(weir, rights.Viewer, "")
	viewer.open("~/rules").press("preview", "source", shareRule).shows(200, "grant db to new", "!Save")
	refused := viewer.request(http.MethodPost, "~/rules", url.Values{"do": {"save"}, "source": {shareRule}}).shows(403, "need the admin role")
	wantEditorText(t, refused, shareRule)
}
