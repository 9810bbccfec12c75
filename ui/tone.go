package ui

import "github.com/playhead/playhead/internal/trace"

// A tone is the CSS class that colours a state. A word always says the same.
type tone = string

const (
	quiet tone = "quiet"
	live  tone = "live"
	good  tone = "good"
	warn  tone = "warn"
	bad   tone = "bad"
)

func runTone(run trace.Run) tone {
	switch {
	case run.Status == trace.Running:
		return live
	case run.Status == trace.Interrupted, run.Verdict == trace.Drifted:
		return warn
	case run.Verdict == trace.Identical:
		return good
	case run.Verdict == trace.Diverged, run.ExitCode != nil && *run.ExitCode != 0:
		return bad
	default:
		return quiet
	}
}

func matchTone(match trace.Match) tone {
	switch match {
	case trace.Exact:
		return good
	case trace.Drift:
		return warn
	default:
		return bad
	}
}

func outcomeTone(outcome trace.Outcome) tone {
	switch outcome {
	case trace.Passed, trace.Approved:
		return good
	case trace.Warned, trace.Lapsed:
		return warn
	case trace.Failed, trace.Denied:
		return bad
	default:
		return quiet
	}
}
