package client

import (
	"context"
	"encoding/json"
)

// Call sends a request with the caller's own types in place of this package's. path is escaped, and follows /api/v1.
// body, unless nil, is sent as JSON, and the answer is decoded into reply, unless that is nil.
func (c *Client) Call(ctx context.Context, method, path string, body, reply any) error {
	r := call{method: method, route: path, body: body}
	if reply == nil {
		return c.do(ctx, r)
	}
	document, err := fetch[json.RawMessage](ctx, c, r)
	if err != nil {
		return err
	}
	if json.Unmarshal(*document, reply) != nil {
		return c.stranger("with other JSON")
	}
	return nil
}
