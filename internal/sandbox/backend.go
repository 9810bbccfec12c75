package sandbox

import (
	"os"
	"slices"
	"syscall"
)

// A Backend applies plans by one mechanism. Any of its steps may be nil.
type Backend struct {
	Name string
	// OwnNetwork says that the sandbox has a loopback of its own.
	OwnNetwork bool
	// Mounts says that it can show a folder at another path, or through an overlay.
	Mounts bool
	// OnRequest says that it is too weak to fall back on unasked.
	OnRequest bool

	// Launch, on the host, alters how the supervisor is started.
	Launch func(*Plan, *Command) error
	// Enter, in the supervisor, builds the sandbox around it.
	Enter func(*Plan) error
	// Restrict gives up privilege on the supervisor's thread that then forks the
	// agent. It must bind no other thread.
	Restrict func(*Plan) error
	// Cure tells the person what to do when the kernel has refused a step.
	Cure func() string
	// Lacks lists what the person must know that it does not do.
	Lacks func(*Plan) []string
}

// A Command is how the supervisor is started. Its standard input is its socket.
type Command struct {
	Path string
	Args []string // with argv[0]
	Attr *syscall.SysProcAttr
	// Files become descriptors 3 and up, and are closed once it has started.
	Files []*os.File
}

// ByName returns one of this platform's back ends.
func ByName(name string) (Backend, bool) {
	all := backends()
	if i := slices.IndexFunc(all, func(b Backend) bool { return b.Name == name }); i >= 0 {
		return all[i], true
	}
	return Backend{}, false
}

// A RefusalError means that the sandbox cannot be had, so that nothing was run.
type RefusalError struct {
	Step string // what failed, and why
	Cure string
}

func (r *RefusalError) Error() string {
	return "cannot start the sandbox, so nothing was run: " + r.Step
}
