// Package golden runs packs as tests of the code in a checkout.
//
// [Find] lists the packs, and [Run] replays each of them in a process of its
// own, which calls [Play]. All of that happens in a temporary store: the
// project's is never opened, and the checkout changes only where a pack is
// accepted or updated.
package golden

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/pack"
	"github.com/playhead/playhead/internal/scratch"
	"github.com/playhead/playhead/internal/secret"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// Options say how packs are tested, in the current folder.
type Options struct {
	Command   []string // in place of each pack's own
	Lenient   bool     // drift passes
	Accept    bool     // a pack that drifts takes on the new requests
	Update    bool     // a pack that fails is recorded again from its first difference
	NoSandbox bool
	Jobs      int
	Timeout   time.Duration // for each start of an agent
	Config    config.Config
}

// An Outcome is how a pack's test ended.
type Outcome string

// The outcomes.
const (
	Passed   Outcome = "passed"
	Accepted Outcome = "accepted"
	Updated  Outcome = "updated"
	Failed   Outcome = "failed"
	Broken   Outcome = "error" // it could not be replayed at all
)

// A Result is the test of one pack.
type Result struct {
	Pack       string        `json:"pack"`
	Outcome    Outcome       `json:"outcome"`
	Verdict    trace.Verdict `json:"verdict,omitempty"`
	Calls      int           `json:"call_count"`
	DurationMS int64         `json:"duration_ms"`
	Findings   []string      `json:"findings"`
	Notes      []string      `json:"notes,omitempty"`
	Error      string        `json:"error,omitempty"`
	Output     string        `json:"output,omitempty"` // the end of what an agent wrote that failed
}

func (r Result) seconds() float64 { return float64(r.DurationMS) / 1000 }

// A suite is the state of Run.
type suite struct {
	Options
	here, scratch string
	store         *store.Store
	checkout      func() (snapshot.Snapshot, error)
}

// Run tests packs side by side, and reports each in their order.
func Run(ctx context.Context, packs []string, options Options, report func(Result)) (err error) {
	s := &suite{Options: options}
	if s.here, err = os.Getwd(); err != nil {
		return err
	}
	folder, err := scratch.New("goldens")
	if err != nil {
		return err
	}
	defer folder.Close()
	s.scratch = folder.Path
	if s.store, err = store.Open(s.storeDir()); err != nil {
		return err
	}
	defer s.store.Close()
	s.checkout = sync.OnceValues(s.saveCheckout)

	results, queue := make([]chan Result, len(packs)), make(chan int, len(packs))
	for i := range packs {
		results[i] = make(chan Result, 1)
		queue <- i
	}
	close(queue)
	for range min(s.Jobs, len(packs)) {
		go func() {
			for i := range queue {
				results[i] <- s.test(ctx, packs[i])
			}
		}()
	}
	for _, pending := range results {
		if result := <-pending; ctx.Err() == nil {
			report(result)
		}
	}
	return context.Cause(ctx)
}

func (s *suite) storeDir() string { return filepath.Join(s.scratch, "store") }

func (s *suite) saveCheckout() (snapshot.Snapshot, error) {
	env := environ.Parse(os.Environ())
	source, err := snapshot.SourceAt(s.here, env)
	if err != nil {
		return snapshot.Snapshot{}, fmt.Errorf("%w: run the tests in a checkout", err)
	}
	source.HoldsSecret, source.Outputs = secret.NewSet("", env.Pairs()).In, []*os.File{os.Stdout, os.Stderr}
	_, saved, err := snapshot.Save(s.store, snapshot.NewCamera(s.store, source), source.Dir, "the code under test")
	return saved, err
}

func (s *suite) test(ctx context.Context, path string) Result {
	began, result := time.Now(), Result{Pack: path, Findings: []string{}}
	if err := s.judge(ctx, &result); errors.Is(err, errTimeout) {
		result.Outcome, result.Findings = Failed, append(result.Findings, err.Error())
	} else if err != nil {
		result.Outcome, result.Error = Broken, err.Error()
	}
	result.DurationMS = time.Since(began).Milliseconds()
	return result
}

func (s *suite) judge(ctx context.Context, result *Result) error {
	t, err := s.prepare(ctx, result.Pack)
	if err != nil {
		return err
	}
	defer t.pack.Close()
	if len(t.supplied) > 0 {
		result.Notes = append(result.Notes, "from the pack, as they were never committed here: "+listFiles(t.supplied))
	}
	replay, err := s.start(ctx, t.run, false)
	if err != nil {
		return err
	}
	result.Outcome, result.Verdict, result.Calls = Failed, replay.Verdict, replay.Totals.Calls
	result.Findings = append(result.Findings, replay.Findings...)
	switch {
	case s.Accept && replay.Verdict == trace.Drifted && s.mend(ctx, result, Accepted, func() (rewrite, error) { return s.adopt(t, replay) }):
	case s.passes(replay):
		result.Outcome, result.Notes = Passed, append(result.Notes, caveats(replay)...)
	case s.Update && s.mend(ctx, result, Updated, func() (rewrite, error) { return s.recordAgain(ctx, t, result) }):
	case *replay.ExitCode != 0 && !s.missed(replay):
		result.Output = s.lastOutput(replay)
	}
	return nil
}

func (s *suite) passes(replay trace.Run) bool {
	return replay.Verdict == trace.Identical || s.Lenient && replay.Verdict == trace.Drifted
}

// caveats says where a pass means less than it seems to.
func caveats(replay trace.Run) []string {
	switch {
	case replay.Totals.Calls == 0:
		return []string{"it has no calls, so only its files and its exit code are tested"}
	case *replay.ExitCode != 0:
		return []string{fmt.Sprintf("the agent fails with exit code %d, as it did in the recording", *replay.ExitCode)}
	}
	return nil
}

// A trial is a pack whose run is stored, and starts from today's code.
type trial struct {
	pack     *pack.Pack
	run      trace.Run
	supplied []string
}

func (s *suite) prepare(ctx context.Context, path string) (t trial, err error) {
	if ctx.Err() != nil {
		return t, context.Cause(ctx)
	}
	if t.pack, err = pack.Open(path); err != nil {
		return t, err
	}
	if err = s.load(&t); err != nil {
		return t, errors.Join(err, t.pack.Close())
	}
	return t, nil
}

func (s *suite) load(t *trial) (err error) {
	if len(s.Command) == 0 && !t.pack.Run().HasCommand() {
		return errors.New("it has no recorded command: give one after --")
	}
	if t.run, err = t.pack.Import(s.store, ""); err != nil {
		return err
	}
	if t.run.Totals.Calls == 0 && (t.run.ExitCode == nil || *t.run.ExitCode != 0) {
		return errors.New("its agent failed before it made any call, so it would pass only while that is broken: record it again")
	}
	if t.pack.Scope() == pack.None {
		return nil
	}
	checkout, err := s.checkout()
	if err == nil {
		t.run, t.supplied, err = pack.OnCheckout(s.store, t.run, checkout)
	}
	return err
}
