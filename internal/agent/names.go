package agent

// Names lists the known agents.
func Names() []string {
	var names []string
	for _, a := range known() {
		names = append(names, a.Name)
	}
	return names
}
