// Package runner puts one run together, and takes it down.
//
// Every run is the same function, [Run]: a command, a folder, a source of
// answers and a policy. A recording and a replay differ only in their [Spec].
package runner

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/match"
	"github.com/playhead/playhead/internal/price"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/sandbox"
	"github.com/playhead/playhead/internal/secret"
	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/supervisor"
	"github.com/playhead/playhead/internal/tape"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// A Spec describes a run. It uses this process's environment and standard streams.
type Spec struct {
	Store   *store.Store
	Config  config.Config
	Name    string
	Command []string
	Dir     string
	Sandbox bool // the run is refused if it cannot have one

	Rewind *Rewind // nil unless it goes on from a point of an earlier run

	Recording *trace.Run // the run to replay; nil for live answers
	Fork      *tape.Fork // where the replay goes live; nil if it never does
	NoSandbox bool       // the replay does without its recording's
	Confirmed bool       // the replay goes ahead although it is imported, or would change another checkout
	Block     bool       // refuse connections that would go unrecorded
	MaxCost   float64    // in dollars; 0 for no budget

	InPlace      bool // the replay runs on the checkout, and not on a scratch copy
	CurrentFiles bool // it starts from today's files, and not from the recorded ones

	Consent func(trace.Run) error // asks whether an imported run's command may start
}

// A Result is a run that has ended.
type Result struct {
	trace.Run
	tape.Tally
	// Withheld says what a sandbox kept from the agent, each line with its cure.
	Withheld []string
}

// A StartError means that the command could not be started.
type StartError struct {
	Program string
	Err     error
}

func (e *StartError) Error() string { return fmt.Sprintf("cannot start %q: %v", e.Program, e.Err) }
func (e *StartError) Unwrap() error { return e.Err }

// A SetupError means that the user's environment or settings cannot be used.
type SetupError struct{ error }

// A run is the state of Run.
type run struct {
	Spec
	agent    agent.Agent
	launch   agent.Launch
	path     string // of the command's first word
	token    string
	listener net.Listener
	record   trace.Run
	playback *tape.Playback
	control  control
	plan     *sandbox.Plan       // nil without a sandbox
	box      *supervisor.Sandbox // likewise
	withheld []string

	files         *snapshot.Source // nil for a run without snapshots
	recordedFiles bool             // they begin as the recording's, and are kept in step with it
}

// Run runs the command to its end behind a sidecar, and stores what it did. The
// agent's own failure is no error: the result has its exit code.
func Run(ctx context.Context, spec Spec) (Result, error) {
	r := &run{Spec: spec, token: rand.Text()}
	if err := r.identify(ctx); err != nil {
		return Result{}, err
	}
	r.keepVariables()
	r.chooseFiles()
	var err error
	if r.launch.Scratch, err = os.MkdirTemp("", "playhead-run-"); err != nil {
		return Result{}, err
	}
	defer os.RemoveAll(r.launch.Scratch)
	if err := r.confine(ctx); err != nil {
		return Result{}, err
	}
	defer r.leaveSandbox()
	defer r.forwardPorts(ctx)()
	if r.listener, err = r.listen(ctx); err != nil {
		return Result{}, err
	}
	defer r.listener.Close()
	if r.Recording != nil {
		if r.playback, err = tape.NewPlayback(r.Store, *r.Recording, r.record, r.rules(), r.Fork); err != nil {
			return Result{}, fmt.Errorf("run %s: %w", r.Recording.ID, err)
		}
		defer r.playback.Close()
		if err := r.checkStrayWrites(); err != nil {
			return Result{}, err
		}
	}
	if err := r.resume(); err != nil {
		return Result{}, err
	}
	road, err := r.wire()
	if err != nil {
		return Result{}, err
	}
	return r.execute(road)
}

// identify finds the program, and fills in what is known before it starts.
func (r *run) identify(ctx context.Context) (err error) {
	if r.path, err = lookPath(r.Command[0], r.Dir); err != nil {
		return &StartError{r.Command[0], err}
	}
	env := environ.Parse(os.Environ())
	env["PWD"] = r.Dir
	r.launch = agent.Launch{Args: r.Command, Dir: r.Dir, Own: env, Env: maps.Clone(env), Sandboxed: r.Sandbox}
	r.agent, r.launch.At = agent.ByCommand(r.Command)
	r.record = trace.Run{
		Name: r.Name, Kind: trace.Record, Agent: trace.Agent{Name: r.agent.Name, Path: r.path},
		Workspace: r.Dir, Home: env["HOME"], StartCommit: project.Commit(r.Dir),
	}
	if path, err := lookPath(r.Command[r.launch.At], r.Dir); err == nil {
		r.launch.Version = r.agent.Version(ctx, &r.launch, path)
		r.record.Agent.Path, r.record.Agent.Version = path, r.launch.Version
	}
	if r.Recording != nil {
		r.record.Kind, r.record.Parent = trace.Replay, r.Recording.ID
		r.record.External = r.Recording.External
		r.record.Redactions = r.Recording.Redactions
		r.launch.Recorded = &r.Recording.Wiring
	}
	if r.Fork != nil {
		r.record.Kind = trace.Fork
	}
	return nil
}

// lookPath finds a program as a shell in dir would.
func lookPath(program, dir string) (string, error) {
	if strings.Contains(program, "/") && !filepath.IsAbs(program) {
		program = filepath.Join(dir, program)
	}
	path, err := exec.LookPath(program)
	if errors.Is(err, exec.ErrDot) {
		return filepath.Abs(path) // the user put that folder on PATH
	}
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return "", fs.ErrNotExist
	}
	return path, errors.Unwrap(err)
}

// rules returns what a replay overlooks in its requests.
func (r *run) rules() match.Rules {
	rules := agent.ByName(r.Recording.Agent.Name).Rules()
	for _, run := range []*trace.Run{r.Recording, &r.record} {
		rules.Folders = append(rules.Folders, match.Folder{Path: run.Workspace, Name: "<workspace>"}, match.Folder{Path: run.Home, Name: "~"})
	}
	return rules
}

// execute runs the wired command. Until it begins the run, nothing is stored.
func (r *run) execute(road sidecar.Config) (Result, error) {
	secrets := secret.NewSet(r.token, append(r.launch.Own.Pairs(), "PLACEHOLDER_KEY="+tape.Placeholder))
	for _, route := range road.Routes {
		secrets.LearnURL(route.Upstream)
		secrets.Query(route.Upstream.RawQuery)
	}
	r.record.Command, r.record.Started = secrets.MaskCommand(r.Command), time.Now()
	writer, err := r.Store.Begin(&r.record)
	if err != nil {
		return Result{}, err
	}
	defer writer.Close()

	recorder := tape.NewRecorder(tape.Config{
		Run: r.record, Writer: writer, Secrets: secrets, Prices: price.NewTable(r.Config.Prices),
		Files: r.camera(secrets), Playback: r.playback, Block: r.Block, MaxCost: r.MaxCost,
		Warn: r.control.warn, Stop: r.control.stop,
	})
	takeFirstSnapshot(recorder)
	stopKeeping := r.keepSession(writer, secrets, recorder)
	road.Source, road.Warn = recorder, r.control.warn
	proxy := sidecar.Serve(r.listener, road)
	exitCode, err := r.runInSession(supervisor.Spec{
		Path: r.path, Args: r.launch.Args, Env: r.launch.Env.Pairs(), Dir: r.Dir, Sandbox: r.box,
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Tap: recorder.Output,
	})
	proxy.Close()
	stopKeeping()
	r.noteDirectConnections(recorder)

	result := Result{Withheld: r.withheld}
	result.Run, result.Tally = recorder.Finish(exitCode, project.Commit(r.Dir))
	return result, err
}
