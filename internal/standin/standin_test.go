package standin

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/secret"
	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/vault"
)

func newRequest(t *testing.T, method, address, body string) *sidecar.Request {
	t.Helper()
	target, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return &sidecar.Request{Method: method, URL: target, Path: target.EscapedPath(), Header: http.Header{}, Body: []byte(body)}
}

func TestAServerReadsTheValueWhateverItsCharacters(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(3, 4)), []rune(`aZ9+/=&%"\:<é #?`)
	for range 500 {
		value, standIn := "v", mint()
		for range random.IntN(40) {
			value += string(alphabet[random.IntN(len(alphabet))])
		}
		request := newRequest(t, "POST", "https://a.test/?a=b&k="+standIn, `{"k":"`+standIn+`"}`)
		(&http.Request{Header: request.Header}).SetBasicAuth(strings.Repeat("u", random.IntN(4)), standIn)
		form := newRequest(t, "POST", "https://a.test/", "k="+standIn+"&a=b")
		form.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		sent := clone(request)
		for _, place := range find(request, standIn) {
			swap(sent, place, standIn, value)
		}
		swap(form, vault.Body, standIn, value)

		var body struct{ K string }
		_ = json.Unmarshal(sent.Body, &body)
		fields, _ := url.ParseQuery(string(form.Body))
		_, password, _ := (&http.Request{Header: sent.Header}).BasicAuth()
		if password != value || sent.URL.Query().Get("k") != value || body.K != value || fields.Get("k") != value {
			t.Fatalf("%q went as %v %v %s and %s", value, sent.Header, sent.URL, sent.Body, form.Body)
		}
		if len(find(request, standIn)) != 3 {
			t.Fatal("the request that is stored has changed")
		}
	}
}

func TestAValueCannotAddAHeader(t *testing.T) {
	request := newRequest(t, "GET", "https://a.test/", "")
	request.Header.Set("X-Key", "standIn")
	if swap(request, vault.Header, "standIn", "a\r\nX-Other: b") {
		t.Error("a line break went into a header")
	}
}

const echoed = "r3al/value-0123456789"

func echo(encoding string, body io.Reader) (*http.Response, error) {
	var echoes secret.Set
	echoes.Replace(echoed, "standIn")
	return sendMasked(&sidecar.Request{URL: &url.URL{}, Header: http.Header{}}, func(*sidecar.Request) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Encoding": {encoding}}, ContentLength: 1, Body: io.NopCloser(body)}, nil
	}, &echoes)
}

func TestAnEchoIsMaskedUnderEachEncodingAndCut(t *testing.T) {
	writers := map[string]func(io.Writer) io.WriteCloser{
		"gzip":    func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) },
		"deflate": func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) },
		"br":      func(w io.Writer) io.WriteCloser { return brotli.NewWriter(w) },
		"zstd": func(w io.Writer) io.WriteCloser {
			encoder, _ := zstd.NewWriter(w)
			return encoder
		},
	}
	for _, encodings := range []string{"", "gzip", "deflate", "br", "zstd", "gzip, br"} {
		body := []byte("r3al " + echoed + url.QueryEscape(echoed) + ` r3al\/value-0123456789 r3al/`)
		for encoding := range strings.FieldsSeq(strings.ReplaceAll(encodings, ",", "")) {
			var packed bytes.Buffer
			writer := writers[encoding](&packed)
			_, _ = writer.Write(body)
			writer.Close()
			body = packed.Bytes()
		}
		response, _ := echo(encodings, iotest.OneByteReader(bytes.NewReader(body)))
		got, err := io.ReadAll(iotest.OneByteReader(response.Body))
		if err != nil || string(got) != "r3al standInstandIn standIn r3al/" || response.Header.Get("Content-Encoding") != "" {
			t.Errorf("under %q: got %q, %v", encodings, got, err)
		}
		response.Body.Close()
	}
}

func TestWhatCannotBeMaskedIsWithheld(t *testing.T) {
	if response, _ := echo("compress", strings.NewReader(echoed)); response.StatusCode != http.StatusBadGateway {
		t.Errorf("an unknown encoding got %d", response.StatusCode)
	}
	broken := errors.New("broken")
	response, _ := echo("", io.MultiReader(strings.NewReader("a "+echoed[:len(echoed)-1]), iotest.ErrReader(broken)))
	if got, err := io.ReadAll(response.Body); string(got) != "a " || !errors.Is(err, broken) {
		t.Errorf("an answer that broke off gave %q, %v", got, err)
	}
}

func TestWhichCallsDestroy(t *testing.T) {
	const repo = "https://api.github.com/repos/acme/app"
	own := []config.Destructive{{Host: "*.pay.test", Path: "/v1/*/cancel"}, {Host: "db.test", Method: "GET", Path: "/drop/{table...}", Does: "drop {table}"}}
	for _, c := range []struct{ method, address, body, want string }{
		{"GET", repo, "", ""},
		{"POST", repo + "/issues", `{"title":"delete it","name":"x"}`, ""},
		{"PATCH", repo, `{"description":"\"private\": x"}`, ""},
		{"PATCH", repo + "/git/refs/heads/main", `{"sha":"1","force":false}`, ""},
		{"POST", "https://api.github.com/graphql", `{"query":"mutation { addComment(input:{}) { id } }"}`, ""},
		{"GET", "https://eu.pay.test/v1/a/cancel", "", ""},
		{"POST", "https://eu.pay.test/v1/a/b/cancel", "", ""},
		{"POST", "https://a.test/repos/acme/app/transfer", "", ""},
		{"DELETE", "https://a.test/x", "", "delete a.test/x"},
		{"POST", "https://a.test/x?_method=delete", "", "delete a.test/x"},
		{"DELETE", repo + "/", "", "delete the repository acme/app"},
		{"DELETE", repo + "/git/refs/heads/feature/x", "", "delete the branch feature/x of acme/app"},
		{"DELETE", repo + "/labels/bug", "", "delete api.github.com/repos/acme/app/labels/bug"},
		{"PATCH", repo + "/git/refs/heads/main", `{"\u0066orce" : true}`, "force heads/main"},
		{"PATCH", repo, `{"private":false}`, "who can see acme/app"},
		{"POST", repo + "/x/..//%54ransfer", "", "give acme/app to another owner"},
		{"POST", "https://api.github.com/repositories/7/transfer", "", "another owner"},
		{"POST", "https://git.corp.test/api/v3/repos/acme/app/transfer", "", "another owner"},
		{"PUT", repo + "/branches/main/protection", "", "protection of the branch main"},
		{"POST", "https://api.github.com/graphql", `{"query":"mutation {\ndeleteIssue(input:{}) { id } }"}`, "mutation deleteIssue"},
		{"POST", "https://eu.pay.test/v1/a/cancel", "", "eu.pay.test/v1/a/cancel"},
		{"GET", "https://db.test/drop/a/b", "", "drop a/b"},
	} {
		got := consequence(newRequest(t, c.method, c.address, c.body), own)
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s %s %s: got %q, want %q", c.method, c.address, c.body, got, c.want)
		}
	}
}

func TestWhereAModelKeyMayGo(t *testing.T) {
	route := func(address, provider, namedFor string, fromProject bool) sidecar.Route {
		return sidecar.Route{Upstream: newRequest(t, "", address, "").URL, Provider: provider, NamedFor: namedFor, FromProject: fromProject}
	}
	routes := []sidecar.Route{
		route("https://cloned.test", "anthropic", "anthropic", true),
		route("http://localhost:4000", "openai", "openai", false),
		route("https://generativelanguage.googleapis.com", "google", "google", false),
	}
	env := environ.Env{"AZURE_OPENAI_ENDPOINT": "https://mine.openai.azure.com"}
	for _, c := range []struct {
		name, address string
		want          bool
	}{
		{"ANTHROPIC_API_KEY", "https://api.anthropic.com", true},
		{"ANTHROPIC_API_KEY", "https://declared.test", true},
		{"ANTHROPIC_API_KEY", "https://api.anthropic.com:8443", false},
		{"ANTHROPIC_API_KEY", "https://cloned.test", false},
		{"ANTHROPIC_API_KEY", "http://localhost:4000", false},
		{"OPENAI_API_KEY", "http://localhost:4000", true},
		{"OPENAI_API_KEY", "https://declared.test", false},
		{"GROQ_API_KEY", "https://generativelanguage.googleapis.com", false},
		{"AZURE_OPENAI_API_KEY", "https://mine.openai.azure.com", true},
		{"AZURE_OPENAI_API_KEY", "https://theirs.openai.azure.com", false},
		{"AWS_BEARER_TOKEN_BEDROCK", "https://bedrock-runtime.us-east-1.amazonaws.com", true},
		{"AWS_BEARER_TOKEN_BEDROCK", "https://bedrock-runtime.s3.amazonaws.com", false},
	} {
		var keeper Keeper
		keeper.ForModelKey(c.name, echoed)
		keeper.BindModelKeys(env, routes, []sidecar.Host{{Scheme: "https", Pattern: "declared.test", Port: "443", Provider: "anthropic"}})
		if got := keeper.Reads(newRequest(t, "", c.address, "").URL); got != c.want {
			t.Errorf("%s to %s: got %t", c.name, c.address, got)
		}
	}
}
