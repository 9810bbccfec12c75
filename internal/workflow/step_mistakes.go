package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/termtext"
)

const mostRetries = 10

// A stepChecker goes through a workflow's steps in their order.
type stepChecker struct {
	catalog   Catalog
	lines     config.Lines
	variables []string         // those that are set by now
	checks    map[string]*step // those so far
}

func (c Catalog) checkSteps(w *Workflow) error {
	checker := stepChecker{catalog: c, lines: w.lines, variables: ownVariables(), checks: map[string]*step{}}
	for _, phase := range []struct {
		name  string
		steps []step
	}{{"before", w.Before}, {"after", w.After}} {
		for i := range phase.steps {
			at := fmt.Sprintf("%s.%d", phase.name, i)
			if w.lines[at] == 0 { // the decoder takes a single table for a list of one
				return w.mistake(phase.name, fmt.Errorf("steps are a list: write [[%s]]", phase.name))
			}
			if key, err := checker.check(&phase.steps[i], at); err != nil {
				return w.mistake(strings.TrimSuffix(at+"."+key, "."), err)
			}
		}
	}
	return nil
}

// check completes a step, or returns what is wrong with it and under which key.
func (c *stepChecker) check(s *step, at string) (key string, err error) {
	for _, part := range []func(*step, string) (string, error){c.checkKeys, c.checkTexts, c.checkFlow} {
		if key, err := part(s, at); err != nil {
			return key, err
		}
	}
	if s.Action == setEnv {
		c.variables = append(c.variables, s.Variable)
	}
	if s.Check != "" {
		c.checks[s.Name] = s
	}
	return "", nil
}

func (c *stepChecker) checkKeys(s *step, at string) (key string, err error) {
	f, key, err := s.form()
	if err != nil {
		return key, err
	}
	allowed := strings.Fields(f.needs + " " + f.takes + " " + commonKeys)
	for _, path := range slices.Sorted(maps.Keys(c.lines)) {
		if key, inStep := strings.CutPrefix(path, at+"."); inStep && !slices.Contains(allowed, key) {
			return key, fmt.Errorf("this step has no use for it: its keys are %s", strings.Join(allowed, ", "))
		}
	}
	for key := range strings.FieldsSeq(f.needs) {
		if c.lines[at+"."+key] == 0 {
			return "", fmt.Errorf("%s needs %s", cmp.Or(s.Action, "the check "+s.Check), key)
		}
	}
	what := cmp.Or(s.Path, s.To, s.Variable, s.Run, s.Approval)
	if s.Run == "" {
		what = cmp.Or(s.Action, s.Check) + " " + what
	}
	s.Name = termtext.Flatten(cmp.Or(s.Name, what), 80)
	return "", nil
}

func (c *stepChecker) checkTexts(s *step, at string) (key string, err error) {
	texts := [][2]string{{"path", s.Path}, {"from", s.From}, {"to", s.To}, {"content", s.Content}, {"value", s.Value}, {"approval", s.Approval}}
	for _, arg := range s.Args {
		texts = append(texts, [2]string{"args", arg})
	}
	for _, pair := range texts {
		key, text := pair[0], pair[1]
		err := checkReferences(text, c.variables)
		if isPath := key == "path" || key == "from" || key == "to"; err == nil && isPath && c.lines[at+"."+key] > 0 {
			err = checkStepPath(text)
		}
		if err != nil {
			return key, err
		}
	}
	if c.lines[at+".variable"] > 0 && !syntax.ValidName(s.Variable) {
		return "variable", fmt.Errorf("%q is no name of a variable", s.Variable)
	}
	if s.Action == setEnv && strings.HasPrefix(s.Variable, "PLAYHEAD_") {
		return "variable", errors.New("the names that start with PLAYHEAD_ are playhead's own")
	}
	if s.Check == "command" && strings.TrimSpace(s.Run) == "" {
		return "run", errors.New("it is empty, so the check could never fail")
	}
	if _, err := syntax.NewParser().Parse(strings.NewReader(s.Run), ""); err != nil {
		return "run", fmt.Errorf("the script cannot be read, at its own line and column %w", err)
	}
	s.timeout = stepTimeout
	return "timeout", config.SetDuration(&s.timeout, s.Timeout)
}

func (c *stepChecker) checkFlow(s *step, at string) (key string, err error) {
	switch {
	case !slices.Contains([]string{"", "fail", "warn"}, s.OnFailure):
		return "on_failure", fmt.Errorf(`it is "fail" or "warn", not %q`, s.OnFailure)
	case s.Check != "" && c.checks[s.Name] != nil:
		return "name", fmt.Errorf("another check is named %q", s.Name)
	case s.IfPassed != "" && s.IfFailed != "":
		return "if_failed", errors.New("a step has if_passed or if_failed, not both")
	case s.IfPassed != "" && c.checks[s.IfPassed] == nil:
		return "if_passed", fmt.Errorf("no earlier check is named %q", s.IfPassed)
	case s.IfFailed != "" && c.checks[s.IfFailed] == nil:
		return "if_failed", fmt.Errorf("no earlier check is named %q", s.IfFailed)
	case s.IfFailed != "" && c.checks[s.IfFailed].OnFailure != "warn":
		return "if_failed", fmt.Errorf(`the workflow ends when %q fails, so this step is never taken: give that check on_failure = "warn"`, s.IfFailed)
	case s.Retries < 0 || s.Retries > mostRetries:
		return "retries", fmt.Errorf("it is a number from 0 to %d", mostRetries)
	case s.Retries > 0 && strings.HasPrefix(at, "before"):
		return "retries", errors.New("the agent has not run yet, so nothing can go back to it: put the check under [[after]]")
	case s.Retries == 0 && s.Prompt != "":
		return "prompt", errors.New("it is sent on a retry, so the check needs retries")
	case s.Retries > 0:
		s.Prompt = cmp.Or(s.Prompt, "fix")
		return "prompt", c.catalog.checkPrompt(s.Prompt)
	}
	return "", nil
}
