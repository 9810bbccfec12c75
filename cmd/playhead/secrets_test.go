package main

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
)

// randomText returns text that does not compress away.
func randomText(length int) string {
	random := make([]byte, length)
	rand.Read(random)
	return base64.RawURLEncoding.EncodeToString(random)[:length]
}

func TestPlantedKeysGoUpstreamAndAreNeverStored(t *testing.T) {
	t.Parallel()
	planted := map[string]string{}
	plant := func(place string) string {
		planted[place] = "planted" + rand.Text()
		return planted[place]
	}
	var headers []string
	for _, name := range []string{
		"X-Api-Key", "Api-Key", "X-Goog-Api-Key", "X-Amz-Security-Token", "X-Amz-Date", "X-Amz-Content-Sha256", "Cf-Aig-Authorization",
	} {
		headers = append(headers, name, plant(name))
	}
	headers = append(headers, "Cookie", "a=b; session="+plant("Cookie"))
	bearer, query, password, cookie, otherCookie := plant("bearer"), plant("query"), plant("user part"), plant("set-cookie"), plant("SET-COOKIE")

	arrived := make(chan string, 2)
	p, upstream := withUpstream(t, func(w http.ResponseWriter, r *http.Request) {
		_, basic, _ := r.BasicAuth()
		arrived <- fmt.Sprint(r.Header, r.URL, basic)
		w.Header()["set-cookie"] = []string{"a=" + cookie + "; HttpOnly"}
		w.Header()["SET-COOKIE"] = []string{"b=" + otherCookie}
		w.Header().Set("X-Echo", r.Header.Get("X-Api-Key"))
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprintf(w, `{"error":{"message":"bad key %s in %s"}}`, r.Header.Get("X-Api-Key"), r.URL)
	})
	p.Setenv("GOOGLE_GEMINI_BASE_URL", strings.Replace(upstream.URL, "://", "://me:"+password+"@", 1))
	p.Setenv("ANTHROPIC_API_KEY", plant("environment"))
	p.Setenv("DEPLOY_TOKEN", plant("another variable"))
	agent := startPuppet(t, p, "record", "--", "sh", "-c", puppetScript, "--api-key", plant("argument"), planted["X-Api-Key"])

	const gemini = "$GOOGLE_GEMINI_BASE_URL/v1beta/models/m:generateContent?alt=json&key="
	answer := agent.post(gemini+query, `{"contents":[]}`, headers...)
	wantEqual(t, "cookies that the agent gets", len(answer.Header["Set-Cookie"]), 2)
	agent.post(messagesURL, promptBody(fmt.Sprint(agent.env)), "Authorization", "Bearer "+bearer, "Proxy-Authorization", "Bearer "+plant("proxy"))
	sent := <-arrived + <-arrived
	upstream.Close()
	unreachable := agent.post(gemini+query, `{"contents":[]}`)
	wantEqual(t, "status with the upstream gone", unreachable.StatusCode, http.StatusBadGateway)
	lastWords := agent.wantEnd(0)

	planted["the run's token"] = agent.env["PLAYHEAD_URL"][strings.LastIndex(agent.env["PLAYHEAD_URL"], "/")+1:]
	stored := storedText(t, p)
	for place, key := range planted {
		if strings.Contains(stored+lastWords+unreachable.body, key) {
			t.Errorf("the key in %s was stored or printed", place)
		}
		staysHere := slices.Contains([]string{"set-cookie", "SET-COOKIE", "argument", "proxy", "the run's token", "environment", "another variable"}, place)
		if !staysHere && !strings.Contains(sent, key) {
			t.Errorf("the key in %s did not go upstream", place)
		}
	}
	wantText(t, p.MustRun("show", "last", "--output").Stdout, "ANTHROPIC_API_KEY=[playhead:credential]\n", "/[playhead:token]/_anthropic\n")

	replay := replayPuppet(t, p)
	wantEqual(t, "status with another key", replay.post(gemini+"another", `{"contents":[]}`).StatusCode, http.StatusBadRequest)
	replay.exit(0)
	wantEqual(t, "match", *shownRun(t, p, "last").Calls[0].Match, "exact")
}

func TestTheEnvironmentIsNotStored(t *testing.T) {
	t.Parallel()
	p, _ := withUpstream(t, echoModel)
	p.Setenv("PRIVATE_NOTE", "nobody's business")
	agent := startPuppet(t, p, "record", "--", "sh", "-c", "unset PRIVATE_NOTE; "+puppetScript)
	agent.ask("hi")
	agent.wantEnd(0, "1 call")
	if strings.Contains(storedText(t, p), "business") {
		t.Error("a variable was stored")
	}
}

func TestAKeyInTheCommandLeavesNoTraceInAStoreThatIsHeldOpen(t *testing.T) {
	t.Parallel()
	p, _ := withUpstream(t, echoModel)
	p.MustRun("record", "--", "true")
	must(openDatabase(t, p).Exec("SELECT * FROM runs"))(t) // as a dashboard would, which keeps the log
	shaped, bare := "sk-"+rand.Text(), "sk-"+rand.Text()
	agent := startPuppet(t, p, "record", "--", "sh", "-c", ": -H 'Authorization: Bearer "+shaped+"';"+puppetScript, bare)
	wantEqual(t, "whether a key in a header is stored at first", strings.Contains(jsonText(listedRuns(t, p)), shaped), false)
	agent.post(messagesURL, promptBody("hi"), "X-Api-Key", bare)
	agent.wantEnd(0)
	wantEqual(t, "whether a key that was learnt later is stored", strings.Contains(storedText(t, p), bare), false)
	startPuppet(t, p, "replay", "last").wantEnd(1, "the command has [playhead:credential] in place of a value")
}

func TestAKeySplitAcrossDeltasAndWritesIsMasked(t *testing.T) {
	t.Parallel()
	key := "sk-ant-" + rand.Text()
	p, _ := withUpstream(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, anthropicStream("it is "+key[:9], key[9:20], key[20:]+", keep it"))
	})
	p.Setenv("ANTHROPIC_API_KEY", key)
	agent := startPuppet(t, p, "record", "--", "sh", "-c",
		`printf %.12s "$ANTHROPIC_API_KEY" >&2; env; echo ready; read code; echo "${ANTHROPIC_API_KEY#????????????}" >&2`)
	wantText(t, agent.ask("which key?").body, key[9:20])
	agent.wantEnd(0, key)

	wantEqual(t, "text", shownRun(t, p, "last").Calls[0].Text, "it is [playhead:credential], keep it")
	if stored := storedText(t, p); strings.Contains(stored, key[9:20]) || strings.Contains(stored, key[:12]) || strings.Contains(stored, key[12:]) {
		t.Error("part of the key was stored")
	}
}
