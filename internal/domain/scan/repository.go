package scan

import (
	"net/url"
	"regexp"
	"strings"
)

// SameRepository reports whether both spell one repository. An empty one matches nothing.
func SameRepository(a, b string) bool {
	a, b = repositoryKey(a), repositoryKey(b)
	return a != "" && (a == b || bitbucketClone.ReplaceAllString(a, "$1") == b || bitbucketClone.ReplaceAllString(b, "$1") == a)
}

var (
	// bitbucketClone is the path from which Bitbucket Data Center clones PROJECT/NAME, perhaps under a context path.
	bitbucketClone = regexp.MustCompile(`^(?:.*/)?scm/([^/]+/[^/]+)$`)
	// Azure DevOps has ORGANIZATION/PROJECT/_git/NAME, perhaps under a context path. It leaves out a project that has
	// the repository's name, and has another form for SSH.
	azureLong  = regexp.MustCompile(`^(?:.*/)?([^/]+/[^/]+)/_git/(?:_full/|_optimized/)?([^/]+)$`)
	azureShort = regexp.MustCompile(`^([^/]+)/_git/([^/]+)$`)
	azureSSH   = regexp.MustCompile(`^v3/([^/]+/[^/]+/[^/]+)$`)
)

func repositoryKey(repository string) string {
	if decoded, err := url.PathUnescape(repository); err == nil {
		repository = decoded
	}
	key := strings.ToLower(repository)
	if strings.Count(key, "/") < 2 {
		return key
	}
	return azureSSH.ReplaceAllString(azureShort.ReplaceAllString(azureLong.ReplaceAllString(key, "$1/$2"), "$1/$2/$2"), "$1")
}
