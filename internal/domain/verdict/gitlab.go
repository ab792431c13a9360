package verdict

// GitLab gives the verdict as a Code Quality report, to be encoded as JSON. That has no room for notes.
func (v *Verdict) GitLab(d Display) any {
	type object = map[string]any
	groups, _ := v.Shown(d)
	issues := []object{}
	for _, r := range results(groups, d) {
		issues = append(issues, object{
			"check_name":  r.Code,
			"description": r.text,
			"fingerprint": r.fingerprint,
			"severity":    [...]string{rankError: "blocker", rankNewWarning: "minor", rankOld: "info"}[r.rank()],
			"location":    object{"path": r.file, "lines": object{"begin": r.line}},
		})
	}
	return issues
}
