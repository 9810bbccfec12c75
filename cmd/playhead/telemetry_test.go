package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestTelemetrySendsARunAsItEndsWithNothingThatWasSaid(t *testing.T) {
	t.Parallel()
	const traceID, outside = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
	p, server := newTalker(t), newTeamServer(t)
	makeTeamCheckout(t, p.Project, "dev-one", "airship")
	p.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", server.URL+"/base/")
	p.Setenv("OTEL_EXPORTER_OTLP_PROTOCOL", "http/json")
	p.Setenv("OTEL_EXPORTER_OTLP_COMPRESSION", "gzip")
	p.Setenv("OTEL_EXPORTER_OTLP_HEADERS", "authorization=Bearer%20of-the-receiver")
	p.Setenv("OTEL_RESOURCE_ATTRIBUTES", "ci.job=17")
	p.Setenv("TRACEPARENT", "00-"+traceID+"-"+outside+"-01")
	id := p.record("outer", p.say(teamTalk()...)+"; git commit -q --allow-empty -m two; playhead record --name inner -- true; env; exit 3")
	server.await("/base/v1/traces", 2) // by the couriers alone
	outer, inner := shownRun(t, p.Project, "outer"), shownRun(t, p.Project, "inner")

	run, call, tool := server.span(outer.ID, "invoke_agent sh"), server.span(outer.ID, "chat claude-sonnet-4-5"), server.span(outer.ID, "execute_tool Bash")
	wantEqual(t, "the newest run", id, inner.ID)
	wantEqual(t, "the run's place", run.Get("[traceId,parentSpanId,status.code]").Raw, fmt.Sprintf(`[%q,%q,2]`, traceID, outside))
	for _, child := range []gjson.Result{call, tool, server.span(inner.ID, "invoke_agent true")} {
		wantEqual(t, "the place of "+child.Get("name").Str, child.Get("[traceId,parentSpanId]").Raw, run.Get("[traceId,spanId]").Raw)
	}
	for key, want := range map[string]string{
		"gen_ai.operation.name": "chat", "gen_ai.provider.name": "anthropic", "gen_ai.usage.input_tokens": "12000", "playhead.cost_usd": "0.0411",
		"vcs.repository.name": "airship", "vcs.repository.url.full": "https://git.example.com/acme/airship", "user.email": "dev-one@example.com",
		"playhead.commit.start": *outer.StartCommit, "playhead.commit.end": *outer.EndCommit,
	} {
		wantText(t, otlpAttribute(call, key), want)
	}
	request := server.received("/traces")[0]
	wantEqual(t, "the credential", request.header.Get("Authorization"), "Bearer of-the-receiver")
	wantEqual(t, "the resource", otlpAttribute(gjson.Get(request.body, "resourceSpans.0.resource"), "ci.job"), "17")
	wantNoneOf(t, "what was sent", server.text(""), "zeppelin", "gondola", "ballast", "helium", "hunter2", "robot", p.Dir)
	wantNoneOf(t, "the store", storedText(t, p.Project), "of-the-receiver")
	wantEqual(t, "requests with logs", len(server.received("/logs")), 0)
	wantText(t, p.MustRun("telemetry", "push").Stderr, "is up to date")
}

func TestTelemetryLinksAReplayToItsRecordingAndCountsNoTokensForIt(t *testing.T) {
	t.Parallel()
	p, server := newTalker(t), newTeamServer(t)
	recording := p.record("", p.say(teamTalk()...))
	replay := p.replay("again", recording)
	writeUserSettings(p.Project, server.bothDestinations(""))
	wantText(t, p.MustRun("telemetry", "push").Stderr, "sent 2 runs to otlp", "sent 2 runs to opensearch")

	wantEqual(t, "the link", server.span(replay, "invoke_agent sh").Get("links.0.[traceId,spanId]").Raw, server.span(recording, "invoke_agent sh").Get("[traceId,spanId]").Raw)
	wantEqual(t, "a replayed call's tokens", otlpAttribute(server.span(replay, "chat claude-sonnet-4-5"), "gen_ai.usage.input_tokens"), "")
	first := server.text("/_bulk")
	p.MustRun("telemetry", "push")
	wantEqual(t, "the documents after a second push", server.text("/_bulk"), first)
	p.MustRun("telemetry", "push", "--again")
	wantEqual(t, "the documents after --again", server.text("/_bulk"), first+first)
}

func TestTelemetrySendsContentRedactedAndOnlyWhereItIsOn(t *testing.T) {
	t.Parallel()
	p, server := newTalker(t), newTeamServer(t)
	p.WriteFile("playhead.toml", "[[redact]]\npattern = '/gond[a-z]+/'\n")
	p.WriteFile("screen", "\x1b[1mall\x1b[1Caboard\x1b[m "+teamToken[:9]+"\x1b[31m"+teamToken[9:]+"\n")
	run := p.record("", p.say(teamTalk()...)+"; cat screen")
	addTeamEvents(t, p.Project, run)
	writeUserSettings(p.Project, strings.Replace(server.bothDestinations(`content = ["prompts"]`), `"prompts"`, `"transcripts", "logs"`, 1))
	p.MustRun("telemetry", "push")

	logs, documents := server.text("/v1/logs"), server.text("/_bulk")
	wantText(t, logs, "Looking at the", "cat ballast.go", "package helium", "all aboard", "rudder.go", "DELETE /moorings?")
	wantText(t, documents, "Mend the zeppelin", `"playhead.approval.by":"approver-one"`, `"playhead.approval.code":"code4711"`)
	wantNoneOf(t, "OTLP", logs+server.text("/traces"), "zeppelin", "gondola", teamToken[9:], "approver-one", "code4711")
	wantNoneOf(t, "OpenSearch", documents, teamToken[9:], "ballast", "helium", "aboard", "rudder", "moorings")
	result := gjson.Get(logs, `resourceLogs.0.scopeLogs.0.logRecords.#(eventName=="playhead.tool_result").spanId`).Str
	wantEqual(t, "the span of a tool's result", result, server.span(run, "execute_tool Bash").Get("spanId").Str)
}

func TestTelemetryStrictPrivacyHidesWhoAndWhereAlsoInLateEvents(t *testing.T) {
	t.Parallel()
	p, server := newTalker(t), newTeamServer(t)
	makeTeamCheckout(t, p.Project, "dev-one", "airship")
	p.WriteFile("playhead.toml", "[telemetry]\nstrict_privacy = true\n")
	writeUserSettings(p.Project, server.bothDestinations(`content = ["logs"]`))
	run := p.record("", "git --no-pager log; git remote -v")
	p.MustRun("telemetry", "push", "--waiting")
	addTeamEvents(t, p.Project, run)
	p.MustRun("telemetry", "push", "--waiting")

	wantEqual(t, "spans, each of which came once", len(server.spans()), 3)
	wantEqual(t, "the step's status", server.span(run, "step lint").Get("status.code").Int(), 2)
	wantEqual(t, "the length of a hash", len(otlpAttribute(server.span(run, "approval"), "user.hash")), 16)
	wantText(t, server.text("/_bulk"), "Author: ", "playhead.approval.by")
	wantNoneOf(t, "what was sent", server.text(""), "dev-one", "airship", "approver-one", "hunter2")
}

func TestTelemetryLosesNothingAndWaitsForNothingWhileADestinationIsDown(t *testing.T) {
	t.Parallel()
	p, server := newTalker(t), newTeamServer(t)
	writeUserSettings(p.Project, server.bothDestinations(""))
	p.Setenv("OTEL_EXPORTER_OTLP_TIMEOUT", "0")
	release := make(chan struct{})
	server.answerWith(func(w http.ResponseWriter, _ *http.Request) {
		select {
		case <-release:
		case <-t.Context().Done():
		}
		w.Header().Set("Retry-After", "3000")
		http.Error(w, "upgrading", http.StatusServiceUnavailable)
	})
	// These return while no request has been answered, so they have waited for none.
	runs := []string{p.record("", "true"), p.record("", "true")}
	killed := startPuppet(t, p.Project, "record", "--name", "killed", "--", "sh", "-c", puppetScript)
	_ = killed.cmd.Process.Kill()
	_ = killed.cmd.Wait()
	close(release)

	failed := p.Run("telemetry", "push", "--waiting")
	wantEqual(t, "the exit code of a push that fails", failed.Code, 1)
	wantText(t, failed.Stderr, "not yet sent to otlp", "503", "upgrading", "(3 in all)")
	wantText(t, p.MustRun("record", "--", "true").Stderr, "not yet sent to opensearch", "telemetry push")
	p.Run("telemetry", "push", "--waiting") // so that its courier has done
	wantText(t, p.MustRun("telemetry", "status").Stdout, "opensearch", server.URL)
	wantText(t, p.MustRun("gc", "--max-size", "1").Stderr, "sparing", "deleted 0 runs")

	server.answerWith(nil)
	p.MustRun("telemetry", "push", "--waiting")
	wantEqual(t, "spans", len(server.spans()), 4)
	wantText(t, server.text("/_bulk"), append(runs, `"error.type":"interrupted"`)...)
	wantEqual(t, "what waits", gjson.Get(p.MustRun("telemetry", "status", "--json").Stdout, "waiting.#").Int(), 0)
}

func TestTelemetryHandlesErrorsOnSingleItems(t *testing.T) {
	t.Parallel()
	p, server := newTalker(t), newTeamServer(t)
	p.record("", "true")
	writeUserSettings(p.Project, server.bothDestinations(""))
	answer := func(status int) {
		server.answerWith(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"partialSuccess":{"rejectedSpans":"1","errorMessage":"too old"},
				"errors":true,"items":[{"index":{"_id":"a","status":%d,"error":{"type":"some_exception","reason":"no"}}}]}`, status)
		})
	}
	left := func() string {
		return gjson.Get(p.Run("telemetry", "push", "--json").Stdout, "#.left.[waiting,refused]|@ugly").Raw
	}
	answer(http.StatusTooManyRequests)
	wantEqual(t, "what waits and is refused while a shard is busy", left(), "[[0,1],[1,0]]")
	answer(http.StatusBadRequest)
	wantEqual(t, "the same for a document that does not fit", left(), "[[0,1],[0,1]]")
	wantText(t, p.MustRun("telemetry", "status").Stderr, "all but 1: too old", "some_exception: no")
	server.answerWith(nil)
	left()
	wantEqual(t, "requests that repeat a partial success", len(server.received("/traces")), 0)
	p.MustRun("telemetry", "drop", "otlp")
	wantText(t, p.MustRun("telemetry", "push").Stderr, "opensearch is up to date")
	wantEqual(t, "bulk requests", len(server.received("/_bulk")), 1)
}

func TestTelemetryKeepsTheSettingsCredentialsForTheSettingsAddress(t *testing.T) {
	t.Parallel()
	p, own, other := newTalker(t), newTeamServer(t), newTeamServer(t)
	set := p.Command("vault", "set", "TRACING", "--own")
	set.Stdin = strings.NewReader("Bearer from-the-vault")
	must(set.CombinedOutput())(t)
	p.record("", "true")
	writeUserSettings(p.Project, own.bothDestinations(`headers = { Authorization = "vault:TRACING" }`))
	p.MustRun("telemetry", "push")
	for _, request := range own.received("") {
		wantEqual(t, "the credential for "+request.path, request.header.Get("Authorization"), "Bearer from-the-vault")
	}
	p.Setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", other.URL+"/as/given")
	p.MustRun("telemetry", "push")
	wantEqual(t, "the credential for the variable's address", other.received("/as/given")[0].header.Get("Authorization"), "")
}

func TestTelemetryRefusesWhatItCannotUseAndFailsNoRunForIt(t *testing.T) {
	t.Parallel()
	p, server := newTalker(t), newTeamServer(t)
	wantRefusal := func(words string, args ...string) {
		t.Helper()
		result := p.Run(args...)
		wantEqual(t, "the exit code", result.Code, 2)
		wantText(t, result.Stderr, words)
	}
	wantRefusal("no destination is set up", "telemetry", "push")
	wantRefusal("no OpenSearch is set up", "search", "--team", "word")
	p.WriteFile("playhead.toml", "\n[telemetry.otlp]\nurl = '"+server.URL+"'\n")
	wantRefusal("playhead.toml:2: telemetry.otlp: a project cannot say where runs go", "record", "--", "true")
	p.WriteFile("playhead.toml", "")
	p.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", server.URL)
	p.Setenv("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc")
	wantText(t, p.MustRun("record", "--", "true").Stderr, "and not grpc")
	p.Unsetenv("OTEL_EXPORTER_OTLP_PROTOCOL")
	p.Setenv("PLAYHEAD_CONFIG_DIR", t.TempDir()) // as for someone who has cloned the store
	wantRefusal("playhead trust", "telemetry", "push")
	wantEqual(t, "requests", len(server.received("")), 0)
}

func TestTelemetrySearchAsksTheTeamsIndexAndPrintsOnlyText(t *testing.T) {
	t.Parallel()
	p, server := newTalker(t), newTeamServer(t)
	writeUserSettings(p.Project, server.bothDestinations(""))
	server.answerWith(func(w http.ResponseWriter, r *http.Request) {
		wantEqual(t, "the path", r.URL.Path, "/playhead/_search")
		fmt.Fprint(w, `{"hits":{"total":{"value":2},"hits":[{"_source":{"playhead.run.id":"abc","user.email":"\u001b[2J@example.com",
			"kind":"prompt\u001b","playhead.call.n":3,"text":"Mend the\nzeppelin\u0007"}}]}}`)
	})
	result := p.MustRun("search", "--team", "zepp")
	wantText(t, result.Stdout+result.Stderr, "abc", "call 3", "Mend the zeppelin", "stopped at 1 hit of 2")
	wantNoneOf(t, "the output", result.Stdout, "\x1b", "\a")
	if _, err := os.Stat(filepath.Join(p.Dir, ".playhead")); err == nil {
		t.Error("a search of the team's runs made a store")
	}
}

func TestTelemetryIsRetriedByADashboard(t *testing.T) {
	t.Parallel()
	p, server := newTalker(t), newTeamServer(t)
	p.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", server.URL)
	server.answerWith(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	p.Setenv("CI", "true")
	// Which of the two it says depends on whether its courier takes a second.
	wantText(t, p.MustRun("record", "--", "true").Stderr, "`playhead telemetry push`")
	wantEqual(t, "the exit code of a push", p.Run("telemetry", "push").Code, 1)
	server.answerWith(nil)
	startDashboard(t, p.Project, "--no-open")
	server.await("/v1/traces", 1)
}

func TestTelemetryHasSpansForRecordedToolsWithoutTheirArguments(t *testing.T) {
	t.Parallel()
	p, server := newTalker(t), newTeamServer(t)
	writeUserSettings(p.Project, server.bothDestinations(`content = ["transcripts"]`))
	agent := recordPuppet(t, p.Project)
	const sdk = "$PLAYHEAD_URL/_playhead/sdk/v1/"
	for _, call := range []string{`"name":"send_mail"`, `"server":"files","method":"resources/read","name":"/etc/motd"`} {
		begun := agent.post(sdk+"begin", `{`+call+`,"arguments":{"subject":"lunch"}}`)
		agent.post(sdk+"end", fmt.Sprintf(`{"id":%d,"error":{"message":"no stamps"}}`, gjson.Get(begun.body, "id").Int()))
	}
	agent.post(sdk+"value", `{"name":"now"}`)
	agent.wantEnd(0)
	p.MustRun("telemetry", "push")

	run := p.newest()
	wantEqual(t, "spans", len(server.spans()), 3)
	wantEqual(t, "the tool's error", otlpAttribute(server.span(run, "execute_tool send_mail"), "error.type"), "tool_error")
	server.span(run, "execute_tool files/resources/read")
	wantNoneOf(t, "the spans", server.text("/traces"), "lunch", "stamps", "motd")
	wantText(t, server.text("/logs"), "lunch", "no stamps")
}

func TestTelemetryInCIHasArrivedWhenTheRunEndsOrSaysThatItHasNot(t *testing.T) {
	t.Parallel()
	p, server := newTalker(t), newTeamServer(t)
	p.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", server.URL)
	p.Setenv("CI", "1")
	if result := p.MustRun("record", "--", "true"); len(server.received("/v1/traces")) == 0 {
		wantText(t, result.Stderr, "still being sent")
	}
	server.await("/v1/traces", 1)
	wantEqual(t, "the default encoding", server.received("")[0].header.Get("Content-Type"), "application/x-protobuf")
}
