package workflow

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/playhead/playhead/internal/approval"
	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/trace"
)

// A Watcher hears how a workflow goes, from several goroutines. Any function may be nil, and all text is masked.
type Watcher struct {
	Say    func(message string)
	Event  func(trace.Event) // once it has ended
	Asked  func(approval.Approval)
	Output func(text string) // of the steps, and what the agent does, as it comes
}

// A Result is a workflow that has ended.
type Result struct {
	Workflow string        `json:"workflow"`
	Outcome  trace.Outcome `json:"outcome"` // passed or failed
	Problem  *string       `json:"problem"` // why it failed
	Runs     []string      `json:"runs"`    // one for each start of the agent, in order
	Answer   string        `json:"answer"`  // the agent's last message
	Steps    []Taken       `json:"steps"`
}

// Taken is a step, a check, a branch or an approval as it went.
type Taken struct {
	Kind    trace.EventKind `json:"kind"`
	Name    string          `json:"name"`
	Outcome trace.Outcome   `json:"outcome"`
	Detail  string          `json:"detail"`
}

// A failure ends a workflow by the workflow's own rules.
type failure struct{ error }

func failf(format string, args ...any) error { return failure{fmt.Errorf(format, args...)} }

// An execution is the state of [Plan.Run].
type execution struct {
	*Plan
	*masker
	watcher Watcher
	result  Result

	own, set environ.Env     // playhead's variables, and those of set_env
	passed   map[string]bool // by the name of a check that has been made
	retried  map[string]int
	spent    float64

	run     string        // whose timeline gets the events
	waiting []trace.Event // for a run
}

// Run takes the steps before the agent, starts it, and takes those after it. A
// workflow that fails is no error: the result says so. An error is playhead's own
// failure, or the end of ctx.
func (p *Plan) Run(ctx context.Context, watcher Watcher) (Result, error) {
	if _, _, err := p.Prompt(); err != nil {
		return Result{}, err
	}
	return p.execute(ctx, watcher, (*execution).work)
}

func (p *Plan) execute(ctx context.Context, watcher Watcher, work func(*execution, context.Context) error) (Result, error) {
	x := &execution{
		Plan: p, watcher: watcher, result: Result{Workflow: p.Name, Outcome: trace.Passed, Runs: []string{}, Steps: []Taken{}},
		own: p.variables(), set: environ.Env{}, passed: map[string]bool{}, retried: map[string]int{},
	}
	err := p.checkProgram()
	if err != nil {
		return Result{}, err
	}
	if x.masker, err = newMasker(p.Spec.Config); err != nil {
		return Result{}, err
	}
	if err = work(x, ctx); err == nil {
		return x.result, nil
	}
	x.result.Outcome, x.result.Problem = trace.Failed, new(x.mask(err.Error()))
	if _, byRule := errors.AsType[failure](err); byRule {
		err = nil
	}
	return x.result, errors.Join(err, x.keepWaiting())
}

func (x *execution) work(ctx context.Context) error {
	for _, note := range x.Notes {
		x.warn(note)
	}
	if _, err := x.takeSteps(ctx, x.workflow.Before); err != nil {
		return err
	}
	if err := x.checkAwaited(); err != nil {
		return failure{err}
	}
	after, whole, latest := x.after, x.whole, x.latest
	for attempt := 1; ; attempt++ {
		x.own[attemptVariable] = strconv.Itoa(attempt)
		if err := x.startAgent(ctx, attempt, x.job(after, whole, latest)); err != nil {
			return err
		}
		back, err := x.takeSteps(ctx, x.workflow.After)
		if back == nil {
			return err
		}
		after, whole, latest = x.run, x.whole.then(*back), *back
	}
}

// takeSteps returns what the agent is to be asked, if a check sends the work back to it.
func (x *execution) takeSteps(ctx context.Context, steps []step) (back *turn, err error) {
	for _, s := range steps {
		if s.Check != "" {
			delete(x.passed, s.Name) // what an earlier attempt passed no longer counts
		}
	}
	for _, s := range steps {
		if err := context.Cause(ctx); err != nil {
			return nil, err
		}
		if back, err := x.takeStep(ctx, &s); back != nil || err != nil {
			return back, err
		}
	}
	return nil, nil //nolint:nilnil // nothing goes back
}

func (x *execution) takeStep(ctx context.Context, s *step) (back *turn, err error) {
	if taken, err := x.branch(s); !taken || err != nil {
		return nil, err
	}
	if s.Approval != "" {
		return nil, x.approve(ctx, s)
	}
	event := trace.Event{Kind: s.kind(), Name: s.Name, Time: time.Now(), Outcome: trace.Passed}
	passed, detail, err := x.perform(ctx, s)
	if s.Check != "" {
		x.passed[s.Name] = passed
	}
	goesBack := !passed && err == nil && x.retried[s.Name] < s.Retries
	if event.Duration, event.Detail = time.Since(event.Time), detail; !passed {
		event.Outcome, event.Detail = trace.Failed, sections(detail, s.Hint)
		if s.OnFailure == "warn" && !goesBack && err == nil {
			event.Outcome = trace.Warned
		}
	}
	if err = errors.Join(err, x.note(event)); err != nil || event.Outcome != trace.Failed {
		return nil, err
	}
	if goesBack {
		return x.goBack(s, event.Detail)
	}
	if s.Retries > 0 {
		if err := x.noteBranch(false, "not back to the agent, as %q has no retry left", s.Name); err != nil {
			return nil, err
		}
	}
	return nil, failf("the %s %q failed", s.kind(), s.Name)
}
