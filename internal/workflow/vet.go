package workflow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/vet"
)

// vet puts every text that can reach the agent, and is not playhead's own, through the input checks.
func (p *Plan) vet() error {
	rules, err := vet.New(p.catalog.own[config.SafetyFile])
	if err != nil {
		return err
	}
	inputs := []vet.Input{
		{Source: "the argument", Text: p.Text},
		{Source: "the list of context paths", Text: strings.Join(p.context, "\n")},
		{Source: fmt.Sprintf("the title of issue #%d", p.Issue), Text: p.issue.Title},
		{Source: fmt.Sprintf("issue #%d", p.Issue), Text: p.issue.Body},
		{Source: "the project's description", Text: p.Spec.Config.Workflow().Description},
		{Source: "the description in " + p.workflow.file, Path: p.workflow.file, Text: p.workflow.Description},
	}
	for _, s := range p.workflow.After {
		if s.Retries > 0 { // the agent gets it with the check's output
			inputs = append(inputs, vet.Input{Source: fmt.Sprintf("the hint of %q", s.Name), Path: p.workflow.file, Text: s.Hint})
		}
	}
	for _, input := range p.Inputs {
		inputs = append(inputs, vet.Input{Source: input.Source, Text: input.Text})
	}
	for _, file := range p.followUps {
		inputs = append(inputs, vet.Input{Path: file.Source, Text: file.Text})
	}
	for _, name := range p.promptsInUse() {
		if text, own := p.catalog.own[promptFile(name)]; own {
			inputs = append(inputs, vet.Input{Path: promptFile(name), Text: text})
		}
	}
	letThrough, err := rules.Admit(project.Root(p.Spec.Dir), p.Bypass, inputs...)
	for _, finding := range letThrough {
		if finding.Severity == vet.Block {
			p.notef("bypassed: %s", finding)
		} else {
			p.notef("warning: %s", finding)
		}
	}
	return err
}

func (p *Plan) promptsInUse() []string {
	names := slices.Concat([]string{p.workflow.Role}, p.whole.tasks, p.latest.tasks)
	for _, s := range p.workflow.After {
		names = append(names, s.Prompt)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
