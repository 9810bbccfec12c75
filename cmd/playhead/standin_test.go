//go:build linux

package main

import (
	"compress/gzip"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"
)

func TestAStandInIsSwappedOnlyWhereItsBindingSays(t *testing.T) {
	p := newKeptProject(t, func(w http.ResponseWriter, r *http.Request) {
		var body struct{ Key string }
		_ = json.NewDecoder(r.Body).Decode(&body)
		_, password, _ := r.BasicAuth()
		for place, text := range map[string]string{"header": r.Header.Get("X-Key"), "basic": password, "query": r.URL.Query().Get("k"), "body": body.Key} {
			if text == keptValue {
				fmt.Fprint(w, place)
			}
		}
	})
	if p == nil {
		return
	}
	p.keep("IN_BODY", keptValue, "--host", "forms.example.test:8443", "--in", "body")
	p.putInVault("UNGRANTED", "another-value-0123456789", "--host", "api.example.test")
	run := p.startShell("--sandbox")
	wantEqual(t, "what it is told", run.do(`echo "$PLAYHEAD_STAND_INS [$UNGRANTED]"`), "IN_BODY=forms.example.test:8443 TOKEN=api.example.test []")
	for script, want := range map[string]string{
		`-H "X-Key: $TOKEN" https://api.example.test/`:                          "header",
		`-u "a:$TOKEN" https://api.example.test/`:                               "basic",
		`-u "ab:$TOKEN" https://API.example.test:443/`:                          "basic",
		`"https://api.example.test/?k=$TOKEN"`:                                  "query",
		`-d "{\"key\":\"$TOKEN\"}" https://api.example.test/`:                   "",
		`-d "{\"key\":\"$IN_BODY\"}" https://forms.example.test:8443/`:          "body",
		`-H "X-Key: $IN_BODY" https://forms.example.test:8443/`:                 "",
		`-A git/2 -d "{\"key\":\"$IN_BODY\"}" https://forms.example.test:8443/`: "body",
		`-H "X-Key: $TOKEN" https://unread.example.test/`:                       "", // a tunnel, where it is worthless
		`-H "X-Key: $TOKEN" https://api.example.test:8443/`:                     "",
	} {
		wantEqual(t, script, run.do("curl -sS "+script), want)
	}

	p.takeArrived()
	for script, why := range map[string]string{
		`-H "X-Key: $TOKEN" https://forms.example.test:8443/`: "not bound to forms.example.test:8443",
		`-u "$TOKEN:" https://api.openai.com/v1/models`:       "not bound to api.openai.com",
		`-d "x=$TOKEN" https://forms.example.test:8443/`:      "not bound",
		`"https://forms.example.test:8443/$TOKEN"`:            "not bound",
		`-H "X-Key: $TOKEN" http://api.example.test/`:         "only over TLS",
		`-p -H "X-Key: $TOKEN" http://api.example.test:443/`:  "only over TLS",
		`-d "$TOKEN" http://plain.example.test/`:              "only over TLS",
	} {
		wantText(t, run.do("curl -sS "+script), "TOKEN was refused", why, "not sent")
	}
	wantEqual(t, "what arrived of the refused", p.takeArrived(), "")
	wantText(t, p.MustRun("vault", "log").Stdout, "refused", "forms.example.test:8443", "used", firstRun(t, p.Project).ID)

	standIn := run.do(`echo "$TOKEN"`)
	run.do(`curl -sS -d "{\"messages\":[{\"role\":\"user\",\"content\":\"$TOKEN $IN_BODY\"}]}" "$ANTHROPIC_BASE_URL/v1/messages" https://api.anthropic.com/v1/messages`)
	wantText(t, p.takeArrived(), "api.anthropic.com/v1/messages", `"content":"`+standIn+" ")

	other := p.startShell("--sandbox")
	wantEqual(t, "in another run", other.do(`curl -sS -H "X-Key: `+standIn+`" https://api.example.test/`), "")
	wantText(t, p.takeArrived(), standIn)
	other.end()

	p.MustRun("vault", "revoke", "TOKEN")
	wantText(t, run.do(`curl -sS -H "X-Key: $TOKEN" https://api.example.test/`), "TOKEN was refused", "not granted")
	wantEqual(t, "what arrived once it was revoked", p.takeArrived(), "")
	p.MustRun("vault", "grant", "TOKEN")
	wantEqual(t, "granted again", run.do(`curl -sS -H "X-Key: $TOKEN" https://api.example.test/`), "header")
	p.wantNowhere("T0KEN-9f27c1", run.end())
}

func TestAValueGoesOnlyOverVerifiedTLS(t *testing.T) {
	p := newKeptProject(t, checkBearer)
	if p == nil {
		return
	}
	var requests atomic.Int32
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		checkBearer(w, r)
	}))
	defer server.Close()
	p.MustRun("vault", "bind", "TOKEN", "--host", server.Listener.Addr().String())
	call := []string{"vault", "run", "TOKEN", "--", "sh", "-c", curlWithToken + server.URL}
	wantText(t, p.MustRun(call...).Stdout, "certificate")
	wantEqual(t, "requests to a server that nobody vouches for", requests.Load(), 0)

	p.WriteFile(p.internet.CAFile, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	wantEqual(t, "once it is trusted", p.MustRun(call...).Stdout, "welcome")
}

func TestEchoesAreMaskedAndRedirectsCarryNoValue(t *testing.T) {
	goOn := make(chan struct{})
	p := newKeptProject(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/away":
			http.Redirect(w, r, "https://"+r.URL.Query().Get("to")+"/landed?k="+url.QueryEscape(r.URL.Query().Get("k")), http.StatusFound)
		case "/echo":
			w.Header().Set("X-Echo", r.Header.Get("Authorization"))
			w.Header().Set("Content-Encoding", "gzip")
			zipped := gzip.NewWriter(w)
			defer zipped.Close()
			fmt.Fprint(zipped, "first\n", keptValue[:11])
			_, _ = zipped.Flush(), http.NewResponseController(w).Flush()
			<-goOn
			fmt.Fprint(zipped, keptValue[11:], " ", jsonText(keptValue), "\n")
		case "/later":
			fmt.Fprint(w, keptValue)
		}
	})
	if p == nil {
		return
	}
	p.keep("OTHER", "another-value-0123456789", "--host", "read.example.test")
	run := p.startShell("--sandbox")
	standIn := run.do(`echo "$TOKEN"`)

	run.begin(curlWithToken + `--compressed -iN --suppress-connect-headers https://api.example.test/echo`)
	var head strings.Builder
	for run.lines.Scan() && run.lines.Text() != "first" { // which must not wait for the rest
		head.WriteString(run.lines.Text())
	}
	close(goOn)
	wantText(t, head.String(), "X-Echo: Bearer "+standIn)
	wantEqual(t, "a compressed echo in two pieces", run.await(), standIn+` "`+standIn+`"`)
	wantEqual(t, "an echo to a request without it", run.do("curl -sS https://api.example.test/later"), standIn)

	const follow = `curl -sSL -H "X-Key: $TOKEN" "https://api.example.test/away?k=$TOKEN&to=`
	p.takeArrived()
	run.do(follow + `unread.example.test"`)
	_, landed, _ := strings.Cut(p.takeArrived(), "\n")
	wantText(t, landed, "unread.example.test/landed?k="+standIn, "X-Key:["+standIn)
	wantText(t, run.do(follow+`read.example.test"`), "TOKEN was refused")
	wantEqual(t, "a redirect to a host that is read arrived", strings.Contains(p.takeArrived(), "/landed"), false)
	run.do(follow + `api.example.test"`)
	wantText(t, p.takeArrived(), "api.example.test/landed?k="+url.QueryEscape(keptValue))
	p.wantNowhere("T0KEN-9f27c1", run.end(), landed, head.String())
	p.wantNowhere(standIn)
}

func TestADestructiveCallWaitsForAPerson(t *testing.T) {
	p := newKeptProject(t, checkBearer)
	if p == nil {
		return
	}
	p.MustRun("vault", "bind", "TOKEN", "--host", "api.github.com", "--host", "api.example.test")
	trustSettings(p.Project, "[[destructive]]\nhost = 'api.example.test'\nmethod = 'POST'\npath = '/charges/{id}/refund'\ndoes = 'refund charge {id}'\n")
	run := p.startShell("--sandbox")
	wantEqual(t, "a call that no rule knows", run.do(curlWithToken+"-d x https://api.example.test/charges"), "welcome")
	wantEqual(t, "a DELETE with no secret", run.do("curl -sS -X DELETE https://api.example.test/x"), "who?")
	p.takeArrived()

	const deleteRepository = curlWithToken + "-X DELETE https://api.github.com/repos/acme/app"
	run.begin(deleteRepository + " >/tmp/answer &")
	run.await()
	id, question := p.awaitQuestion()
	wantText(t, question, "TOKEN", "delete the repository acme/app")
	wantEqual(t, "an answer from inside counts", run.do("playhead approve "+id+" >/dev/null 2>&1 && echo yes"), "")
	wantEqual(t, "what arrived while it was held", p.takeArrived(), "")
	p.MustRun("approve", id)
	wantEqual(t, "once approved", run.do("wait; cat /tmp/answer"), "welcome")
	wantEqual(t, "a second answer's exit code", p.Run("deny", id).Code, 2)
	p.takeArrived()

	run.begin(curlWithToken + "-d x https://api.example.test/charges/7/refund")
	id, question = p.awaitQuestion()
	wantText(t, question, "refund charge 7")
	p.MustRun("deny", id)
	wantText(t, run.await(), "a person said no")

	run.begin(deleteRepository)
	id, _ = p.awaitQuestion()
	p.MustRun("vault", "revoke", "TOKEN")
	p.MustRun("approve", id)
	wantText(t, run.await(), "not granted")
	wantText(t, run.end(), "playhead approve "+id)
	wantText(t, p.timeline(), "delete the repository acme/app", "approved", "denied")

	p.MustRun("vault", "grant", "TOKEN")
	p.WriteFile(p.Home+"/.config/playhead/config.toml", "approval_timeout = '50ms'\n")
	wantText(t, p.MustRun("vault", "run", "TOKEN", "--", "sh", "-c", deleteRepository).Stdout, "nobody answered")
	wantText(t, p.timeline(), "lapsed")
	wantEqual(t, "what arrived of the calls that were not approved", p.takeArrived(), "")
}

func TestAReplayNeedsNoVault(t *testing.T) {
	p := newKeptProject(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Host == "api.anthropic.com" {
			echoModel(w, r)
		} else {
			checkBearer(w, r)
		}
	})
	if p == nil {
		return
	}
	p.Setenv("ANTHROPIC_API_KEY", greetingKey)
	p.keep("PASSWORD", "a-password-with-no-host")
	p.putInVault("LATE", keptValue, "--host", "late.example.test")
	p.WriteFile("job.sh", curlWithToken+`-f "https://api.example.test/?token=$TOKEN"
		said="$TOKEN $ANTHROPIC_API_KEY $PLAYHEAD_STAND_INS $(playhead vault run PASSWORD -- printenv PASSWORD) $(playhead vault ask LATE --reason why 2>&1)"
		playhead vault run LATE -- sh -c 'curl -fsS -H "Authorization: Bearer $LATE" https://late.example.test/'
		curl -fsS -o /dev/null -H "X-Api-Key: $ANTHROPIC_API_KEY" -d "{\"model\":\"m\",\"messages\":[{\"role\":\"user\",\"content\":\"$said\"}]}" https://api.anthropic.com/v1/messages`)
	recording := p.Command("record", "--sandbox", "--name", "job", "--", "sh", "-e", "job.sh")
	var shown strings.Builder
	recording.Stdout, recording.Stderr = &shown, &shown
	if err := recording.Start(); err != nil {
		t.Fatal(err)
	}
	id, _ := p.awaitQuestion()
	p.MustRun("approve", id)
	if err := recording.Wait(); err != nil {
		t.Fatal(err, &shown)
	}
	wantEqual(t, "calls that were let in", strings.Count(shown.String(), "welcome"), 2)

	p.MustRun("pack", "job", "-o", p.Temp+"/job.zip")
	p.internet.Close()
	p.MustRun("vault", "rm", "TOKEN", "PASSWORD", "LATE")
	p.Unsetenv("ANTHROPIC_API_KEY")
	wantEqual(t, "the replay's output", p.MustRun("replay", "--strict", "job").Stdout, "welcomewelcome")
	if err := os.RemoveAll(p.Home + "/.config/playhead"); err != nil {
		t.Fatal(err)
	}
	p.MustRun("test", p.Temp+"/job.zip")
}

func TestAForkUsesTheSecretsThatAreStillGranted(t *testing.T) {
	p := newKeptProject(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Host != "api.anthropic.com" {
			checkBearer(w, r)
		} else if r.Header.Get("X-Api-Key") == greetingKey {
			echoModel(w, r)
		}
	})
	if p == nil {
		return
	}
	p.Setenv("ANTHROPIC_API_KEY", greetingKey)
	p.MustRun("record", "--sandbox", "--name", "job", "--", "sh", "-c",
		`env; curl -sS -H "X-Api-Key: $ANTHROPIC_API_KEY" -d '`+promptBody("hello")+`' https://api.anthropic.com/v1/messages; `+curlWithToken+"https://api.example.test/")
	p.takeArrived()
	fork := p.MustRun("fork", "job", "--at", "1")
	wantText(t, fork.Stdout, "welcome")
	wantText(t, p.takeArrived(), greetingKey)
	p.wantNowhere(greetingKey, fork.String())
	p.MustRun("vault", "revoke", "TOKEN")
	wantText(t, p.MustRun("fork", "job", "--at", "1").Stdout, "not granted")
}
