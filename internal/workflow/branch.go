package workflow

import (
	"cmp"
	"fmt"
	"time"

	"github.com/playhead/playhead/internal/trace"
)

// branch reports whether a step is to be taken. A check that was itself left out has neither passed nor failed.
func (x *execution) branch(s *step) (taken bool, err error) {
	check := cmp.Or(s.IfPassed, s.IfFailed)
	if check == "" {
		return true, nil
	}
	passed, made := x.passed[check]
	how := "was left out"
	if passed {
		how = "passed"
	} else if made {
		how = "failed"
	}
	if made && passed == (s.IfPassed != "") {
		return true, x.noteBranch(true, "on to %q, as %q %s", s.Name, check, how)
	}
	return false, x.noteBranch(false, "not on to %q, as %q %s", s.Name, check, how)
}

// goBack returns what the agent is asked after a check has failed.
func (x *execution) goBack(s *step, detail string) (*turn, error) {
	x.retried[s.Name]++
	if err := x.noteBranch(true, "back to the agent, as %q failed (retry %d of %d)", s.Name, x.retried[s.Name], s.Retries); err != nil {
		return nil, err
	}
	if s.Run != "" {
		detail = sections(x.showScript(s), detail)
	}
	return &turn{[]string{s.Prompt}, []Input{{fmt.Sprintf("the check %q", s.Name), detail}}}, nil
}

func (x *execution) noteBranch(taken bool, format string, args ...any) error {
	event := trace.Event{Kind: trace.BranchEvent, Time: time.Now(), Name: fmt.Sprintf(format, args...), Outcome: trace.Skipped}
	if taken {
		event.Outcome = trace.Taken
	}
	return x.note(event)
}
