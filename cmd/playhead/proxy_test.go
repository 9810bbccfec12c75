package main

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/internal/trace"
)

// withInternet returns a project in which every host is handler.
func withInternet(t *testing.T, config string, handler http.HandlerFunc) (*testkit.Project, *testkit.StandIn) {
	t.Helper()
	p := testkit.NewProject(t)
	p.WriteFile("playhead.toml", config)
	internet := testkit.NewStandIn(t, handler)
	internet.Use(p)
	return p, internet
}

func echoTarget(w http.ResponseWriter, r *http.Request) {
	fmt.Fprint(w, r.Host, r.URL.RequestURI(), r.Header["X-Playhead-Upstream"], r.Header["Proxy-Authorization"])
}

func TestProxyReadsProvidersAndTunnelsTheRest(t *testing.T) {
	t.Parallel()
	p, internet := withInternet(t, "", echoTarget)
	const arn = "/model/arn%3Aaws%3Abedrock%3Aus-east-1%3A1%3Ainference-profile%2Fus.amazon.nova-pro-v1%3A0/converse"
	targets := map[string]string{
		"api.anthropic.com/v1/messages": "anthropic", "eu.api.openai.com/v1/responses": "openai",
		"generativelanguage.googleapis.com/v1beta/models/m:generateContent":                                     "google",
		"shop.openai.azure.com/openai/deployments/d/chat/completions?api-version=1":                             "azure",
		"us-east5-aiplatform.googleapis.com/v1/projects/p/locations/l/publishers/anthropic/models/m:rawPredict": "vertex",
		"bedrock-runtime.us-east-1.amazonaws.com" + arn:                                                         "bedrock",
	}
	agent := recordPuppet(t, p)
	for target := range targets {
		answer := agent.post("https://"+target, "{}")
		wantEqual(t, "what the host saw", answer.body, target+"[] []")
		wantText(t, answer.TLS.PeerCertificates[0].Issuer.String(), "playhead run")
	}
	for _, host := range []string{"example.invalid", "api.anthropic.com.invalid", "bedrock-runtime.s3.amazonaws.com"} {
		wantEqual(t, "the issuer for "+host, agent.post("https://"+host+"/", "").TLS.PeerCertificates[0].Issuer.CommonName, "stand-in")
	}
	wantEqual(t, "plain HTTP", agent.post("http://plain.invalid/a?b", "x").body, "plain.invalid/a?b[] []")
	agent.wantEnd(0, "6 calls")

	run := shownRun(t, p, "last")
	for _, call := range run.Calls {
		wantEqual(t, "the provider of "+call.Origin, *call.Provider, targets[strings.TrimPrefix(call.Origin, "https://")+call.Path])
		if *call.Provider == "bedrock" {
			wantEqual(t, "model", *call.Model, "arn:aws:bedrock:us-east-1:1:inference-profile/us.amazon.nova-pro-v1:0")
		}
	}
	wantEqual(t, "hosts", hostList(run.Hosts), "example.invalid:443, api.anthropic.com.invalid:443, bedrock-runtime.s3.amazonaws.com:443, plain.invalid:80")

	internet.Close()
	agent = replayPuppet(t, p, "--strict")
	for target := range targets {
		wantEqual(t, "the replay", agent.post("https://"+target, "{}").body, target+"[] []")
	}
	agent.wantEnd(0, "identical")
}

func TestProxyWantsTheTokenAndKeepsTunnelsToTheirHost(t *testing.T) {
	t.Parallel()
	p, internet := withInternet(t, "", echoTarget)
	agent := recordPuppet(t, p)
	request := agent.request("https://api.anthropic.com/v1/messages", "{}")
	request.Host = "api.openai.com"
	wantEqual(t, "status for another Host", agent.do(request).StatusCode, http.StatusMisdirectedRequest)

	proxy := must(url.Parse(agent.env["HTTPS_PROXY"]))(t)
	for _, user := range []*url.Userinfo{nil, url.UserPassword("playhead", "wrong")} {
		proxy.User = user
		agent.env["HTTPS_PROXY"] = proxy.String()
		wantText(t, fmt.Sprint(agent.post("https://api.openai.com/", "").err), "Proxy Authentication Required")
		wantEqual(t, "status", agent.post("http://plain.invalid/", "").StatusCode, http.StatusProxyAuthRequired)
	}
	agent.wantEnd(0)
	wantEqual(t, "connections", len(internet.Hosts()), 0)
}

func TestProxyLeavesClientsThatSpeakOnlyH2Alone(t *testing.T) {
	t.Parallel()
	p, _ := withInternet(t, "", echoTarget)
	agent := recordPuppet(t, p)
	transport := agent.client.Transport.(*http.Transport)
	transport.Protocols = new(http.Protocols)
	transport.Protocols.SetHTTP2(true)
	answer := agent.post("https://aiplatform.googleapis.com/google.cloud.Service/Predict", "")
	wantEqual(t, "the error", answer.err, nil)
	wantEqual(t, "the issuer", answer.TLS.PeerCertificates[0].Issuer.CommonName, "stand-in")
	agent.wantEnd(0, "It did connect to aiplatform.googleapis.com:443")
}

func TestTheRunsAuthorityIsConstrainedAndAddedToTheUsersRoots(t *testing.T) {
	t.Parallel()
	p, internet := withInternet(t, "[[http]]\nhost = \"*.tools.invalid\"", echoTarget)
	p.Setenv("NODE_EXTRA_CA_CERTS", internet.CAFile)
	agent := recordPuppet(t, p)
	for _, variable := range []string{"SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "AWS_CA_BUNDLE", "CODEX_CA_CERTIFICATE"} {
		ours, rest := pem.Decode([]byte(p.ReadFile(agent.env[variable])))
		wantEqual(t, "the user's roots in "+variable, string(rest), p.ReadFile(internet.CAFile))
		ca := must(x509.ParseCertificate(ours.Bytes))(t)
		if !ca.PermittedDNSDomainsCritical || len(ca.ExcludedIPRanges) != 2 || !slices.Contains(ca.PermittedDNSDomains, "tools.invalid") ||
			slices.ContainsFunc(ca.PermittedDNSDomains, func(domain string) bool { return !strings.Contains(domain, ".") }) {
			t.Errorf("the authority permits %v, and excludes %v", ca.PermittedDNSDomains, ca.ExcludedIPRanges)
		}
	}
	for _, path := range must(filepath.Glob(filepath.Join(p.Temp, "*", "*")))(t) {
		if text, _ := os.ReadFile(path); strings.Contains(string(text), "PRIVATE KEY") {
			t.Errorf("%s holds a key", path)
		}
	}
	agent.client.Transport.(*http.Transport).TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
	wantText(t, fmt.Sprint(agent.post("https://api.openai.com/", "").err), "certificate")
	agent.wantEnd(0)
}

func TestTheUpstreamHeaderReachesOnlyListedHosts(t *testing.T) {
	t.Parallel()
	p, internet := withInternet(t, "[[http]]\nhost = \"https://tools.invalid\"", echoTarget)
	agent := recordPuppet(t, p)
	const header = "X-Playhead-Upstream"
	for _, origin := range []string{
		"https://other.invalid", "http://api.anthropic.com", "https://api.anthropic.com:8443", "https://api.anthropic.com.invalid",
		"https://api.anthropic.com@other.invalid", "https://me@api.anthropic.com", "https://api.anthropic.com/path", "api.anthropic.com", "http://tools.invalid",
	} {
		wantEqual(t, "status for "+origin, agent.post("$PLAYHEAD_URL/v1/messages", "{}", header, origin).StatusCode, http.StatusForbidden)
	}
	wantEqual(t, "status for another provider's host", agent.post(messagesURL, "{}", header, "https://api.openai.com").StatusCode, http.StatusForbidden)
	wantEqual(t, "connections", len(internet.Hosts()), 0)

	wantEqual(t, "a provider", agent.post(messagesURL, "{}", header, "https://api.anthropic.com").body, "api.anthropic.com/v1/messages[] []")
	wantEqual(t, "a declared host", agent.post("$PLAYHEAD_URL/google/x", "", header, "https://tools.invalid").body, "tools.invalid/google/x[] []")
	agent.wantEnd(0, "2 calls")
}

func TestDeclaredHostsAreRecordedAsToolCalls(t *testing.T) {
	t.Parallel()
	handler := func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/chat/completions") {
			fmt.Fprint(w, `{"choices":[{"message":{"content":"routed"},"finish_reason":"stop"}]}`)
			return
		}
		w.Header().Set("Set-Cookie", "id=tasty")
		fmt.Fprint(w, r.URL.Path, len(r.Header.Get("X-House-Pass")), randomText(8))
	}
	local := httptest.NewServer(http.HandlerFunc(handler))
	defer local.Close()
	p, internet := withInternet(t, fmt.Sprintf("[[http]]\nhost = \"weather.invalid\"\n[[http]]\nhost = %q\n"+
		"[[provider]]\nhost = \"router.invalid\"\nformat = \"openai\"\n", local.URL), handler)
	play := func(agent *puppet) (answers string) {
		for _, address := range []string{"https://weather.invalid/a?city=Oslo", "http://weather.invalid/b", local.URL + "/c", "https://router.invalid/api/v1/chat/completions"} {
			pass := "sesame"
			if strings.Contains(address, "router") {
				pass = ""
			}
			answers += agent.post(address, "{}", "X-House-Pass", pass).body
		}
		agent.post(messagesURL, "{}") // with loopback taken out of NO_PROXY, this goes through the proxy too
		agent.wantEnd(0, "5 calls")
		return answers
	}
	live := play(recordPuppet(t, p))
	wantText(t, live, "/a6", "/b6", "/c6")
	calls := shownRun(t, p, "last").Calls
	wantEqual(t, "kinds", fmt.Sprintln(calls[0].Kind, calls[1].Kind, calls[2].Kind, calls[3].Kind, *calls[3].Provider, calls[3].Text), "tool tool tool model openai routed\n")
	if stored := storedText(t, p); strings.Contains(stored, "sesame") || strings.Contains(stored, "tasty") {
		t.Error("a declared host's request header or cookie was stored")
	}

	internet.Close()
	local.Close()
	p.WriteFile("playhead.toml", "") // the recording knows its hosts
	wantEqual(t, "the replay", play(replayPuppet(t, p, "--strict")), live)
	agent := replayPuppet(t, p)
	wantEqual(t, "status for another query", agent.post("https://weather.invalid/a?city=Rome", "{}").StatusCode, http.StatusForbidden)
	agent.wantEnd(1, "city=Oslo", "city=Rome")
}

func TestUploadsReplayWhateverTheirBoundary(t *testing.T) {
	t.Parallel()
	upload := func(agent *puppet, content string) puppetAnswer {
		boundary := randomText(30)
		return agent.post("$OPENAI_BASE_URL/files", fmt.Sprintf("--%s\r\nContent-Disposition: form-data; name=file\r\n\r\n%s\r\n--%[1]s--\r\n", boundary, content),
			"Content-Type", "multipart/form-data; boundary="+boundary)
	}
	p, _ := withUpstream(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, randomText(8)) })
	agent := recordPuppet(t, p)
	live := upload(agent, "\x00\xff")
	agent.wantEnd(0)
	wantEqual(t, "kind", shownRun(t, p, "last").Calls[0].Kind, trace.OtherCall)

	agent = replayPuppet(t, p)
	wantEqual(t, "status for another file", upload(agent, "\x00\xfe").StatusCode, http.StatusBadRequest)
	wantEqual(t, "the replay", upload(agent, "\x00\xff").body, live.body)
	agent.wantEnd(1, "in the body")
}

func TestLoginsAreNotStoredAndAReplayDoesWithoutThem(t *testing.T) {
	t.Parallel()
	p, internet := withInternet(t, "[[http]]\nhost = \"id.invalid\"", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"access_token":"fresh-token"}`)
	})
	const grant = "grant_type=refresh_token&refresh_token=old-token"
	agent := recordPuppet(t, p)
	for _, address := range []string{"https://oauth2.googleapis.com/token", "https://id.invalid/token", "https://api.anthropic.com/v1/oauth/token"} {
		wantText(t, agent.post(address, grant).body, "fresh-token")
	}
	agent.wantEnd(0)
	if stored := storedText(t, p); strings.Contains(stored, "fresh-token") || strings.Contains(stored, "old-token") {
		t.Error("a login was stored")
	}

	internet.Close()
	agent = replayPuppet(t, p)
	wantText(t, agent.post("https://oauth2.googleapis.com/token", grant).body, `"access_token":"playhead-replay-placeholder"`)
	wantText(t, agent.post("https://id.invalid/token", grant).body, `"expires_in":60`)
	wantEqual(t, "status for an agent's own login", agent.post("https://api.anthropic.com/v1/oauth/token", grant).StatusCode, http.StatusNotFound)
	agent.wantEnd(0, "identical (0 calls)")
}

func TestTheGuardBlocksOrReportsWhatHasNoRecording(t *testing.T) {
	t.Parallel()
	p, internet := withInternet(t, "", echoTarget)
	recordPuppet(t, p).wantEnd(0)

	agent := replayPuppet(t, p)
	wantText(t, fmt.Sprint(agent.post("https://push.invalid/", "").err), "Forbidden")
	wantText(t, agent.post("http://mail.invalid/", "").body, "mail.invalid:80", "--guard warn")
	agent.wantEnd(0, "push.invalid:443 (blocked), mail.invalid:80 (blocked)")
	wantEqual(t, "connections", len(internet.Hosts()), 0)

	agent = replayPuppet(t, p, "--guard", "warn")
	wantText(t, agent.post("https://push.invalid/", "").body, "push.invalid/")
	agent.wantEnd(0, "warning: reached with no recording: push.invalid:443")
}

func TestADeclaredHostsKeyParameterMayBeData(t *testing.T) {
	t.Parallel()
	p, _ := withInternet(t, "[[http]]\nhost = \"kv.invalid\"", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, len(r.URL.Query().Get("key")))
	})
	get := func(agent *puppet, key string) string { return agent.post("https://kv.invalid/?key="+key, "").body }
	p.Setenv("KV_KEY", "the-first-real-key")
	agent := recordPuppet(t, p)
	wantEqual(t, "the answers", get(agent, "sesame")+get(agent, "fig")+get(agent, "$KV_KEY"), "6318")
	agent.wantEnd(0)
	wantEqual(t, "whether a value is stored", strings.Contains(storedText(t, p), "sesame"), false)

	p.Setenv("KV_KEY", "another-longer-real-key")
	agent = replayPuppet(t, p, "--strict")
	wantEqual(t, "the answers", get(agent, "$KV_KEY")+get(agent, "fig")+get(agent, "banana"), "1836")
	agent.wantEnd(1, "call 3 (POST kv.invalid/) drifted", "in the query")
}

func TestClaudesHousekeepingIsNotStoredWhoeverStartedIt(t *testing.T) {
	t.Parallel()
	p, _ := withUpstream(t, echoModel)
	agent := recordPuppet(t, p)
	for _, path := range []string{"/api/event_logging/v2/batch", "/mcp-registry/v0/servers", "/api/v1/files"} {
		wantEqual(t, "the status of "+path, agent.post("$ANTHROPIC_BASE_URL"+path, "{}").StatusCode, http.StatusOK)
	}
	agent.wantEnd(0)
	if calls := shownRun(t, p, "last").Calls; len(calls) != 1 || calls[0].Path != "/api/v1/files" {
		t.Errorf("the calls are %+v", calls)
	}
}
