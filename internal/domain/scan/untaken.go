package scan

// Untaken is a workspace that a data source names in a branch which this workspace does not take. It is no read.
type Untaken struct {
	Workspace string `json:"workspace"`
	// Organization is empty where the data source does not settle it.
	Organization string `json:"organization,omitempty"`
	File         string `json:"file" required:"false"`
	Line         int    `json:"line" required:"false"`
}
