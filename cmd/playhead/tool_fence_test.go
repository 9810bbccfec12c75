package main

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

func (a *puppet) tellSidecar(verb, message string) puppetAnswer {
	return a.post("$PLAYHEAD_URL/_playhead/sdk/v1/"+verb, message)
}

// useTool does as an SDK would with a tool that returns result, and says what became of the call.
func (a *puppet) useTool(call, result string) string {
	reply := gjson.Parse(a.tellSidecar("begin", call).body)
	if reply.Get("action").Str == "run" {
		a.tellSidecar("end", fmt.Sprintf(`{"id":%d,"result":%q}`, reply.Get("id").Int(), result))
	}
	return strings.TrimSpace(reply.Get("action").Str + " " + reply.Get("result").Str)
}

func TestAReplayRunsOnlyTheReadsThatItHasNoRecordingOf(t *testing.T) {
	t.Parallel()
	p, _ := withUpstream(t, echoModel)
	agent := recordPuppet(t, p, "--name", "job")
	agent.useTool(`{"name":"send","arguments":{"to":"a","n":1}}`, "first")
	agent.useTool(`{"name":"send","arguments":{"to":"a","n":1}}`, "second")
	agent.wantEnd(0, "2 calls")

	p.WriteFile("playhead.toml", "[tools]\nreads = [\"git/get_*\", \"send\"]\nwrites = [\"*/get_token\", \"send\"]\n")
	agent = replayPuppet(t, p)
	for _, c := range [][2]string{
		{`{"name":"send","arguments":{"n":1,"to":"a"},"effect":"read"}`, "replay first"},
		{`{"name":"send","arguments":{"to":"a","n":1}}`, "replay second"},
		{`{"name":"send","arguments":{"to":"a","n":1},"effect":"read"}`, "block"},
		{`{"name":"silent"}`, "block"},
		{`{"name":"look","effect":"read"}`, "run"},
		{`{"name":"save","within":"look"}`, "block"},
		{`{"server":"git","method":"tools/call","name":"get_log"}`, "run"},
		{`{"server":"git","method":"tools/call","name":"get_token","effect":"read"}`, "block"},
	} {
		wantEqual(t, c[0], agent.useTool(c[0], "live"), c[1])
	}
	agent.wantEnd(1, "call 3 (send) is not in the recording", "at least 3 times", "it writes, and was blocked", "it ran live, as it only reads", "diverged")
	look := shownRun(t, p, "last").Calls[4]
	wantEqual(t, "the read", fmt.Sprintln(look.Source, *look.Match, string(look.Tool.Result)), "live miss \"live\"\n")

	agent = replayPuppet(t, p, "--writes", "allow")
	wantEqual(t, "a recorded write", agent.useTool(`{"name":"send","arguments":{"to":"a","n":1}}`, "live"), "replay first")
	wantEqual(t, "an allowed write", agent.useTool(`{"name":"send","arguments":{"to":"b","n":1}}`, "live"), "run")
	agent.wantEnd(1, `now:      "b"`, "never made recorded call 2 (send)")
	wantRefusal(t, p.Run("replay", "job", "--writes", "ask"), "--writes is block or allow")
}

func TestTheFenceGoesByADeclaredHostsMethod(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	var reached []string
	p, _ := withInternet(t, "[[http]]\nhost = \"shop.invalid\"\n[tools]\nreads = [\"POST shop.invalid/search\"]\nwrites = [\"GET */unsubscribe\"]\n",
		func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			defer mu.Unlock()
			if r.Host == "shop.invalid" {
				reached = append(reached, r.Method+" "+r.URL.Path)
			}
			echoModel(w, r)
		})
	// shop makes the calls, and returns those that reached the host.
	shop := func(agent *puppet, calls ...string) string {
		for _, call := range calls {
			method, path, _ := strings.Cut(call, " ")
			request := agent.request("https://shop.invalid"+path, "")
			request.Method = method
			if answer := agent.do(request); answer.StatusCode != http.StatusOK {
				wantText(t, answer.body, "playhead: blocked the call to "+method+" shop.invalid"+path)
			}
		}
		mu.Lock()
		defer mu.Unlock()
		defer func() { reached = nil }()
		return strings.Join(reached, ", ")
	}
	agent := recordPuppet(t, p, "--name", "job")
	agent.post(messagesURL, promptBody("go"))
	shop(agent, "GET /stock", "POST /order")
	agent.wantEnd(0)

	all := []string{"GET /stock", "POST /order", "GET /price", "POST /search", "DELETE /cart", "GET /unsubscribe"}
	for _, c := range []struct {
		args    string
		reaches string
		code    int
	}{
		{"replay job", "GET /price, POST /search", 1},
		{"replay job --writes allow", "GET /price, POST /search, DELETE /cart, GET /unsubscribe", 1},
		{"fork job --at 1", "GET /stock, GET /price, POST /search", 0},
		{"fork job --at 1 --writes allow", "GET /stock, GET /price, POST /search, DELETE /cart, GET /unsubscribe", 0},
	} {
		agent = startPuppet(t, p, append(strings.Fields(c.args), "--no-sandbox")...)
		agent.post(messagesURL, promptBody("go"))
		wantEqual(t, c.args, shop(agent, all...), c.reaches)
		agent.wantEnd(c.code)
	}
}

func TestAForkGoesOnAfterAToolCallWithNoRecordingAndReplaysItsRefusals(t *testing.T) {
	t.Parallel()
	p, _ := withUpstream(t, echoModel)
	agent := recordPuppet(t, p, "--name", "job")
	agent.ask("go")
	agent.wantEnd(0)

	play := func(agent *puppet, read string) {
		wantEqual(t, "a read before the point", agent.useTool(`{"name":"look","effect":"read"}`, "seen"), read)
		agent.ask("go")
		wantEqual(t, "a write past it", agent.useTool(`{"name":"send"}`, "sent"), "block")
	}
	agent = startPuppet(t, p, "fork", "job", "--at", "1", "--no-sandbox")
	wantText(t, agent.tellSidecar("status", "").body, `"mode":"fork","live":false`)
	play(agent, "run")
	wantText(t, agent.tellSidecar("status", "").body, `"live":true`)
	agent.wantEnd(0, "call 1 (look) is not in the recording")

	agent = startPuppet(t, p, "replay", "last", "--no-sandbox", "--strict", "--writes", "allow")
	play(agent, "replay seen")
	agent.wantEnd(0, "identical")
}

func TestTheSidecarRefusesABadMessageAndKeepsACallThatNeverEnds(t *testing.T) {
	t.Parallel()
	p, _ := withUpstream(t, echoModel)
	agent := recordPuppet(t, p)
	for _, c := range [][3]string{
		{"begin", `{"name":`, "not the JSON"}, {"begin", `{}`, "name is missing"}, {"begin", `{"server":"s"}`, "method is missing"},
		{"begin", `{"name":"a","effect":"maybe"}`, "read or write"}, {"begin", `{"name":"` + strings.Repeat("a", 257) + `"}`, "256 bytes"},
		{"end", `{"id":9}`, "no call with the id 9"}, {"end", `{"id":1,"error":"no"}`, "must be an object"}, {"wait", `{"id":1}`, "no call"},
		{"value", `{"name":"today"}`, "now, random or uuid"}, {"mark", `{}`, "name is missing"}, {"start", `{}`, "older than the SDK"},
		{"mark", `{"name":7}`, "name cannot be a JSON number"}, {"begin", `[]`, "the request cannot be a JSON array"},
	} {
		answer := agent.tellSidecar(c[0], c[1])
		if wantText(t, answer.body, c[2]); answer.StatusCode/100 != 4 {
			t.Errorf("%s %s got %d", c[0], c[1], answer.StatusCode)
		}
	}
	const odd = `{"server":"my files@/?","method":"tools/call","name":"a&b=c é"}`
	agent.tellSidecar("begin", odd)
	agent.wantEnd(0, "1 call")
	wantText(t, p.MustRun("show", "last").Stdout, "abandoned", "my files@/?/a&b=c é")
	p.MustRun("pack", "last", "-o", "odd.zip")

	agent = replayPuppet(t, p, "--strict")
	wantText(t, agent.tellSidecar("begin", odd).body, `"unfinished":true`, `"wait_ms":`)
	agent.wantEnd(0, "identical")
	p.MustRun("unpack", "odd.zip")
}

func TestAReplayKeepsACallWhoseAnswerWasNeverFetched(t *testing.T) {
	t.Parallel()
	p, _ := withUpstream(t, echoModel)
	agent := recordPuppet(t, p)
	agent.tellSidecar("begin", `{"name":"slow"}`)
	agent.tellSidecar("end", `{"id":1,"async":true}`)
	agent.wantEnd(0)
	agent = replayPuppet(t, p)
	wantText(t, agent.tellSidecar("begin", `{"name":"slow"}`).body, `"wait"`)
	agent.wantEnd(0)
	wantText(t, p.MustRun("show", "last").Stdout, "abandoned", "slow")
}
