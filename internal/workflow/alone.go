package workflow

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/playhead/playhead/internal/runner"
)

// An Alone is a job with no workflow around it. It is watched, limited and judged as a workflow's agent is.
type Alone struct {
	Spec    runner.Spec // as a [Request]'s
	Job     runner.Job  // without a command, it gets that of Agent
	Agent   string      // empty for the settings'
	Timeout time.Duration
}

// Run is like [Plan.Run].
func (a Alone) Run(ctx context.Context, watcher Watcher) (Result, error) {
	p := &Plan{Request: Request{Spec: a.Spec, Agent: a.Agent}, workflow: &Workflow{timeout: a.Timeout}}
	if p.command = a.Job.Agent; len(p.command) > 0 {
		p.Agent = p.command[0]
	} else if err := p.chooseAgent(); err != nil {
		return Result{}, err
	}
	a.Job.Agent = p.command
	return p.execute(ctx, watcher, func(x *execution, ctx context.Context) error { return x.startAgent(ctx, 1, a.Job) })
}

// Script runs a shell command as a step would be, and fails with the end of its output.
func Script(ctx context.Context, spec runner.Spec, script string, watcher Watcher) error {
	m, err := newMasker(spec.Config)
	if err != nil {
		return err
	}
	code := 0
	output, err := m.capture(watcher.Output, func(output *os.File) (err error) {
		spec.Command, spec.Output = []string{"sh", "-ec", script}, output
		code, err = runner.RunErrand(ctx, spec, nil)
		return err
	})
	if err = cmp.Or(context.Cause(ctx), err); err != nil || code == 0 {
		return err
	}
	return fmt.Errorf("exit %d%s", code, strings.TrimSuffix(":\n"+ending(output, 1000), ":\n"))
}
