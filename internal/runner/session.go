package runner

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/secret"
	"github.com/playhead/playhead/internal/session"
	"github.com/playhead/playhead/internal/supervisor"
	"github.com/playhead/playhead/internal/tape"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/typist"
	"github.com/playhead/playhead/store"
)

// A Rewind is the point of an earlier run from which a run goes on.
type Rewind struct {
	Run      string
	External bool          // as that run is
	At       int           // 0 for its end
	Session  []byte        // the transcript up to there; empty to begin a new one
	Typed    agent.Opening // what the command does not carry
}

// resume gives the agent the session that it is to go on with.
func (r *run) resume() (err error) {
	switch {
	case r.Recording != nil:
		err = r.resumeRecorded()
	case r.Rewind != nil:
		r.record.Kind, r.record.Parent, r.record.ForkedAt = trace.Rewind, r.Rewind.Run, r.Rewind.At
		r.record.External = r.Rewind.External
		if len(r.Rewind.Session) > 0 {
			err = r.agent.Resume(&r.launch, r.Rewind.Session)
			r.Command = r.launch.Args
		}
	case r.resumes != nil:
		r.record.Parent = r.resumes.run
		err = r.agent.Resume(&r.launch, r.resumes.session)
		r.Command = r.launch.Args
	}
	if err != nil {
		return SetupError{fmt.Errorf("give the agent its session: %w", err)}
	}
	return nil
}

// resumeRecorded gives a replay the session as its recording found it, whatever has become of it since.
func (r *run) resumeRecorded() error {
	command, _ := agent.ReadCommand(r.Command)
	_, resumes := command.Resumes()
	history, err := session.Read(r.Store, *r.Recording)
	if errors.Is(err, session.ErrNotKept) {
		if resumes {
			sayNow("warning: run " + r.Recording.ID + " resumed a session, and does not have it: a pack has it only with --session")
		}
		return nil
	} else if err != nil {
		return err
	}
	switch id, text := history.Start(); {
	case len(text) == 0 || r.stateOwner().Name != r.Recording.Agent.Name:
	case resumes:
		return r.agent.Resume(&r.launch, text)
	case !r.InPlace: // a script or a picker will ask for it
		return r.stateOwner().Revive(&r.launch, id, text)
	}
	return nil
}

// keepSession stores the agent's session with the run. A replay's would only be its recording's again.
func (r *run) keepSession(writer *store.Writer, secrets *secret.Set, recorder *tape.Recorder) (stop func()) {
	if r.record.Kind == trace.Replay {
		return func() {}
	}
	keeper := session.NewKeeper(session.Config{
		Run: r.record, Launch: &r.launch, Writer: writer, Mask: secrets.Mask, Warn: r.control.warn,
		Found: func(id string) { r.linkToEarlierRun(id, recorder) },
	})
	recorder.OnMainCall = keeper.Note
	return keeper.Close
}

// linkToEarlierRun looks for the session under its id, and under the one that it may be a copy of.
func (r *run) linkToEarlierRun(id string, recorder *tape.Recorder) {
	command, _ := agent.ReadCommand(r.Command)
	named, _ := command.Resumes()
	for _, id := range []string{id, named} {
		if r.record.Kind != trace.Record || id == "" {
			return
		}
		if earlier, _ := r.Store.LastInSession(id, r.record.ID); earlier != "" { // the run does without a link
			recorder.SetParent(earlier)
			return
		}
	}
}

// runInSession runs the agent, with what its session needs before its start and after it.
func (r *run) runInSession(spec supervisor.Spec) (int, error) {
	if err := r.launch.AwaitSession(); err != nil {
		return ExitFailure, fmt.Errorf("give the agent its session: %w", err)
	}
	if first := r.launch.First; len(first) > 0 {
		// In one shell, so that both have the same sandbox, state and variables.
		script := "said=$(" + shellWords(first) + ` 2>&1 </dev/null) || { printf '%s\n' "$said" >&2; exit 125; }; exec "$@"`
		spec.Args = slices.Concat([]string{"sh", "-c", script, "sh", spec.Path}, spec.Args[1:])
		spec.Path = "/bin/sh"
	}
	if r.Rewind == nil || r.Rewind.Typed.Text == "" {
		return r.control.run(spec)
	}
	paster, tap := typist.NewPaster(r.agent, r.Rewind.Typed, len(r.Rewind.Session) > 0, r.control.typeKeys), spec.Tap
	spec.Tap = func(stream trace.Stream, data []byte) {
		if tap(stream, data); stream == trace.Terminal {
			paster.Output(data)
		}
	}
	exitCode, err := r.control.run(spec)
	if !paster.Close() {
		sayNow("the agent was not seen to take the prompt, which was: " + r.Rewind.Typed.Text)
	}
	return exitCode, err
}

func shellWords(args []string) string {
	words := slices.Clone(args)
	for i, word := range words {
		words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(words, " ")
}
