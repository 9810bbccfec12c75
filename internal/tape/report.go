package tape

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/playhead/playhead/internal/match"
	"github.com/playhead/playhead/internal/toolcall"
	"github.com/playhead/playhead/internal/trace"
)

// maxFindings bounds the report on a replay that goes wrong call after call.
const maxFindings = 20

// A report gathers how a replay differs from its recording.
type report struct {
	causes []string // what has changed since the recording, and may explain the rest
	// sideDecides is set for a recording with nothing but side calls, which any
	// replay would otherwise pass.
	sideDecides bool

	verdict          trace.Verdict
	grave, remaining []string // misses and whatever makes the replay diverge, and the others
}

func newReport(recording trace.Run, calls []trace.Call, replay trace.Run) report {
	r := report{verdict: trace.Identical}
	r.sideDecides = !slices.ContainsFunc(calls, func(c trace.Call) bool { return c.Role != trace.Side })
	if was, now := recording.Agent, replay.Agent; was.Version != "" && now.Version != "" && was.Version != now.Version {
		r.causes = append(r.causes, fmt.Sprintf("the agent's version has changed: the recording is of %s %s, and this is %s %s",
			was.Name, was.Version, now.Name, now.Version))
	}
	if was, now := recording.StartCommit, replay.StartCommit; was != "" && now != "" && was != now {
		r.causes = append(r.causes, fmt.Sprintf("the recording started at commit %.12s, and this replay at %.12s", was, now))
	}
	if recording.Status == trace.Interrupted || recording.Problem != "" {
		r.causes = append(r.causes, "the recording ends early: "+cmp.Or(recording.Problem, "playhead was killed"))
	}
	return r
}

func (r *report) decides(call trace.Call) bool { return call.Role != trace.Side || r.sideDecides }

// note takes in one match, and returns what to tell the agent of a miss.
func (r *report) note(call trace.Call, result match.Result) string {
	var finding string
	switch result.Match {
	case trace.Exact:
		return ""
	case trace.Drift:
		if r.decides(call) && r.verdict == trace.Identical {
			r.verdict = trace.Drifted
		}
		if len(result.Differences) == 0 {
			return "" // it only repeats what an earlier call was reported for
		}
		finding = fmt.Sprintf("%s drifted from recorded call %d", label(call), result.Call.N)
	case trace.Miss:
		finding = missing(call, result)
	}
	finding += contrasts(result)
	if result.Match == trace.Miss && !r.decides(call) {
		r.grave = append(r.grave, finding) // no verdict follows, but a miss that does may
	} else {
		r.add(finding, result.Match == trace.Miss)
	}
	return strings.Join(append(slices.Clone(r.causes), finding), "\n")
}

// noteTool takes in a tool call that has no recording, and what became of it. A
// fork goes on, since only a model's call that misses can lead it astray.
func (r *report) noteTool(call trace.Call, result match.Result, fate string, forks bool) {
	finding := label(call) + " is not in the recording"
	if toolcall.Label(result.Call) == toolcall.Label(call) { // another tool's call would explain nothing
		finding = missing(call, result) + contrasts(result)
	}
	finding += "\n  it " + fate
	switch {
	case !r.decides(call):
		r.add(finding, false)
	case forks:
		r.drift(finding)
	default:
		r.add(finding, true)
	}
}

func missing(call trace.Call, result match.Result) string {
	if result.Call.N == 0 {
		return label(call) + " is not in the recording, which has no calls"
	}
	return fmt.Sprintf("%s is not in the recording; the nearest is recorded call %d", label(call), result.Call.N)
}

func contrasts(result match.Result) (text string) {
	for _, d := range result.Differences {
		text += fmt.Sprintf("\n  in %s\n    recorded: %s\n    now:      %s", d.Place, d.Recorded, d.Now)
	}
	return text
}

func (r *report) unreadable(call trace.Call, err error) string {
	finding := fmt.Sprintf("%s could not be answered: %v", label(call), err)
	r.add(finding, true)
	return finding
}

// drift takes in a difference that was overcome.
func (r *report) drift(finding string) {
	if r.add(finding, false); r.verdict == trace.Identical {
		r.verdict = trace.Drifted
	}
}

func (r *report) add(finding string, grave bool) {
	if grave {
		r.verdict, r.grave = trace.Diverged, append(r.grave, finding)
	} else {
		r.remaining = append(r.remaining, finding)
	}
}

// numberOf returns a call's number, and for a tool's call the tool.
func numberOf(call trace.Call) string {
	if toolcall.IsRow(call) || call.Kind == trace.ToolCall {
		return fmt.Sprintf("%d (%s)", call.N, toolcall.Label(call))
	}
	return strconv.Itoa(call.N)
}

func label(call trace.Call) string {
	name := "call " + numberOf(call)
	if call.Role == trace.Side {
		return "side " + name + ", which decides nothing,"
	}
	return name
}

// conclude returns the verdict with its reasons, the gravest first.
func (r *report) conclude(unused []trace.Call, recordedExit *int, exit int) (trace.Verdict, []string) {
	numbers := map[bool][]string{}
	for _, call := range unused {
		numbers[r.decides(call)] = append(numbers[r.decides(call)], numberOf(call))
	}
	if list := numbers[true]; len(list) > 0 {
		r.add("the agent never made recorded "+enumerate("call", list), true)
	}
	if list := numbers[false]; len(list) > 0 {
		r.add("the agent never made recorded "+enumerate("side call", list), false)
	}
	if recordedExit != nil && *recordedExit != exit {
		r.add(fmt.Sprintf("the agent exited with %d, and in the recording with %d", exit, *recordedExit), true)
	}
	findings := slices.Concat(r.grave, r.remaining)
	if extra := len(findings) - maxFindings; extra > 0 {
		findings = append(findings[:maxFindings], fmt.Sprintf("and %d more", extra))
	}
	if len(findings) > 0 {
		findings = slices.Concat(r.causes, findings)
	}
	return r.verdict, findings
}

func enumerate(noun string, numbers []string) string {
	const shown = 10
	if len(numbers) == 1 {
		return noun + " " + numbers[0]
	}
	if len(numbers) > shown {
		return fmt.Sprintf("%ss %s and %d more", noun, strings.Join(numbers[:shown], ", "), len(numbers)-shown)
	}
	return noun + "s " + strings.Join(numbers, ", ")
}
