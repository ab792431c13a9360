package provider

import (
	"errors"
	"net/http"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/weir/weir/client"
)

var errNotConfigured = errors.New("the provider's url, token or organization depends on a value that is not known until the apply: " +
	"apply what it depends on first, with -target")

// failure names the cause of err, and what to do where Weir's own words do not fit Terraform.
func failure(summary string, err error) diag.Diagnostic {
	detail := sentence(err.Error())
	problem, refused := errors.AsType[*client.Problem](err)
	switch {
	case errors.Is(err, client.ErrNoAnswer), errors.Is(err, client.ErrNotWeir):
		detail += " Check the provider's url, and that this machine can reach it. An HCP Terraform run needs a public address or an agent."
	case refused && problem.Status == http.StatusUnauthorized:
		detail = "Weir refused the provider's token. " + detail
	case refused && len(problem.Warnings) > 0:
		detail = unacknowledged(problem.Warnings)
	}
	return diag.NewErrorDiagnostic(summary, detail)
}

func unacknowledged(warnings []client.Warning) string {
	var b strings.Builder
	for _, w := range warnings {
		b.WriteString(w.Message + "\n\nTo go ahead all the same, add \"" + w.Code + "\" to the resource's acknowledge.\n\n")
	}
	return strings.TrimSpace(b.String())
}

// sentence leaves a link at either end as it is, so that it can be copied.
func sentence(text string) string {
	if !strings.HasPrefix(text, "http") {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	if lastWord := text[strings.LastIndexAny(text, " \n")+1:]; strings.HasSuffix(text, ".") || strings.HasPrefix(lastWord, "http") {
		return text
	}
	return text + "."
}

func isMissing(err error) bool { return client.ErrorCode(err) == "workspace_not_found" }
