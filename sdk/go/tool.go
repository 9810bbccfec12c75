package playhead

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"
)

// An Option says something about a tool.
type Option struct{ apply func(*tool) }

// ReadOnly says that a tool changes nothing, so that a replay may run a call
// which it has no recording of. Any other tool is a write.
func ReadOnly() Option { return Option{func(t *tool) { t.effect = "read" }} }

// Errors names targets for which [errors.Is] is to say of a replayed error what
// it said of the real one. Those of the packages context, io and io/fs need no naming.
func Errors(targets ...error) Option {
	return Option{func(t *tool) { t.targets = append(t.targets, targets...) }}
}

type tool struct {
	name, effect string
	targets      []error
}

// Tool wraps fn, so that a run records its calls, and a replay answers them
// without calling it. An error replays with its text; see [Errors].
//
// In and Out are stored by encoding/json. In a run the caller gets the result as
// it decodes again, so that a recording sees what its replay will. A value that
// does not encode, or has data in an unexported field, is an error.
func Tool[In, Out any](name string, fn func(context.Context, In) (Out, error), options ...Option) func(context.Context, In) (Out, error) {
	t := &tool{name: name, effect: "write", targets: standardTargets()}
	for _, option := range options {
		if option.apply != nil {
			option.apply(t)
		}
	}
	return func(ctx context.Context, in In) (out Out, err error) {
		run, found := findRun()
		if !found {
			return fn(ctx, in)
		}
		result, err := t.call(ctx, run, in, func(ctx context.Context) (any, error) { return fn(ctx, in) })
		if result == nil {
			return out, err
		}
		if failure := json.Unmarshal(result, &out); failure != nil && err == nil {
			err = t.unstorable(failure)
		}
		return out, err
	}
}

type (
	beginning struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
		Effect    string          `json:"effect"`
		Within    string          `json:"within,omitempty"`
	}
	outcome struct {
		ID         int             `json:"id"`
		Result     json.RawMessage `json:"result,omitempty"`
		Error      *storedError    `json:"error,omitempty"`
		Unfinished bool            `json:"unfinished,omitempty"`
	}
	reply struct {
		outcome
		Action  string `json:"action"`
		Message string `json:"message"`
		WaitMS  int64  `json:"wait_ms"`
	}
)

type invocation func(context.Context) (any, error)

func (t *tool) call(ctx context.Context, run sidecar, in any, invoke invocation) (json.RawMessage, error) {
	arguments, err := encode(in, "the input")
	if err != nil {
		return nil, t.unstorable(err)
	}
	// Whether a context has ended by now is chance, and the recording knows what came of it.
	steady := context.WithoutCancel(ctx)
	var r reply
	err = run.ask(steady, "begin", beginning{t.name, arguments, t.effect, enclosingTool(ctx)}, &r)
	if err == nil && r.Action == "wait" {
		err = run.ask(steady, "wait", outcome{ID: r.ID}, &r)
	}
	switch {
	case err != nil:
		return nil, err
	case r.Action == "run":
		return t.run(ctx, run, r.ID, invoke)
	case r.Action != "replay":
		return nil, &replayedError{r.Message, []error{ErrBlocked}}
	case r.Unfinished:
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(time.Duration(r.WaitMS) * time.Millisecond):
			return nil, errors.New(r.Message)
		}
	}
	return r.Result, r.Error.rebuild(t.targets)
}

// run calls the tool, and reports its end before the caller learns of it.
func (t *tool) run(ctx context.Context, run sidecar, id int, invoke invocation) (json.RawMessage, error) {
	end := func(o outcome) error { return run.ask(context.WithoutCancel(ctx), "end", o, &struct{}{}) }
	s := &scope{name: t.name}
	defer func() {
		if !s.ended.Swap(true) { // it panicked, which is the caller's to see
			_ = end(outcome{ID: id, Unfinished: true})
		}
	}()
	out, err := invoke(context.WithValue(ctx, scopeKey{}, s))
	s.ended.Store(true)

	result, failure := encode(out, "the result")
	if failure != nil && err == nil {
		err = t.unstorable(failure)
	}
	if failure = end(outcome{ID: id, Result: result, Error: describe(err, t.targets)}); failure != nil {
		_ = end(outcome{ID: id, Error: describe(failure, t.targets)}) // the result may have been too large
		return nil, failure
	}
	return result, err
}

func (t *tool) unstorable(cause error) error {
	return fmt.Errorf("playhead: the call to %s cannot be stored: %w", t.name, cause)
}

// A scope is a tool that is being run, in its context.
type (
	scope struct {
		name  string
		ended atomic.Bool
	}
	scopeKey struct{}
)

// enclosingTool names the tool that the caller is part of. A replay will not run that.
func enclosingTool(ctx context.Context) string {
	if s, inside := ctx.Value(scopeKey{}).(*scope); inside && !s.ended.Load() {
		return s.name
	}
	return ""
}
