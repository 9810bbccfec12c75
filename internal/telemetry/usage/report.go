package usage

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/playhead/playhead/internal/build"
	"github.com/playhead/playhead/internal/trace"
)

// A report is all that is told of one run: for each field, one of its values.
type report map[string]string

// fields is the whole of a report but its version. A field's last value stands
// for any other. docs/telemetry.md lists the same.
func fields() map[string][]string {
	return map[string][]string{
		"os":        {"linux", "darwin", "other"},
		"arch":      {"amd64", "arm64", "other"},
		"kind":      {"record", "replay", "fork", "rewind", "other"},
		"agent":     {"claude", "codex", "gemini", "opencode", "other"},
		"provider":  {"anthropic", "openai", "google", "azure", "vertex", "bedrock", "none"},
		"sandboxed": {"true", "false"},
		"outcome":   {"ok", "failed", "identical", "drifted", "diverged", "interrupted"},
		"calls":     {"0", "1-9", "10-99", "100-999", "1000+"},
		"duration":  {"0-10s", "10s-1m", "1m-10m", "10m-1h", "1h+"},
	}
}

func newReport(run trace.Run, calls []trace.Call) report {
	all := fields()
	facts := map[string]string{
		"os": runtime.GOOS, "arch": runtime.GOARCH, "kind": string(run.Kind), "agent": run.Agent.Name,
		"sandboxed": strconv.FormatBool(run.Sandboxed), "outcome": outcome(run),
		"calls":    all["calls"][bucket(len(calls), 1, 10, 100, 1000)],
		"duration": all["duration"][bucket(run.Ended.Sub(run.Started), 10*time.Second, time.Minute, 10*time.Minute, time.Hour)],
	}
	if i := slices.IndexFunc(calls, func(c trace.Call) bool { return c.Kind == trace.ModelCall }); i >= 0 {
		facts["provider"] = calls[i].Provider
	}
	r := report{"version": release(build.Version())}
	for name, values := range all {
		if r[name] = facts[name]; !slices.Contains(values, r[name]) {
			r[name] = values[len(values)-1]
		}
	}
	return r
}

// bucket counts the limits that a value has reached.
func bucket[T int | time.Duration](value T, limits ...T) int {
	reached, _ := slices.BinarySearch(limits, value+1)
	return reached
}

// release drops what would tell one person's build from another's.
func release(version string) string {
	if parts := regexp.MustCompile(`^v?(\d{1,2}\.\d{1,2})(\.\d+)?$`).FindStringSubmatch(version); parts != nil {
		return parts[1]
	}
	return "devel"
}

func outcome(run trace.Run) string {
	switch {
	case run.Status != trace.Finished || run.ExitCode == nil:
		return "interrupted"
	case run.Verdict != "":
		return string(run.Verdict)
	case *run.ExitCode != 0:
		return "failed"
	}
	return "ok"
}

// parse accepts only a report that this playhead could have made. Its errors
// quote nothing that was sent.
func parse(body []byte) (report, error) {
	var r report
	if err := json.Unmarshal(body, &r); err != nil {
		return nil, errors.New("a report is one JSON object whose values are strings")
	}
	if release(r["version"]) != r["version"] {
		return nil, errors.New("version must be MAJOR.MINOR or devel")
	}
	all := fields()
	for name, values := range all {
		if !slices.Contains(values, r[name]) {
			return nil, fmt.Errorf("%s must be one of %q", name, values)
		}
	}
	if len(r) != len(all)+1 {
		return nil, errors.New("the report has a field that is not on the list")
	}
	return r, nil
}
