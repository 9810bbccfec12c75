package workflow

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The variables by which steps get the input, and what the agent has done.
const (
	workflowVariable = "PLAYHEAD_WORKFLOW"
	inputVariable    = "PLAYHEAD_INPUT"
	issueVariable    = "PLAYHEAD_ISSUE"
	titleVariable    = "PLAYHEAD_ISSUE_TITLE"
	bodyVariable     = "PLAYHEAD_ISSUE_BODY"
	testVariable     = "PLAYHEAD_TEST"
	runVariable      = "PLAYHEAD_RUN"
	attemptVariable  = "PLAYHEAD_ATTEMPT"
	answerVariable   = "PLAYHEAD_ANSWER"
)

func ownVariables() []string {
	return []string{
		workflowVariable, inputVariable, issueVariable, titleVariable, bodyVariable, testVariable, runVariable, attemptVariable, answerVariable,
	}
}

// expand replaces each ${NAME}, and looks into no value for more. $${ stands for ${.
func expand(text string, value func(name string) string) string {
	var expanded strings.Builder
	for {
		before, rest, opens := strings.Cut(text, "${")
		name, after, closes := strings.Cut(rest, "}")
		switch {
		case opens && strings.HasSuffix(before, "$"):
			expanded.WriteString(before + "{")
			text = rest
		case closes:
			expanded.WriteString(before + value(name))
			text = after
		default:
			return expanded.String() + text
		}
	}
}

func checkReferences(text string, known []string) (err error) {
	if strings.ContainsRune(text, 0) {
		return errors.New("it cannot hold a NUL character")
	}
	expand(text, func(name string) string {
		if err == nil && !slices.Contains(known, name) {
			err = fmt.Errorf("${%s} is neither playhead's nor set by an earlier step: %s lists the variables, and $${ stands for ${", name, manual)
		}
		return ""
	})
	return err
}
