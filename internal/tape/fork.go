package tape

// A Fork says where a replay goes live, and what changes there.
type Fork struct {
	At    int    // the recorded call
	Model string // empty to keep the agent's
	Say   string
}
