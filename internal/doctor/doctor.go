// Package doctor finds out what playhead can do on this machine.
//
// [Examine] takes no guarantee on trust. It makes a project, a home and listeners
// that are all dummies, and records [Probe] there twice, as a person would: with
// the sandbox, and without it to show that each attempt could have succeeded.
// Nothing is sent anywhere but to those listeners.
package doctor

import (
	"context"
	"fmt"
	"slices"
)

// A Report is what was found. Its JSON is what `playhead doctor --json` prints.
type Report struct {
	Sandbox  Sandbox  `json:"sandbox"`
	Checks   []Check  `json:"checks"`
	Agents   []Agent  `json:"agents"`
	Keyring  *string  `json:"keyring"` // null if none was found
	Store    Store    `json:"store"`
	Settings Settings `json:"settings"`
}

// Sandbox says whether one can be had.
type Sandbox struct {
	Available bool   `json:"available"`
	Backend   string `json:"backend"`
	Problem   string `json:"problem"` // why not, with the cure
}

// A Check is one guarantee, and how it fared.
type Check struct {
	Name      string `json:"name"`
	Guarantee string `json:"guarantee"`
	Result    Result `json:"result"`
}

// A Result says how a guarantee fared.
type Result string

// The results.
const (
	Holds    Result = "holds"
	Fails    Result = "fails"
	Untested Result = "untested" // there is no sandbox, or the attempt fails without one too
)

// Healthy reports whether there is a sandbox, and nothing was found wrong.
func (r Report) Healthy() bool {
	return r.Sandbox.Available && r.Store.Problem == "" && r.Settings.Problem == "" &&
		!slices.ContainsFunc(r.Checks, func(c Check) bool { return c.Result == Fails })
}

// Examine tries the sandbox, and looks around from the project at dir.
func Examine(ctx context.Context, dir string) (Report, error) {
	report := Report{Agents: findAgents(ctx), Keyring: findKeyring(), Store: findStore(dir), Settings: checkSettings(dir)}
	lab, err := newLab()
	if err != nil {
		return report, fmt.Errorf("make the dummy project: %w", err)
	}
	defer lab.close()
	free, err := lab.probe(ctx)
	if err != nil {
		return report, fmt.Errorf("record without the sandbox: %w", err)
	}
	confined, err := lab.probe(ctx, "--sandbox")
	if report.Sandbox.Available, report.Sandbox.Backend = err == nil, confined.Backend; err != nil {
		report.Sandbox.Problem = err.Error()
	}
	for _, g := range guarantees() {
		result := Fails
		switch {
		case !report.Sandbox.Available, !free.Reached[g.name]:
			result = Untested
		case confined.Reached[g.name] == g.reaches:
			result = Holds
		}
		report.Checks = append(report.Checks, Check{g.name, g.promise, result})
	}
	return report, ctx.Err()
}
