package view

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/playhead/playhead/internal/trace"
)

// Cost returns dollars with enough digits to tell a small sum from none.
func Cost(dollars *float64) string {
	switch {
	case dollars == nil:
		return "unknown"
	case *dollars == 0:
		return "$0"
	case *dollars < 0.0001:
		return "<$0.0001"
	case *dollars < 0.1:
		return fmt.Sprintf("$%.4f", *dollars)
	}
	return fmt.Sprintf("$%.2f", *dollars)
}

// TotalCost returns a run's cost, or as much of it as is known.
func TotalCost(t trace.Totals) string {
	if t.Cost() == nil && t.KnownCost > 0 {
		return "over " + Cost(&t.KnownCost)
	}
	return Cost(t.Cost())
}

// ListedCost is [TotalCost] for a column, where a run with no calls has a dash.
func ListedCost(t trace.Totals) string {
	if t.Calls == 0 {
		return "-"
	}
	return TotalCost(t)
}

// TotalTokens returns a run's count of tokens, which is 0 only if none were reported.
func TotalTokens(n int64) string {
	if n == 0 {
		return "-"
	}
	return Tokens(n)
}

// Tokens returns a count such as 950, 12.3k or 1.2M.
func Tokens(n int64) string { return scaled(n, "", "k", "M", "G") }

// Size returns a count of bytes such as 950 B or 12.3 MB.
func Size(n int64) string { return scaled(n, " B", " kB", " MB", " GB") }

func scaled(n int64, units ...string) string {
	if n < 1000 {
		return strconv.FormatInt(n, 10) + units[0]
	}
	value, unit := float64(n), 0
	for ; value >= 999.95 && unit < len(units)-1; unit++ {
		value /= 1000
	}
	return fmt.Sprintf("%.1f%s", value, units[unit])
}

// Count returns a number with its noun, such as "1 call" or "3 calls".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Duration returns a length of time such as 450ms, 2.3s or 6m40s.
func Duration(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%dms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// Command returns a command line as a shell would take it.
func Command(args []string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./=:@%+,"
	words := make([]string, len(args))
	for i, arg := range args {
		if words[i] = arg; arg == "" || strings.Trim(arg, plain) != "" {
			words[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// Descent returns the words that lead from a run to its parent.
func Descent(run trace.Run) string {
	if run.Kind == trace.Record {
		return "resumed from"
	}
	return string(run.Kind) + " of"
}

// Outcome is [trace.Run.Outcome], with a failure's exit code.
func Outcome(run trace.Run) string {
	if run.Outcome() == trace.RunFailed {
		return fmt.Sprintf("exit %d", *run.ExitCode)
	}
	return run.Outcome()
}

// Subject says what a run was about: its first prompt, else its command.
func Subject(run trace.Run) string { return cmp.Or(run.Title, Command(run.Command)) }

// Moment returns a time for a narrow column: to the minute, or in another year to the day.
func Moment(t time.Time) string {
	if t = t.Local(); t.Year() != time.Now().Year() {
		return t.Format("2 Jan 2006")
	}
	return t.Format("2 Jan 15:04")
}
