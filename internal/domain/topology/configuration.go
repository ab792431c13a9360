package topology

// ConfigurationVersion is the code that a workspace last received, and that its next run uses. ID is empty when it has none.
type ConfigurationVersion struct {
	ID string `json:"id,omitempty"`
	// Status is upstream's word, such as uploaded or archived. It is empty if the server did not say.
	Status string `json:"status,omitempty"`
	// Repository and Commit are set for code that came from a repository, and empty for an upload.
	Repository string `json:"repository,omitempty"`
	Commit     string `json:"commit,omitempty"`
	// Submodules says that upstream fetches the repository's submodules along with it.
	Submodules bool `json:"submodules,omitempty"`
	// Applied says that a whole run of this version was applied, or found no change.
	Applied bool `json:"applied,omitempty"`
}

// Runs reports whether this is the code that the workspace runs now. Anyone who may plan can upload a trial,
// so an upload counts only once it has been applied.
func (v ConfigurationVersion) Runs() bool { return v.ID != "" && (v.Commit != "" || v.Applied) }

// After returns v, with what a later look could not tell taken from an earlier look at the same version.
// Only a workspace's latest run is listed, so the one that applied the version drops out of sight when another starts.
func (v ConfigurationVersion) After(earlier ConfigurationVersion) ConfigurationVersion {
	if v.ID != earlier.ID {
		return v
	}
	applied := v.Applied || earlier.Applied
	if v.Status == "" {
		v = earlier
	}
	v.Applied = applied
	return v
}
