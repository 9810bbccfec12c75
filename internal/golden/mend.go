package golden

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/match"
	"github.com/playhead/playhead/internal/pack"
	"github.com/playhead/playhead/internal/runner"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
)

// A rewrite writes a pack's new version to a path.
type rewrite func(ctx context.Context, path string) (pack.Report, error)

// mend replaces a pack, but only with one that passes. It reports whether it did.
func (s *suite) mend(ctx context.Context, result *Result, outcome Outcome, plan func() (rewrite, error)) bool {
	write, err := plan()
	if err == nil {
		err = s.tryOut(ctx, write)
	}
	var report pack.Report
	if err == nil {
		report, err = write(ctx, result.Pack)
	}
	if err != nil {
		result.Notes = append(result.Notes, fmt.Sprintf("not %s: %v", outcome, err))
		return false
	}
	if result.Outcome = outcome; len(report.Redaction.Masked)+len(report.Redaction.Remaining) > 0 {
		result.Notes = append(result.Notes, report.Redaction.Lines()...)
	}
	return true
}

func (s *suite) tryOut(ctx context.Context, write rewrite) error {
	dir, err := os.MkdirTemp(s.scratch, "draft-")
	if err != nil {
		return err
	}
	if _, err := write(ctx, dir); err != nil {
		return err
	}
	t, err := s.prepare(ctx, dir)
	if err != nil {
		return err
	}
	defer t.pack.Close()
	replay, err := s.start(ctx, t.run, false)
	if err == nil && !s.passes(replay) {
		err = fmt.Errorf("the new pack would fail too; what differs on every run belongs under [ignore] in playhead.toml:\n%s",
			strings.Join(replay.Findings, "\n"))
	}
	return err
}

func (s *suite) packing(t trial) pack.Options {
	return pack.Options{Scope: t.pack.Scope(), Session: t.pack.HasSession(), Checkout: s.here, Rules: s.Config.Redactions}
}

// adopt gives the calls that drifted the requests of the replay, and leaves all else as it is.
func (s *suite) adopt(t trial, replay trace.Run) (rewrite, error) {
	calls, err := s.store.Calls(replay.ID)
	drifted := map[int]int{}
	for _, call := range calls {
		if call.Match == trace.Drift {
			drifted[call.Matched] = call.N
		}
	}
	return func(ctx context.Context, path string) (report pack.Report, err error) {
		reader, err := s.store.Read(replay.ID)
		if err != nil {
			return report, err
		}
		defer reader.Close()
		options, asRecorded := s.packing(t), recordedPaths(t.run, replay)
		splitter := chunk.NewSplitter(func(clean []byte) []byte { return clean })
		rules := runner.Rules(&t.run, &replay, s.Config.Ignore)
		rules.Redactions = t.run.Redactions
		adopter := match.NewAdopter(rules)
		options.Revise = func(call trace.Call, request chunk.Request) (chunk.Request, error) {
			if drifted[call.N] == 0 {
				return request, nil
			}
			now, err := reader.Request(drifted[call.N])
			if err == nil {
				request.Body = adopter.Adopt(call, request.Body, splitter.Split([]byte(asRecorded.Replace(string(now.Body.Bytes())))))
			}
			return request, err
		}
		return s.repack(ctx, t.pack, path, options)
	}, err
}

// repack goes by way of a store of its own, where the run keeps its id and its files.
func (s *suite) repack(ctx context.Context, p *pack.Pack, path string, options pack.Options) (report pack.Report, err error) {
	dir, err := os.MkdirTemp(s.scratch, "repack-")
	if err != nil {
		return report, err
	}
	st, err := store.Open(filepath.Join(dir, "store"))
	if err != nil {
		return report, err
	}
	defer st.Close()
	run, err := p.Import(st, "")
	if err != nil {
		return report, err
	}
	run.Name = p.Run().Name
	return pack.Write(ctx, st, run, path, options)
}

// recordedPaths turns a replay's folders into the recording's, which are all that a later replay will know.
func recordedPaths(recording, replay trace.Run) *strings.Replacer {
	pairs := [][]string{
		{recording.Home, recording.Home}, {recording.Files.Root, recording.Files.Root}, // so that no part of one is taken for another
		{replay.Home, recording.Home}, {replay.Files.Root, recording.Files.Root},
	}
	pairs = slices.DeleteFunc(pairs, func(pair []string) bool { return len(pair[0]) <= len("/") || pair[1] == "" })
	slices.SortStableFunc(pairs, func(a, b []string) int { return cmp.Compare(len(b[0]), len(a[0])) })
	return strings.NewReplacer(slices.Concat(pairs...)...)
}

// recordAgain forks a run at its first difference. What goes wrong there is no new truth.
func (s *suite) recordAgain(ctx context.Context, t trial, result *Result) (rewrite, error) {
	fork, err := s.start(ctx, t.run, true)
	if err != nil {
		return nil, err
	}
	calls, err := s.store.Calls(fork.ID)
	if err != nil {
		return nil, err
	}
	live := slices.DeleteFunc(calls, func(c trace.Call) bool { return c.Source != trace.Live })
	if len(live) > 0 {
		result.Notes = append(result.Notes, fmt.Sprintf("went live at call %d: %s, cost %s", live[0].N, view.Count(len(live), "call"), view.TotalCost(fork.Totals)))
	}
	live = slices.DeleteFunc(live, func(c trace.Call) bool { return c.Kind != trace.ModelCall || c.Role == trace.Side })
	switch old := t.pack.Run(); {
	case len(live) > 0 && (!live[len(live)-1].Succeeded() || !live[len(live)-1].Complete()):
		return nil, fmt.Errorf("the last call failed, with the status %d: --update needs a real key and the network", live[len(live)-1].Status)
	case *fork.ExitCode != 0 && (old.ExitCode == nil || *old.ExitCode != *fork.ExitCode):
		result.Output = s.lastOutput(fork)
		return nil, fmt.Errorf("the agent exited with %d", *fork.ExitCode)
	case fork.Totals.Calls == 0 && old.Totals.Calls > 0:
		return nil, errors.New("the agent made no call")
	default:
		fork.Name, fork.Kind, fork.Sandboxed, fork.Findings, fork.Problem = old.Name, trace.Record, old.Sandboxed, nil, ""
		if len(s.Command) == 0 {
			fork.Command = old.Command // without mounts it names the scratch copy
		}
	}
	return func(ctx context.Context, path string) (pack.Report, error) {
		return pack.Write(ctx, s.store, fork, path, s.packing(t))
	}, nil
}
