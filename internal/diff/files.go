package diff

// A File is how one path differs between two snapshots.
type File struct {
	Path    string `json:"path"`
	Status  string `json:"status"` // Added, Deleted, Modified, Mode or LeftOut
	Note    string `json:"note"`   // what the hunks do not say: a mode, a link, or why there are none
	Added   int    `json:"added"`  // lines
	Removed int    `json:"removed"`
	Hunks   []Hunk `json:"hunks"`
	// Untouched is set by [Runs] where the runs began with this difference, and
	// neither changed the file.
	Untouched bool `json:"untouched,omitempty"`
}

// The statuses of a file.
const (
	Added    = "added"
	Deleted  = "deleted"
	Modified = "modified"
	Mode     = "mode"
	LeftOut  = "left_out"
)
