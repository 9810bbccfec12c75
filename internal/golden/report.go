package golden

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/typist"
	"github.com/playhead/playhead/internal/view"
)

// A Report gathers results, and words them.
type Report struct {
	Results []Result
	shownIn map[string]string // the pack that each difference was first shown for
}

// Add takes in a result, and returns it as lines that are safe to print. A change
// to a prompt shows in every pack, so what an earlier one had is only pointed to.
func (r *Report) Add(result Result) string {
	r.Results = append(r.Results, result)
	label := map[Outcome]string{Passed: "ok", Failed: "FAIL", Broken: "ERROR", Accepted: "accepted", Updated: "updated"}[result.Outcome]
	text := fmt.Sprintf("%-8s  %s", label, termtext.Line(result.Pack, 400))
	if result.Verdict != "" {
		text += fmt.Sprintf("  (%s, %s, %.1fs)", result.Verdict, view.Count(result.Calls, "call"), result.seconds())
	}
	var details []string
	if result.Verdict != trace.Identical {
		for _, finding := range result.Findings {
			details = append(details, r.withoutRepeats(finding, result.Pack))
		}
	}
	if first, repeated := r.show(result.Error, result.Pack); result.Error != "" && repeated {
		result.Error = "the same error as for " + first
	}
	lines := slices.Concat([]string{text}, details, result.remarks())
	return strings.ReplaceAll(termtext.Escape(strings.Join(lines, "\n")), "\n", "\n    ")
}

// remarks returns what there is to say besides the findings.
func (r Result) remarks() []string {
	remarks := slices.Clone(r.Notes)
	if r.Error != "" {
		remarks = append(remarks, r.Error)
	}
	if r.Output != "" {
		remarks = append(remarks, "the agent's last output:\n  | "+strings.ReplaceAll(r.Output, "\n", "\n  | "))
	}
	return remarks
}

// withoutRepeats goes by what differs, since its place in a request may not be the same twice.
func (r *Report) withoutRepeats(finding, pack string) string {
	const separator = "\n  in "
	parts := strings.Split(finding, separator)
	for i := 1; i < len(parts); i++ {
		place, difference, _ := strings.Cut(parts[i], "\n")
		if first, repeated := r.show(difference, pack); repeated {
			parts[i] = place + ": the same difference as in " + first
		}
	}
	return strings.Join(parts, separator)
}

func (r *Report) show(text, pack string) (first string, repeated bool) {
	if first, repeated = r.shownIn[text]; !repeated {
		if r.shownIn == nil {
			r.shownIn = map[string]string{}
		}
		r.shownIn[text] = pack
	}
	return first, repeated
}

// Count returns how many packs had an outcome.
func (r *Report) Count(outcome Outcome) (count int) {
	for _, result := range r.Results {
		if result.Outcome == outcome {
			count++
		}
	}
	return count
}

// Summary counts the outcomes.
func (r *Report) Summary() string {
	counts := []string{fmt.Sprintf("%d passed", r.Count(Passed))}
	for _, outcome := range []Outcome{Accepted, Updated, Failed} {
		if count := r.Count(outcome); count > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", count, outcome))
		}
	}
	if count := r.Count(Broken); count > 0 {
		counts = append(counts, fmt.Sprintf("%d could not be replayed", count))
	}
	return view.Count(len(r.Results), "pack") + ": " + strings.Join(counts, ", ")
}

func listFiles(paths []string) string {
	const shown = 5
	var quoted []string
	for _, path := range paths[:min(len(paths), shown)] {
		quoted = append(quoted, strconv.Quote(path))
	}
	if len(paths) > shown {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(paths)-shown))
	}
	return strings.Join(quoted, ", ")
}

// missed reports whether a replay refused a call, which is reason enough for its agent to fail.
func (s *suite) missed(replay trace.Run) bool {
	calls, _ := s.store.Calls(replay.ID)
	return slices.ContainsFunc(calls, func(c trace.Call) bool { return c.Match == trace.Miss && c.Role != trace.Side })
}

// lastOutput reads from the store, where credentials are masked.
func (s *suite) lastOutput(run trace.Run) string {
	const mostBytes, mostLines = 4000, 30 // a stack trace, and the message above it
	reader, err := s.store.Read(run.ID)
	if err != nil {
		return ""
	}
	defer reader.Close()
	var text []byte
	_ = reader.Output(func(event trace.Output) error { // what could be read is better than nothing
		if slices.Contains([]trace.Stream{trace.Terminal, trace.Stdout, trace.Stderr}, event.Stream) {
			text = append(text, event.Data...)
			text = text[max(0, len(text)-mostBytes):]
		}
		return nil
	})
	if screen, _ := typist.LastScreen(reader.Output); screen != "" { // an agent draws its spaces by moving the cursor
		text = []byte(screen)
	}
	lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(ansi.Strip(string(text)), "\r", "")), "\n")
	return strings.Join(lines[max(0, len(lines)-mostLines):], "\n")
}
