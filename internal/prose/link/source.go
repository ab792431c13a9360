package link

import (
	"fmt"
	"net/url"
	"strings"
)

// Source is the address of a line of a file at one commit, on a repository's site. A site that it does not know is taken for GitHub.
func Source(site url.URL, commit, file string, line int) string {
	line = max(line, 1)
	switch host := site.Hostname(); {
	case strings.Contains(site.Path, "/_git/"):
		site.RawQuery = fmt.Sprintf("path=%s&version=GC%s&line=%d&lineEnd=%d&lineStartColumn=1&lineEndColumn=1", url.QueryEscape("/"+file), commit, line, line+1)
	case host == "bitbucket.org":
		site.Path, site.Fragment = site.Path+"/src/"+commit+"/"+file, fmt.Sprint("lines-", line)
	case strings.Contains(host, "gitlab"):
		site.Path, site.Fragment = site.Path+"/-/blob/"+commit+"/"+file, fmt.Sprint("L", line)
	default:
		site.Path, site.Fragment = site.Path+"/blob/"+commit+"/"+file, fmt.Sprint("L", line)
	}
	return site.String()
}
