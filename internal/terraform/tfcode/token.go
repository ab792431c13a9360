package tfcode

import (
	"errors"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/scan"
)

var errNoEnvironment = errors.New("the run's environment is not known")

// findToken works out whether the read is made with a token other than the run's.
func (t *target) findToken() {
	r := t.Module.run
	if t.token != nil {
		token := r.force(t.token)
		text, isText := token.text()
		t.read.OwnToken = text != "" || !isText && !token.isNull()
	}
	switch {
	case t.read.OwnToken:
	// A local run has the credentials of whoever makes it.
	case r.CodeTokensOnly || r.variables == nil || r.isLocal():
		FindTokenIn(&t.read, nil, errNoEnvironment)
	default:
		variables, err := r.variables()
		FindTokenIn(&t.read, variables, err)
	}
}

// FindTokenIn settles whether a workspace's variables give a token to a read that the code gives none.
// err is why they could not be read.
func FindTokenIn(read *scan.Read, variables []scan.Variable, err error) {
	isSet := func(matches func(key string) bool) bool {
		return err == nil && slices.ContainsFunc(variables, func(v scan.Variable) bool { return v.Env && (v.Value != "" || v.Sensitive) && matches(v.Key) })
	}
	read.OwnToken = isSet(func(key string) bool {
		return read.Kind == scan.TFEOutputs && key == "TFE_TOKEN" || read.Host != nil && isTokenOf(*read.Host, key)
	})
	// Another configuration file may hold credentials.
	hidden := err != nil || isSet(func(key string) bool { return key == "TF_CLI_CONFIG_FILE" })
	read.TokenUnknown = hidden && !read.OwnToken && read.Kind == scan.TFEOutputs
}

// isTokenOf looks for TF_TOKEN_ and the host's name, in which Terraform takes _ for a dot and __ for a dash.
func isTokenOf(host, key string) bool {
	spelled, isToken := strings.CutPrefix(key, "TF_TOKEN_")
	return isToken && strings.EqualFold(strings.NewReplacer("__", "-", "_", ".").Replace(spelled), host)
}
