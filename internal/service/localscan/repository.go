package localscan

import (
	"net/url"
	"strings"

	"github.com/weir/weir/internal/domain/scan"
)

// origin is what a git address says of a repository.
type origin struct {
	// repository is OWNER/NAME, or a longer path. host serves its pages, and is empty if it is not known.
	repository, host string
	// overSSH says that host may be another name of the same site, such as ssh.git.example.com.
	overSSH bool
}

const azureHost = "dev.azure.com"

// parseOrigin takes OWNER/NAME or a git address, which may hold a password. The result is empty for anything else.
func parseOrigin(address string) origin {
	address = strings.TrimSpace(address)
	if !strings.Contains(address, "://") && strings.Contains(address, ":") {
		colon := strings.LastIndex(address, ":")
		address = "ssh://" + address[:colon] + "/" + address[colon+1:]
	}
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "" && u.Host == "" {
		return origin{}
	}
	o := origin{repository: strings.TrimSuffix(strings.Trim(u.Path, "/"), ".git"), overSSH: u.Scheme != "https" && u.Scheme != "http"}
	// Azure DevOps once had a host for each organization.
	organization, onOldHost := strings.CutSuffix(strings.ToLower(u.Hostname()), ".visualstudio.com")
	switch {
	case onOldHost && organization != "vs-ssh":
		o.host, o.repository = azureHost, organization+"/"+strings.TrimPrefix(o.repository, "DefaultCollection/")
	case onOldHost:
		o.host = azureHost
	case !strings.Contains(u.Host, ".") || !scan.IsHost(u.Host): // A name without a dot is an alias of ssh's.
	case u.Scheme == "https":
		o.host = u.Host
	default:
		o.host = strings.TrimPrefix(u.Hostname(), "ssh.")
	}
	if !strings.Contains(o.repository, "/") || strings.ContainsAny(o.repository, "@?#") || !scan.IsText(o.repository) {
		return origin{}
	}
	return o
}

// isElsewhere reports whether a workspace's repository, whose page this is, is known to be on another site.
func (o origin) isElsewhere(page string) bool {
	here, there := siteName(o.host), siteName(parseOrigin(page).host)
	if here == "" || there == "" {
		return false
	} else if !o.overSSH {
		return here != there
	}
	// An alias of ssh's is often the site's name and more, as in github.com-work.
	labels := strings.Split(there, ".")
	return !strings.Contains("."+here, "."+strings.Join(labels[len(labels)-2:], "."))
}

func siteName(host string) string {
	name, _, _ := strings.Cut(strings.ToLower(host), ":")
	return strings.TrimPrefix(name, "www.")
}
