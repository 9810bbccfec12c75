package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/approval"
	"github.com/playhead/playhead/internal/runner"
)

// perform does what a step or a check says. An error is no fault of the step's.
func (x *execution) perform(ctx context.Context, s *step) (passed bool, detail string, err error) {
	switch {
	case s.Action == setEnv:
		x.set[s.Variable] = x.expand(s.Value)
		return true, "", nil
	case s.Check == envExists:
		if value, isOurs := x.variable(s.Variable); value != "" || !isOurs && os.Getenv(s.Variable) != "" {
			return true, "", nil
		}
		return false, s.Variable + " is not set", nil
	case s.Run != "":
		args := []string{x.own[inputVariable]}
		if s.Args != nil {
			args = slices.Clone(s.Args)
			for i, arg := range args {
				args[i] = x.expand(arg)
			}
		}
		return x.errand(ctx, s, slices.Concat([]string{"/bin/sh", "-ec", s.Run, "sh"}, args))
	}
	return x.act(ctx, s)
}

// act checks the paths again, now that they have the variables' values.
func (x *execution) act(ctx context.Context, s *step) (passed bool, detail string, err error) {
	path, operand := x.expand(cmp.Or(s.Path, s.To)), x.expand(cmp.Or(s.From, s.Content))
	refusal := checkStepPath(path)
	if s.Action == copyFile {
		if refusal = cmp.Or(refusal, checkStepPath(operand)); refusal == nil && looksSecret(operand) {
			refusal = fmt.Errorf("%q looks like a secret, so it is not copied", operand)
		}
	}
	if refusal != nil {
		return false, refusal.Error(), nil //nolint:nilerr // the step has failed, and not playhead
	}
	self, err := os.Executable()
	if err != nil {
		return false, "", err
	}
	passed, detail, err = x.errand(ctx, s, []string{self, ActionCommand, cmp.Or(s.Action, s.Check), path, operand})
	return passed, strings.TrimPrefix(strings.TrimSuffix(detail, "\nexit 2"), "playhead: "), err
}

// errand runs a step's command in the sandbox.
func (x *execution) errand(ctx context.Context, s *step, command []string) (passed bool, detail string, err error) {
	limited, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	variables := maps.Clone(x.own)
	maps.Copy(variables, x.set)
	var exitCode int
	detail, err = x.capture(x.watcher.Output, func(output *os.File) (err error) {
		exitCode, err = runner.RunErrand(limited, runner.Spec{Config: x.Spec.Config, Dir: x.Spec.Dir, Command: command, Output: output, Warn: x.warn}, variables)
		return err
	})
	detail = ending(detail, shownOutput)
	switch {
	case ctx.Err() != nil:
		return false, detail, context.Cause(ctx)
	case limited.Err() != nil:
		return false, strings.TrimPrefix(fmt.Sprintf("%s\nstopped after %s", detail, s.timeout), "\n"), nil
	case err != nil:
		return false, err.Error(), err
	case exitCode != 0:
		return false, strings.TrimPrefix(fmt.Sprintf("%s\nexit %d", detail, exitCode), "\n"), nil
	}
	return true, detail, nil
}

func (x *execution) approve(ctx context.Context, s *step) error {
	decision, err := approval.Ask(ctx, x.Spec.Store, approval.Question{
		Run: x.run, Kind: "step", Text: x.mask(x.expand(s.Approval)), Detail: sections(x.shownTitle(1), x.mask(s.Hint), x.result.Answer),
		Wait: s.timeout, Asked: x.watcher.Asked,
	})
	if err != nil {
		return err
	}
	if x.tell(decision.Event()); x.run == "" { // else Ask has put it on the timeline
		x.waiting = append(x.waiting, decision.Event())
	}
	switch {
	case decision.Approved():
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case decision.By == "":
		return failure{errors.New("nobody gave the approval in time")}
	}
	return failf("%s denied the approval", decision.By)
}

func (x *execution) variable(name string) (value string, isOurs bool) {
	if value, isOurs = x.set[name]; !isOurs {
		value, isOurs = x.own[name]
	}
	return value, isOurs
}

func (x *execution) expand(text string) string {
	return expand(text, func(name string) string {
		value, _ := x.variable(name)
		return value
	})
}

// showScript tells the agent how to make a check again. It has none of playhead's variables.
func (x *execution) showScript(s *step) string {
	script := "$ " + strings.TrimSpace(s.Run)
	if strings.Contains(s.Run, testVariable) {
		script += "\n(" + testVariable + " is: " + x.own[testVariable] + ")"
	}
	return x.mask(script)
}
