package vet

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/audit"
	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/trust"
)

// ForProject returns the rules of the project at root, for a caller that cannot ask
// for consent. An agent could have changed the project's, so they must be as trusted.
func ForProject(root string) (*Rules, error) {
	recipes, err := config.ReadRecipes(root)
	if err != nil {
		return nil, err
	}
	comparison, err := trust.Compare(root, root, config.Part{Recipes: recipes}, trust.Concern{})
	if err != nil {
		return nil, err
	}
	if !comparison.TrustsRecipe(config.SafetyFile) {
		return nil, fmt.Errorf("%s differs from what was trusted, so no text can be checked: a person must run `playhead trust`", config.SafetyFile)
	}
	return New(recipes[config.SafetyFile])
}

// A BlockedError lists the findings that stopped a text.
type BlockedError struct{ Findings []Finding }

func (e *BlockedError) Error() string {
	var text strings.Builder
	text.WriteString("blocked by the input checks:")
	for _, finding := range e.Findings {
		text.WriteString("\n  " + finding.String())
	}
	return text.String()
}

// Admit checks the inputs for the project at root. If a finding blocks, the error
// is a [BlockedError], unless a person has asked to bypass; the audit log gets it
// either way. Without an error, the findings are those that were let through.
func (r *Rules) Admit(root string, bypass bool, inputs ...Input) ([]Finding, error) {
	found := r.Check(inputs...)
	blocking := slices.DeleteFunc(slices.Clone(found), func(f Finding) bool { return f.Severity != Block })
	if len(blocking) == 0 {
		return found, nil
	}
	if !bypass {
		return nil, errors.Join(&BlockedError{blocking}, record(root, "blocked", blocking))
	}
	if err := record(root, "bypassed", blocking); err != nil {
		return nil, err
	}
	return found, nil
}

// record leaves out the text that was found, which could hold a secret.
func record(root, event string, findings []Finding) error {
	const most = 20 // so that one text cannot push all else out of the log
	log := audit.In(config.UserDir())
	for _, f := range findings[:min(len(findings), most)] {
		entry := audit.Entry{Source: "safety", Event: event, Name: f.Rule, Project: root, Detail: fmt.Sprintf("%s, line %d", f.Source, f.Line)}
		if err := log.Add(entry); err != nil {
			return fmt.Errorf("write to the audit log: %w", err)
		}
	}
	return nil
}
