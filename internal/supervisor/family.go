package supervisor

import "syscall"

// A Family is a child of this process, with all that it starts, for a caller
// that is not a run. It has the same limit on macOS as a run has.
type Family struct {
	// Head is the child, whose status is its starter's to collect.
	Head int
}

// AdoptOrphans must precede the start of a [Family]'s head.
func AdoptOrphans() error { return adoptOrphans() }

// Members lists the family's processes.
func (f Family) Members() []int {
	pids, _ := leftovers(f.Head, true)
	return pids
}

// Reap collects the adopted members that have ended.
func (f Family) Reap() {
	for _, pid := range f.Members() {
		if pid > 0 && pid != f.Head {
			_, _ = syscall.Wait4(pid, nil, syscall.WNOHANG, nil) // fails for one with a living parent
		}
	}
}

// End ends what is left once the head's status is collected.
func (f Family) End() {
	sweep((&leader{agent: f.Head, exited: true}).remaining)
}
