// Package runner puts one run together, and takes it down.
//
// Every run is the same function, [Run]: a command, a folder, a source of
// answers and a policy. A recording and a replay differ only in their [Spec].
package runner

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"net"
	"os"
	"slices"
	"time"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/hook"
	"github.com/playhead/playhead/internal/match"
	"github.com/playhead/playhead/internal/price"
	"github.com/playhead/playhead/internal/sandbox"
	"github.com/playhead/playhead/internal/scratch"
	"github.com/playhead/playhead/internal/secret"
	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/stage"
	"github.com/playhead/playhead/internal/supervisor"
	"github.com/playhead/playhead/internal/tape"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/typist"
	"github.com/playhead/playhead/store"
)

// A Spec describes a run. It uses this process's environment and, unless it says otherwise, standard streams.
type Spec struct {
	Store   *store.Store
	Config  config.Config
	Name    string
	Title   string // in place of the start of the first prompt
	Command []string
	Dir     string
	Sandbox bool     // the run is refused if it cannot have one
	Folders []string // a recording is confined to these, with or without the sandbox; nil for no such lock
	Secrets []string // the command gets these of the vault's and no others; nil for stand-ins of all that are granted

	Thread, Terminal string // its place on the board; it also has the grants that are narrowed to these
	ForTask          bool   // a known agent gets the board's tools, as it does in a thread

	NoInput bool     // the agent's standard input is empty, and it is stopped when the context ends
	Output  *os.File // gets the agent's standard output and error; nil for this process's

	Variables environ.Env // that the agent gets besides, and a replay does not

	Rewind  *Rewind     // nil unless it goes on from a point of an earlier run
	resumes *resumption // set by [ForJob]

	Recording *trace.Run // the run to replay; nil for live answers
	Fork      *tape.Fork // where the replay goes live; nil if it never does
	NoSandbox bool       // the replay does without one
	Confirmed bool       // the replay goes ahead although it is imported, or must borrow the checkout
	Block     bool       // refuse connections that would go unrecorded
	Writes    Writes     // that have no recording
	Offline   bool       // not even a read that has none goes to a declared host, until a fork is live
	MaxCost   float64    // in dollars; 0 for no budget

	InPlace      bool // the replay runs on the checkout, and not on a scratch copy
	CurrentFiles bool // it starts from today's files, and not from the recorded ones
	OwnInput     bool // it has the person's keyboard and standard input, and not the recorded ones
	KeepKeys     bool // it has placeholders only for the keys that are not set

	Consent func(trace.Run) error    // asks whether an imported run's command may start
	Borrow  func(reason string) bool // asks whether the checkout may be borrowed; nil for no
	Began   func(id string)          // hears of the run once it is stored; may be nil
	Asks    func(hook.Question)      // shows the agent's question beside its screen, or the zero one; may be nil
	Warn    func(message string)     // hears what would be said among the agent's output; may be nil

	Unreported bool // it goes to none of the team's destinations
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
	workDir  string // where the agent starts, as it sees it
	streams  [3]*os.File
	token    string
	listener net.Listener
	record   trace.Run
	playback *tape.Playback
	typing   *typist.Config // nil if the input is the person's
	control  control
	secrecy
	plan     *sandbox.Plan       // nil without a sandbox
	box      *supervisor.Sandbox // likewise
	withheld []string

	team     teamReport
	audience audience
	causedBy string // the live run that started this one, if any

	stage    *stage.Stage // nil for a run that takes the person's files as they are
	mounts   bool         // the sandbox shows its copies at the recorded paths
	borrowed bool         // its files are in the checkout, for want of mounts

	files         *snapshot.Source // nil for a run without snapshots
	recordedFiles bool             // they begin as the recording's, and are kept in step with it
}

// Run runs the command to its end behind a sidecar, and stores what it did. The
// agent's own failure is no error: the result has its exit code.
func Run(ctx context.Context, spec Spec) (Result, error) {
	r := newRun(spec)
	defer r.tellAudience()
	defer r.tellTeam() // last, when a borrowed checkout has its own settings again
	closeStreams, err := r.openStreams()
	if err != nil {
		return Result{}, err
	}
	defer closeStreams()
	if err := r.findPlace(); err != nil {
		return Result{}, err
	}
	if err := r.chooseSecrets(); err != nil {
		return Result{}, err
	}
	defer r.strikeStage()
	if err := r.setStage(); err != nil {
		return Result{}, err
	}
	if err := r.identify(ctx); err != nil {
		return Result{}, err
	}
	if err := r.planInput(); err != nil {
		return Result{}, err
	}
	r.keepVariables()
	r.noteHooks()
	r.chooseFiles()
	if r.Recording != nil { // first, so that it is read while the sandbox is built
		if r.playback, err = tape.NewPlayback(r.Store, *r.Recording, r.record, Rules(r.Recording, &r.record, r.Config.Ignore), r.Fork); err != nil {
			return Result{}, fmt.Errorf("run %s: %w", r.Recording.ID, err)
		}
		defer r.playback.Close()
		r.playback.Overlooks = r.Config.Ignore.HasFile
	}
	folder, err := scratch.New("run")
	if err != nil {
		return Result{}, err
	}
	defer folder.Close()
	r.launch.Scratch = folder.Path
	if err := r.confine(ctx); err != nil {
		return Result{}, err
	}
	defer r.leaveSandbox()
	maps.Copy(r.launch.Env, r.Variables)
	if r.listener, err = r.listen(ctx); err != nil {
		return Result{}, err
	}
	defer r.listener.Close()
	defer r.forwardPorts(ctx)()
	if err := r.resume(); err != nil {
		return Result{}, err
	}
	road, err := r.wire()
	if err != nil {
		return Result{}, err
	}
	defer r.stopWith(ctx)()
	return r.execute(ctx, road)
}

func newRun(spec Spec) *run {
	r := &run{Spec: spec, workDir: spec.Dir, token: rand.Text(), control: control{hear: spec.Warn}}
	env := environ.Parse(os.Environ())
	r.launch = agent.Launch{Args: r.Command, Dir: r.Dir, Own: env, Env: maps.Clone(env), Sandboxed: r.Sandbox, OnDisk: r.onDisk}
	r.agent, r.launch.At = agent.ByCommand(r.Command)
	return r
}

// newSecrets knows those of the person's variables, and of the agent's settings once it is wired.
func (r *run) newSecrets() *secret.Set {
	secrets := secret.NewSet(r.token, append(r.launch.Own.Pairs(), "PLACEHOLDER_KEY="+tape.Placeholder))
	r.keeper.Teach(secrets)
	return secrets
}

// identify finds the program, and fills in what is known before it starts.
func (r *run) identify(ctx context.Context) (err error) {
	if r.path, err = r.lookPath(r.Command[0]); err != nil {
		return &StartError{r.Command[0], err}
	}
	r.launch.Env["PWD"] = r.workDir
	r.record = trace.Run{
		Wiring: r.record.Wiring, Name: r.Name, Kind: trace.Record, Agent: trace.Agent{Name: r.agent.Name, Path: r.path},
		Workspace: r.workDir, Home: r.launch.Env["HOME"], StartCommit: r.commit(),
	}
	if path, err := r.lookPath(r.Command[r.launch.At]); err == nil {
		r.launch.Version = r.agent.Version(ctx, &r.launch, r.onDisk(path))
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

// Rules returns what a replay overlooks in its requests.
func Rules(recording, replay *trace.Run, ignore config.Ignore) match.Rules {
	rules := agent.ByName(recording.Agent.Name).Rules()
	rules.Masks, rules.Fields = slices.Concat(rules.Masks, ignore.Text), slices.Concat(rules.Fields, ignore.Fields)
	for _, run := range []*trace.Run{recording, replay} {
		rules.Folders = append(rules.Folders, match.Folder{Path: run.Workspace, Name: "<workspace>"}, match.Folder{Path: run.Home, Name: "~"})
		if run.Files.Root != run.Workspace {
			rules.Folders = append(rules.Folders, match.Folder{Path: run.Files.Root, Name: "<checkout>"})
		}
	}
	return rules
}

// execute runs the wired command. Until it begins the run, nothing is stored.
func (r *run) execute(ctx context.Context, road sidecar.Config) (Result, error) {
	secrets := r.newSecrets()
	for _, route := range road.Routes {
		secrets.LearnURL(route.Upstream)
		secrets.Query(route.Upstream.RawQuery)
	}
	if err := r.control.held.check(); err != nil {
		return Result{}, err
	}
	r.record.Command, r.record.Started = secrets.MaskCommand(r.Command), time.Now()
	r.record.Title = secrets.MaskString(r.Title)
	writer, err := r.Store.Begin(&r.record)
	if err != nil {
		return Result{}, err
	}
	defer writer.Close()
	if r.Began != nil {
		r.Began(r.record.ID)
	}
	r.takeSeat()
	r.joinTeam()
	r.attend()

	recorder := tape.NewRecorder(tape.Config{
		Run: r.record, Writer: writer, Secrets: secrets, Prices: price.NewTable(r.Config.Prices),
		Files: r.camera(secrets), Playback: r.playback, Fence: r.writeFence(), Block: r.Block, MaxCost: r.MaxCost,
		Warn: r.control.warn, Stop: r.control.stop,
	})
	defer r.announce()()
	defer r.beginSecrets(secrets, recorder)()
	takeFirstSnapshot(recorder)
	stopKeeping := r.keepSession(writer, secrets, recorder)
	hands := r.newTypist(recorder)
	road.Source, road.Services, road.Warn = r.withMCPHosts(recorder), r.ownServices(recorder), r.control.warn
	proxy := sidecar.Serve(r.listener, road)
	exitCode, err := r.runWithSecrets(ctx, supervisor.Spec{
		Path: r.path, Args: r.launch.Args, Env: r.launch.Env.Pairs(), Dir: r.workDir, Sandbox: r.box, Note: r.notePath(),
		Stdin: r.streams[0], Stdout: r.streams[1], Stderr: r.streams[2], Tap: recorder.Output,
	}, recorder, hands)
	proxy.Close()
	stopKeeping()
	r.noteDirectConnections(recorder)

	result := Result{Withheld: r.withheld}
	result.Run, result.Tally = recorder.Finish(exitCode, r.commit())
	return result, err
}
