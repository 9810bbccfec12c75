package tape

import (
	"fmt"
	"slices"

	"github.com/playhead/playhead/internal/trace"
)

// A Tally is what a run's totals do not say about its calls.
type Tally struct {
	ModelCalls int
	LiveCalls  int      // of any kind
	Uneditable bool     // a fork was stopped by a request that it could not edit
	Failed     int      // model calls that were refused, or broke
	Unpriced   []string // models that reported their usage, and have no price

	uncounted string // why a budget cannot be kept
}

// add counts a call, and returns a warning if a budget must go without its cost.
func (t *Tally) add(call trace.Call) (warning string) {
	if call.Source == trace.Live {
		t.LiveCalls++
	}
	if call.Kind != trace.ModelCall {
		return ""
	}
	t.ModelCalls++
	if call.Ending != trace.Abandoned && (!call.Succeeded() || !call.Complete()) {
		t.Failed++
	}
	if call.Cost != nil || !call.Succeeded() {
		return ""
	}
	if !call.Complete() {
		return "the budget leaves out calls that were cut off before their usage arrived"
	}
	reason := fmt.Sprintf("%q did not report its usage (a chat stream needs stream_options.include_usage)", call.Model)
	if call.Usage.Input != nil && call.Usage.Output != nil {
		reason = fmt.Sprintf("the cost of %q is unknown (give its price under [[price]] in playhead.toml)", call.Model)
		if !slices.Contains(t.Unpriced, call.Model) {
			t.Unpriced = append(t.Unpriced, call.Model)
		}
	}
	if call.Role == trace.Side { // a title is not worth a run
		return "the budget leaves out a side call: " + reason
	}
	t.uncounted = reason
	return ""
}

// overBudget returns why a run must stop, if it must.
func (t *Tally) overBudget(budget, spent float64) string {
	switch {
	case budget == 0:
	case spent >= budget:
		return fmt.Sprintf("stopped the run at its budget: $%.4g spent of $%g", spent, budget)
	case t.uncounted != "":
		return "stopped the run, since its budget cannot be kept: " + t.uncounted
	}
	return ""
}
