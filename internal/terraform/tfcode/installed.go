package tfcode

import (
	"encoding/json"
	"net/url"
	"regexp"
	"strings"

	"github.com/hashicorp/go-version"
)

// Manifest is the list that terraform init keeps of the modules that it installed, as a path from the root module.
const Manifest = ".terraform/modules/modules.json"

// installed is an entry of that list.
type installed struct{ Key, Source, Version, Dir string }

// installedAt returns the folder of an outside module. Where there is none, stale says that another version is in its place.
func (r *run) installedAt(key, source, versions string) (dir string, stale bool) {
	if r.manifest == nil {
		r.manifest = map[string]installed{}
		var list struct{ Modules []installed }
		if _, content, err := r.loader.read(r.Dir, Manifest); err == nil && json.Unmarshal(content, &list) == nil {
			for _, m := range list.Modules {
				r.manifest[m.Key] = m
			}
		}
	}
	m := r.manifest[key]
	dir, err := r.loader.resolve(r.Dir, strings.ReplaceAll(m.Dir, `\`, "/"))
	switch {
	case m.Dir == "" || err != nil:
		return "", false
	case !m.satisfies(source, versions):
		return "", true
	}
	return dir, false
}

// satisfies reports whether this is the module that a call asks for.
func (m installed) satisfies(source, versions string) bool {
	if canonicalSource(m.Source) != canonicalSource(source) {
		return false
	}
	wanted, err := version.NewConstraint(versions)
	if err != nil {
		return versions == ""
	}
	v, err := version.NewVersion(m.Version)
	return err == nil && wanted.Check(v)
}

var (
	// sourceOpening is what may stand before a source's host: a getter, a scheme, and a user with a password.
	sourceOpening = regexp.MustCompile(`^(\w+::)?(\w+://)?([^/]*@)?`)
	registryHost  = regexp.MustCompile(`^registry\.(?:terraform\.io|opentofu\.org)/`)
	bucketInHost  = regexp.MustCompile(`^([^/]+)\.(s3[\w.-]*\.amazonaws\.com)/`)
)

// canonicalSource drops what Terraform adds to a source when it lists it, such as a scheme or the registry's host.
func canonicalSource(source string) string {
	address, query, _ := strings.Cut(source, "?")
	if values, err := url.ParseQuery(query); err == nil {
		query = values.Encode()
	}
	address = registryHost.ReplaceAllString(sourceOpening.ReplaceAllString(strings.ToLower(address), ""), "")
	address = bucketInHost.ReplaceAllString(address, "$2/$1/")
	var parts []string
	for _, part := range strings.FieldsFunc(address, func(r rune) bool { return r == '/' || r == ':' }) {
		if part != "." {
			parts = append(parts, strings.TrimSuffix(part, ".git"))
		}
	}
	return strings.Join(parts, "/") + "?" + query
}

// publicSource is a source without what may be a secret: the user, the password, and all of the query but ref.
func publicSource(source string) string {
	address, query, _ := strings.Cut(source, "?")
	address = sourceOpening.ReplaceAllString(address, "$1$2")
	if at := strings.LastIndex(address, "@"); at >= 0 { // A password with a slash in it.
		address = address[at+1:]
	}
	if values, _ := url.ParseQuery(query); values.Has("ref") {
		address += "?ref=" + values.Get("ref")
	}
	return address
}
