package usage

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/playhead/playhead/internal/trace"
)

func TestTheDocsListEveryFieldAndValue(t *testing.T) {
	page, err := os.ReadFile("../../../docs/telemetry.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "## Every field")
	section, _, _ = strings.Cut(section, "\n## ")
	listed := map[string][]string{}
	for line := range strings.Lines(section) {
		if cells := strings.Split(strings.ReplaceAll(line, "`", ""), "|"); strings.HasPrefix(line, "| `") {
			listed[strings.TrimSpace(cells[1])] = strings.Fields(cells[3])
		}
	}
	for name := range newReport(trace.Run{}, nil) {
		if listed[name] == nil {
			t.Errorf("the docs lack %s", name)
		}
	}
	if delete(listed, "version"); !reflect.DeepEqual(listed, fields()) {
		t.Errorf("the docs have\n%v\nand the code\n%v", listed, fields())
	}
}

func TestAReportHoldsNothingOfTheRunsOwn(t *testing.T) {
	const own = "private"
	run := trace.Run{ID: own, Name: own, Kind: own, Agent: trace.Agent{Name: own}, Verdict: own, Status: trace.Finished, ExitCode: new(0)}
	run.Ended = run.Started.Add(time.Minute)
	calls := make([]trace.Call, 10)
	calls[0] = trace.Call{Kind: trace.ModelCall, Provider: own, Model: own}
	body, _ := json.Marshal(newReport(run, calls))
	if r, err := parse(body); err != nil || strings.Contains(string(body), own) || r["calls"] != "10-99" || r["duration"] != "1m-10m" {
		t.Errorf("the report is %s: %v", body, err)
	}
	for version, want := range map[string]string{"v1.12.3": "1.12", "v0.0.0-20260101120000-0123456789ab": "devel", "v1.2.3+dirty": "devel"} {
		if got := release(version); got != want {
			t.Errorf("the release of %s is %s", version, got)
		}
	}
}

func TestTheCollectorKeepsOnlyWhatIsOnTheList(t *testing.T) {
	good := newReport(trace.Run{}, nil)
	with := func(name, value string) string {
		r := maps.Clone(good)
		if r[name] = value; value == "" {
			delete(r, name)
		}
		body, _ := json.Marshal(r)
		return string(body)
	}
	valid := with("agent", "claude")
	for name, c := range map[string]struct {
		body, kind string
		status     int
	}{
		"a report":               {valid, "application/json; charset=utf-8", 204},
		"a field said twice":     {`{"agent":"private",` + valid[1:], "application/json", 204},
		"another field":          {with("private", "1"), "application/json", 400},
		"a day of its own":       {with("day", "private"), "application/json", 400},
		"another value":          {with("agent", "private"), "application/json", 400},
		"a version with a story": {with("version", "1.2-private"), "application/json", 400},
		"a missing field":        {with("os", ""), "application/json", 400},
		"a missing version":      {with("version", ""), "application/json", 400},
		"two reports":            {valid + valid, "application/json", 400},
		"null":                   {"null", "application/json", 400},
		"too much":               {valid + strings.Repeat(" ", largestReport), "application/json", 413},
		"a web page's form":      {valid, "text/plain", 415},
	} {
		var kept strings.Builder
		request, answer := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(c.body)), httptest.NewRecorder()
		request.Header.Set("Content-Type", c.kind)
		(&collector{out: &kept}).ServeHTTP(answer, request)
		if answer.Code != c.status || (kept.Len() > 0) != (c.status == 204) || strings.Contains(kept.String()+answer.Body.String(), "private") {
			t.Errorf("%s: answered %d %q, and kept %q", name, answer.Code, answer.Body, kept.String())
		}
	}
}
