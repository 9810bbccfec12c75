// Package supervisor runs an agent so that it cannot tell that it is watched,
// and so that nothing it starts outlives it.
//
// A run has two processes of ours. The host calls [Start], which executes this
// binary again as the supervisor; there, main must call [Main]. The supervisor
// leads the agent's session, owns its pseudo-terminal and reaps its
// descendants. The host relays the keyboard, the output and signals. They share
// nothing but a socket, which carries descriptors too, and each cleans up if the
// other is killed.
//
//	user's terminal or pipes ── host ── pseudo-terminal or pipes ── agent
//	                             └──── socket ──── supervisor ──────┘
//
// For a sandboxed run the host first calls [Confine], and the same supervisor
// builds the sandbox around itself before it is given the agent.
//
// macOS has no subreaper, so there only the agent's process group is ended with
// the run: a child that has left the group survives.
package supervisor

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/playhead/playhead/internal/sandbox"
	"github.com/playhead/playhead/internal/secret"
	"github.com/playhead/playhead/internal/trace"
)

// Command is the first argument that makes this binary the supervisor.
const Command = "__supervise"

// A Spec says what to run, and where.
type Spec struct {
	Path string   // looked up in our own PATH if it has no slash
	Args []string // with argv[0]
	Env  []string // the last value of a name counts; nil for our own
	Dir  string   // empty for our own
	Note string   // for [Above] to find; a Sandbox has its own. Every user can read it

	// Sandbox, if set, is where the agent runs. It serves for one agent, which
	// inherits no descriptor but its standard streams.
	Sandbox *Sandbox

	// Stdin, Stdout and Stderr are the user's. None may be nil.
	Stdin, Stdout, Stderr *os.File

	// Screen, if set, hides values in the output before anybody gets it.
	Screen *secret.Screen
	// Tap, if set, gets all output as it passes, and the terminal's size at the
	// start and on each change. Calls come one at a time, on other goroutines,
	// until Wait returns. The data is only valid during the call. When Stdout
	// and Stderr are one pipe or file, all of it is [trace.Stdout].
	Tap func(stream trace.Stream, data []byte)
	// Listen, if set, gets all input likewise, in turn with Tap. That includes
	// passwords, and the terminal's replies to queries.
	Listen func(Input)

	// Driver, if set, comes between the user's terminal and the agent's.
	Driver Driver
	// StandIn, if set, gives the agent a terminal that nobody is at, on the
	// descriptors that it marks. What is written there goes to Stdout.
	StandIn *[3]bool
}

// Start runs the agent. If the program itself is at fault, the error is an
// [fs.ErrNotExist] or an [fs.ErrPermission]: a shell's 127 and 126.
//
// Until [Process.Wait] returns, the signals that would end or suspend this
// process go to the agent instead. Two effects last: SIGPIPE no longer ends this
// process, and on Linux it adopts its orphaned descendants.
func Start(spec Spec) (*Process, error) {
	request, err := newLaunch(spec)
	if err != nil {
		return nil, err
	}
	p := &Process{signals: catchSignals(), done: make(chan struct{})}
	if box := spec.Sandbox; box != nil {
		p.supervisor, p.link, box.started = box.supervisor, box.link, true
	} else if p.supervisor, p.link, err = startSupervisor(spec.Note, spec.Stderr, nil); err != nil {
		releaseSignals(p.signals)
		return nil, fmt.Errorf("start the supervisor: %w", err)
	}
	p.streams = newStreams(spec, p.link)
	if err := p.launch(request); err != nil {
		p.link.close()
		_, _ = p.supervisor.Wait()
		p.streams.close()
		releaseSignals(p.signals)
		return nil, err
	}
	go p.run()
	return p, nil
}

func newLaunch(spec Spec) (launch, error) {
	path := spec.Path
	if !strings.Contains(path, "/") {
		var err error
		if path, err = exec.LookPath(path); err != nil && !errors.Is(err, exec.ErrDot) {
			return launch{}, &execError{spec.Path, syscall.ENOENT}
		}
	}
	env := (&exec.Cmd{Env: spec.Env, Dir: spec.Dir}).Environ()
	return launch{Path: path, Args: spec.Args, Env: env, Dir: spec.Dir}, nil
}

// startSupervisor gives the socket as standard input. All other descriptors go
// through it, so that those which the user's shell opened for the agent (3<file,
// or <(command)) keep their numbers.
func startSupervisor(note string, stderr *os.File, alter func(*sandbox.Command) error) (*os.Process, *link, error) {
	binary, err := ownBinary()
	if err != nil {
		return nil, nil, err
	}
	if err := adoptOrphans(); err != nil {
		return nil, nil, err
	}
	command := sandbox.Command{Path: binary, Args: []string{os.Args[0], Command, note}, Attr: &syscall.SysProcAttr{Setsid: true}}
	if alter != nil {
		if err := alter(&command); err != nil {
			return nil, nil, err
		}
	}
	defer closeAll(command.Files)
	ours, theirs, err := newLinkPair()
	if err != nil {
		return nil, nil, err
	}
	defer theirs.Close()
	process, err := os.StartProcess(command.Path, command.Args, &os.ProcAttr{
		Env:   []string{},
		Files: append([]*os.File{theirs, stderr, stderr}, command.Files...),
		Sys:   command.Attr,
	})
	if err != nil {
		ours.close()
		// Not wrapped, or it would pass for the agent's own failure to start.
		return nil, nil, errors.New(err.Error())
	}
	return process, ours, nil
}

// launch has the supervisor start the agent.
func (p *Process) launch(request launch) error {
	files, err := p.streams.prepare(&request)
	if err != nil {
		return err
	}
	var reply launched
	if err = p.link.send(request, files...); err == nil {
		err = p.link.receive(&reply)
	}
	if err != nil {
		return fmt.Errorf("talk to the supervisor: %w", err)
	}
	p.group = reply.Group
	return reply.err(request.Path)
}
