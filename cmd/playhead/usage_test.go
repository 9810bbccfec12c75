package main

import (
	"bufio"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/store"
)

func TestUsageCountsReachTheCollector(t *testing.T) {
	t.Parallel()
	p := newTalker(t)
	collector := p.Command("collector", "--listen", "127.0.0.1:0")
	lines, words := must(collector.StdoutPipe())(t), must(collector.StderrPipe())(t)
	if err := collector.Start(); err != nil {
		t.Fatal(err)
	}
	_, address, _ := strings.Cut(must(bufio.NewReader(words).ReadString('\n'))(t), "=")
	p.Setenv("PLAYHEAD_TELEMETRY_URL", strings.TrimSpace(address))
	run := p.record("private-name", p.say(teamTalk()...))

	line := must(bufio.NewReader(lines).ReadString('\n'))(t)
	wantText(t, line, `"agent":"other"`, `"calls":"1-9"`, `"kind":"record"`, `"outcome":"ok"`, `"provider":"anthropic"`, `"day":"2`)
	wantNoneOf(t, "the report", line, run, "private-name", "sonnet", "Bash", "127.0.0.1", p.Dir)
	_ = collector.Process.Signal(os.Interrupt)
	wantEqual(t, "the collector's end", collector.Wait(), nil)
}

// A run that sends anything must first leave it in the store, since only the outbox connects.
func TestNothingIsSentUnlessItIsSetUpAndOn(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ variables, settings string }{
		"nothing is set up":  {},
		"PLAYHEAD_TELEMETRY": {variables: "PLAYHEAD_TELEMETRY_URL=http://counts.example PLAYHEAD_TELEMETRY=0"},
		"DO_NOT_TRACK":       {variables: "PLAYHEAD_TELEMETRY_URL=http://counts.example DO_NOT_TRACK=1"},
		"usage_counts":       {"PLAYHEAD_TELEMETRY_URL=http://counts.example", "[telemetry]\nusage_counts = false"},
		"OTEL_SDK_DISABLED":  {variables: "OTEL_EXPORTER_OTLP_ENDPOINT=http://traces.example OTEL_SDK_DISABLED=true"},
		"ignore_environment": {"OTEL_EXPORTER_OTLP_ENDPOINT=http://traces.example", "[telemetry.otlp]\nignore_environment = true"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := testkit.NewProject(t)
			testkit.NewStandIn(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was called", r.Host) })).Use(p)
			p.Env = append(p.Env, append(strings.Fields(c.variables), "CI=true")...) // where a run waits for its courier
			writeUserSettings(p, c.settings)
			p.WriteFile("playhead.toml", "[telemetry]\nusage_counts = true") // which cannot turn them on
			wantEqual(t, "the agent's TRACEPARENT", p.MustRun("record", "--", "sh", "-c", `printf %s "$TRACEPARENT"`).Stdout, "")
			wantEqual(t, "the exit code of a push", p.Run("telemetry", "push").Code, 2)
			st := must(store.Open(filepath.Join(p.Dir, ".playhead")))(t)
			defer st.Close()
			wantEqual(t, "whether anything was left to be sent", st.HasTables("outbox") || st.HasTables("telemetry"), false)
		})
	}
}
