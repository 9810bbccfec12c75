package trace

// Files says what a run's snapshots are of.
type Files struct {
	Root    string `json:"root,omitempty"`    // the checkout around the workspace, as the agent saw it
	Missing string `json:"missing,omitempty"` // why the run has no snapshots, or none after some call
	// Packed is set while they are as a pack brought them.
	Packed *Packed `json:"packed,omitempty"`
}

// ArePartial reports whether the snapshots hold only what differs from the run's
// first commit. They cannot stand for a checkout until they have been rebuilt.
func (f Files) ArePartial() bool { return f.Packed != nil && f.Packed.Partial }

// Packed says what a pack's files lack to be a checkout.
type Packed struct {
	// Partial says that they are only those which differ from the run's first commit at some time.
	Partial bool   `json:"partial,omitempty"`
	Branch  string `json:"branch,omitempty"`
	// Replaced has git's ids for the files of that commit which were changed or gone at the start.
	Replaced map[string]string `json:"replaced,omitempty"`
}
