package supervisor

// Above looks for the nearest supervisor among a process and its ancestors, and
// returns the note that it was started with. A process can read the arguments
// of its ancestors when it has lost their environment, and in a sandbox too.
func Above(pid int) (note string, found bool) {
	for pid > 0 {
		parent, args := inspect(pid)
		if len(args) > 1 && args[1] == Command {
			return append(args, "")[2], true
		}
		pid = parent
	}
	return "", false
}
