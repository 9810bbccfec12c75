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

// resume gives the agent the session that it is to go on with. That of a replay
// is the recording's as it was at the start, whatever has become of it since.
func (r *run) resume() error {
	var text []byte
	if r.Rewind != nil {
		r.record.Kind, r.record.Parent, r.record.ForkedAt, text = trace.Rewind, r.Rewind.Run, r.Rewind.At, r.Rewind.Session
		r.record.External = r.Rewind.External
	} else if r.Recording != nil && r.agent.Name == r.Recording.Agent.Name && resumes(r.Command) {
		history, err := session.Read(r.Store, *r.Recording)
		if errors.Is(err, session.ErrNotKept) {
			sayNow("warning: run " + r.Recording.ID + " resumed a session, and does not have it: a pack has it only with --session")
			return nil
		} else if err != nil {
			return err
		}
		text = history.Start().Text
	}
	if len(text) == 0 {
		return nil
	}
	if err := r.agent.Resume(&r.launch, text); err != nil {
		return SetupError{fmt.Errorf("give %s its session: %w", r.agent.Name, err)}
	}
	if r.Rewind != nil {
		r.Command = r.launch.Args
	}
	return nil
}

func resumes(args []string) bool {
	command, _ := agent.ReadCommand(args)
	_, resumes := command.Resumes()
	return resumes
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
	if first := r.launch.First; len(first) > 0 {
		// In one shell, so that both have the same sandbox, state and variables.
		script := "said=$(" + shellWords(spec.Path, first[1:]) + ` 2>&1 </dev/null) || { printf '%s\n' "$said" >&2; exit 125; }; exec "$@"`
		spec.Args = slices.Concat([]string{"sh", "-c", script, "sh", spec.Path}, spec.Args[1:])
		spec.Path = "/bin/sh"
	}
	if r.Rewind == nil || r.Rewind.Typed.Text == "" {
		return r.control.run(spec)
	}
	paster, tap := session.NewPaster(r.agent, r.Rewind.Typed, len(r.Rewind.Session) > 0, r.control.typeKeys), spec.Tap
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

func shellWords(program string, args []string) string {
	words := append([]string{program}, args...)
	for i, word := range words {
		words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(words, " ")
}
