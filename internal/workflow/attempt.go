package workflow

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/runner"
	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
)

const longestAnswer = 100 << 10 // that fits a variable

// startAgent records one attempt. Its error is a [failure] if the agent has not ended well.
func (x *execution) startAgent(ctx context.Context, attempt int, job runner.Job) error {
	if len(x.set) > 0 { // in the command, so that a replay has them
		job.Agent = slices.Concat([]string{"env"}, x.set.Pairs(), job.Agent)
	}
	spec, _, err := runner.ForJob(x.Spec, job)
	if err != nil {
		return err
	}
	if spec.Title = x.shownTitle(attempt); spec.MaxCost > 0 {
		if spec.MaxCost -= x.spent; spec.MaxCost <= 0 {
			return failf("the budget of %s is spent", view.Cost(&x.Spec.MaxCost))
		}
	}
	limited, cancel := context.WithTimeout(ctx, x.workflow.timeout)
	defer cancel()
	result, output, err := x.record(limited, spec)
	if result.ID == "" {
		return err
	}
	x.spent += result.Totals.KnownCost
	if err = errors.Join(err, x.keepAnswer(result.Run, output), x.memory.setLastRun(result.ID), context.Cause(ctx)); err != nil {
		return err
	}
	switch {
	case limited.Err() != nil:
		return failf("%s was stopped after %s", x.Agent, x.workflow.timeout)
	case result.Problem != "":
		return failf("%s", result.Problem)
	case *result.ExitCode != 0:
		return x.agentFailure(result, output)
	case result.Totals.Calls == 0:
		x.sayf("%s has finished, without a call", x.Agent)
	default:
		x.sayf("%s has finished: %s, cost %s", x.Agent, view.Count(result.Totals.Calls, "call"), view.TotalCost(result.Totals))
	}
	for _, file := range x.followUps {
		err = errors.Join(err, x.memory.setAnswered(file, result.ID))
	}
	return err
}

// agentFailure has the end of the agent's output. If it has reached no model, what the sandbox kept from it may be why.
func (x *execution) agentFailure(result runner.Result, output string) error {
	if known, _ := agent.ByCommand(x.command); known.Name != "" && result.ModelCalls == 0 {
		for _, withheld := range result.Withheld {
			x.warn(withheld)
		}
	}
	return failf("%s", strings.TrimSuffix(fmt.Sprintf("%s ended with exit %d:\n%s", x.Agent, *result.ExitCode, ending(output, 1000)), ":\n"))
}

// record runs the agent, and returns the end of its output. A watcher sees a known
// agent's calls, since those print little, or all of their prompt.
func (x *execution) record(ctx context.Context, spec runner.Spec) (result runner.Result, output string, err error) {
	live, stopTail := x.watcher.Output, func() {}
	known, _ := agent.ByCommand(x.command)
	if known.Name != "" {
		live = nil
	}
	var unkept error
	spec.Began = func(run string) {
		if unkept = x.began(run); spec.Resumes() {
			x.sayf("%s goes on with its conversation, in run %s", x.Agent, run)
		} else {
			x.sayf("%s is at work, in run %s", x.Agent, run)
		}
		if x.watcher.Output != nil {
			stopTail = x.tail(ctx, run)
		}
	}
	output, err = x.capture(live, func(output *os.File) (err error) {
		spec.Output, spec.Warn = output, x.warn
		result, err = runner.Run(ctx, spec)
		return err
	})
	stopTail()
	return result, output, errors.Join(err, unkept)
}

// keepAnswer takes the model's last words. Of any other program than a known agent, it takes the output.
func (x *execution) keepAnswer(run trace.Run, output string) error {
	answer := output
	if known, _ := agent.ByCommand(x.command); known.Name != "" {
		calls, err := x.Spec.Store.Calls(run.ID)
		if err != nil {
			return err
		}
		calls = slices.DeleteFunc(calls, func(c trace.Call) bool { return c.Kind != trace.ModelCall || c.Role != trace.Main })
		last, err := view.Answers(x.Spec.Store, run, calls[max(0, len(calls)-1):])
		if answer = ""; err != nil {
			return err
		} else if len(last) > 0 {
			answer = x.mask(last[0].Answer.Text())
		}
	}
	x.result.Answer = strings.TrimSpace(answer)
	x.own[answerVariable] = ending(x.result.Answer, longestAnswer)
	return nil
}

func (x *execution) shownTitle(attempt int) string {
	title := termtext.Flatten(x.mask(x.title()), 100)
	if attempt > 1 {
		title += fmt.Sprintf(" (retry %d)", attempt-1) // a task has attempts of its own
	}
	return title
}
