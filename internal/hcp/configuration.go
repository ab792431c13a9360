package hcp

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"net/url"

	"github.com/weir/weir/internal/domain/topology"
)

// includeCode brings a workspace's current configuration version along, and the commit that it was made from.
const includeCode = "current_configuration_version.ingress_attributes"

// codeAttributes are those of a commit that tell which code a workspace runs.
type codeAttributes struct {
	Identifier string
	CommitSHA  string `json:"commit-sha"`
}

func (o workspaceObject) code(included included) topology.ConfigurationVersion {
	id := o.Relationships.Code.Data.identifier
	// A workspace that was switched to local execution still has its last upload, and no longer runs it.
	if id.ID == "" || o.Attributes.ExecutionMode == "local" {
		return topology.ConfigurationVersion{}
	}
	version, run := included.get(id), included.get(o.Relationships.Run.Data.identifier)
	ingress := included.get(version.Relationships.Ingress.Data.identifier).Attributes
	finished := run.Attributes.Status == "applied" || run.Attributes.Status == "planned_and_finished"
	whole := !run.Attributes.Destroy && len(run.Attributes.Targets) == 0
	return topology.ConfigurationVersion{
		ID: storable(id.ID), Status: storable(version.Attributes.Status),
		Repository: storable(ingress.Identifier), Commit: storable(ingress.CommitSHA), Submodules: o.Attributes.VCS.Submodules,
		Applied: finished && whole && run.Relationships.Code.Data.ID == id.ID,
	}
}

// DownloadCode streams a configuration version's tar.gz through read, which may be called again after a transient fault.
// An error of read's own is returned as it is. No error holds the link to the archive.
func (c *Client) DownloadCode(ctx context.Context, versionID string, read func(io.Reader) error) error {
	link := "/api/v2/configuration-versions/" + url.PathEscape(versionID) + "/download"
	return c.stream(ctx, "download configuration version "+versionID, link, "it may have been archived, or the token's team may not download this workspace's code", read)
}

// Fingerprint is a hash of content that only a holder of the token can compute again.
func (c *Client) Fingerprint(content []byte) string {
	mac := hmac.New(sha256.New, []byte(c.transport.token.current()))
	mac.Write(content)
	return hex.EncodeToString(mac.Sum(nil))
}

// stream downloads link through read. advice says what to make of a refusal.
func (c *Client) stream(ctx context.Context, what, link, advice string, read func(io.Reader) error) error {
	var readErr error
	err := c.retry(ctx, what, readRetries, func() error {
		resp, err := c.transport.download(ctx, link, advice)
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		readErr = read(resp.Body)
		if broken, ok := errors.AsType[*Error](readErr); ok {
			return broken
		}
		return nil
	})
	if err != nil {
		return err
	}
	return readErr
}
