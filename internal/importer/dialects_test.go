package importer

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
	"pgregory.net/rapid"

	"github.com/playhead/playhead/internal/tape"
)

const (
	chatURL = "https://api.openai.com/v1/chat/completions"
	asked   = `{"model":"gpt-5","messages":[{"role":"user","content":"Grüße?"}]}`
	answer  = `{"id":"1","choices":[{"message":{"content":"Grüße ✓"}}]}`
	stream  = "data: " + answer + "\n\ndata: [DONE]\n\n"
	frames  = "\x00\x00\x00\x10\x00\x00\x00\x00\x05\xc2\x48\xeb\x7d\x98\xc8\xff"
)

var encodings = []string{"gzip", "deflate", "raw deflate", "br", "zstd"}

func compress(encoding, text string) string {
	var out bytes.Buffer
	var w io.WriteCloser
	switch encoding {
	case "gzip":
		w = gzip.NewWriter(&out)
	case "deflate":
		w = zlib.NewWriter(&out)
	case "raw deflate":
		w, _ = flate.NewWriter(&out, flate.BestSpeed)
	case "br":
		w = brotli.NewWriterLevel(&out, 1)
	case "zstd":
		w, _ = zstd.NewWriter(&out)
	}
	_, _ = io.WriteString(w, text)
	w.Close()
	return out.String()
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

func inBase64(text string) string { return quoted(base64.StdEncoding.EncodeToString([]byte(text))) }
func inHex(text string) string    { return quoted(hex.EncodeToString([]byte(text))) }

func inLatin1(text string) string {
	var runes []rune
	for _, b := range []byte(text) {
		runes = append(runes, rune(b))
	}
	return quoted(string(runes))
}

// har returns a file of one entry, with the fields of its content and any more of the entry's own.
func har(encoding, content, more string) string {
	return `{"log":{"creator":{"name":"mitmproxy"},"entries":[{` + more + `"request":{"method":"POST","url":"` + chatURL + `","postData":{"text":` + quoted(asked) + `}},
		"response":{"status":200,"headers":[{"name":"content-ENCODING","value":"` + encoding + `"}],"content":{` + content + `}}}]}}`
}

func nock(response string) string {
	return `{"scope":"https://api.openai.com:443","method":"post","path":"/v1/chat/completions","body":` + asked + `,"status":200,"response":` + response + `}`
}

func cassette(list, request, response string) string {
	entries := `[{"request":{"method":"post",` + request + `},"response":{` + response + `}}]`
	if list == "" {
		return entries
	}
	return `{"` + list + `":` + entries + `}`
}

type sample struct{ format, file, want string }

func dialects() map[string]sample {
	zipped := compress("gzip", answer)
	uri, url := `"uri":"`+chatURL+`",`, `"url":"`+chatURL+`",`
	plainRequest := `"body":` + quoted(asked)
	events := `[{"eventName":"message","data":` + quoted(answer) + `},{"data":"[DONE]"}]`
	pieces := `{"$type":"event-stream","events":[{"data":` + quoted(stream[:9]) + `},{"data":` + quoted(stream[9:]) + `}]}`
	return map[string]sample{
		"a browser leaves Content-Encoding on": {"har", har("br", `"text":`+quoted(answer), ""), answer},
		"Charles writes JSON in base64":        {"har", har("gzip", `"encoding":"base64","text":`+inBase64(answer), ""), answer},
		"a sanitizer has taken the header off": {"har", har("", `"encoding":"base64","text":`+inBase64(compress("br", answer)), ""), answer},
		"Chrome has only the events":           {"har", har("", `"size":0`, `"_eventSourceMessages":`+events+`,`), stream},
		"Polly keeps chunks":                   {"har", har("gzip", `"encoding":"base64","text":`+quoted("["+inBase64(zipped[:7])+","+inBase64(zipped[7:])+"]"), ""), answer},
		"Polly 5 keeps them in hex":            {"har", har("gzip", `"_isBinary":true,"text":`+quoted("["+inHex(zipped)+"]"), ""), answer},
		"mitmproxy reads a stream as Latin-1":  {"har", har("", `"mimeType":"text/event-stream","text":`+inLatin1(stream), ""), stream},
		"mitmproxy reads frames as Latin-1":    {"har", har("", `"text":`+inLatin1(frames), ""), frames},
		"net-mocks wraps a stream":             {"har", har("<redacted>", `"text":`+quoted(pieces), ""), stream},

		"nock parses JSON":         {"nock", "[" + nock(strings.ReplaceAll(answer, ":", ": ")) + "]", answer},
		"nock parses an array":     {"nock", "[" + nock("["+answer+"]") + "]", "[" + answer + "]"},
		"nock keeps a stream":      {"nock", "[" + nock(quoted(stream)) + "]", stream},
		"nock keeps chunks in hex": {"nock", "[" + nock("["+inHex(zipped[:5])+","+inHex(zipped[5:])+"]") + "]", answer},
		"nock keeps frames in hex": {"nock", nock(inHex(frames)), frames},
		"nock prints its objects":  {"nock", "\n" + nockSeparator + "\n" + nock(answer) + "\n" + nockSeparator + "\n1 passing\n", answer},

		"VCR":           {"vcr", cassette("http_interactions", uri+`"body":{"string":`+quoted(asked)+`}`, `"status":{"code":200},"body":{"base64_string":`+inBase64(answer)+`}`), answer},
		"Betamax":       {"vcr", cassette("http_interactions", uri+`"body":{"base64_string":`+inBase64(asked)+`}`, `"status":{"code":200},"body":{"string":"","base64_string":`+inBase64(zipped)+`}`), answer},
		"R's vcr":       {"vcr", cassette("http_interactions", uri+plainRequest, `"status":{"status_code":"200"},"body":{"string":`+quoted(answer)+`}`), answer},
		"vcrpy":         {"vcr", cassette("interactions", uri+plainRequest, `"status":{"code":200},"body":{"string":{"base64_string":`+inBase64(zipped)+`}}`), answer},
		"vcrpy's httpx": {"vcr", cassette("interactions", uri+plainRequest, `"status_code":200,"content":`+quoted(answer)), answer},
		"Pydantic AI":   {"vcr", cassette("interactions", uri+`"parsed_body":`+asked, `"status":{"code":200},"parsed_body":`+answer), answer},
		"go-vcr":        {"vcr", cassette("interactions", url+plainRequest, `"status":"200 OK","code":200,"body":`+quoted(answer)), answer},
		"ExVCR":         {"vcr", cassette("", url+`"body":"","request_body":`+quoted(asked), `"status_code":200,"body":`+quoted(answer)), answer},
		"Azure's test proxy": {"vcr", `{"Entries":[{"RequestMethod":"POST","RequestUri":"` + chatURL + `","RequestBody":` + asked +
			`,"StatusCode":200,"ResponseBody":[` + quoted(stream[:9]) + "," + quoted(stream[9:]) + `]}]}`, stream},
	}
}

type fataler interface{ Fatalf(string, ...any) }

func heardIn(t fataler, format, file string) (all []tape.Overheard) {
	capture, err := Read(strings.NewReader(file), Options{Format: format})
	if err != nil {
		t.Fatalf("%v: %+v", err, capture)
	}
	for heard, err := range capture.exchanges {
		if err != nil {
			t.Fatalf("%v", err)
		}
		all = append(all, heard)
	}
	return all
}

func TestEachDialectGivesTheBytesThatPassed(t *testing.T) {
	for name, s := range dialects() {
		t.Run(name, func(t *testing.T) {
			heard := heardIn(t, s.format, s.file)[0]
			got := fmt.Sprintf("%s %s %s %d %v %q", heard.Request.Method, heard.Request.Provider, heard.Request.Body, heard.Status, heard.Header, heard.Body)
			if want := fmt.Sprintf("POST openai %s 200 map[] %q", asked, s.want); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		})
	}
}

func TestAnyTextComesOutOfAnyEncoding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := `{"text":` + quoted(rapid.String().Draw(t, "text")) + `}`
		encoding := rapid.SampledFrom(encodings).Draw(t, "encoding")
		body := text
		if rapid.Bool().Draw(t, "still compressed") {
			body = compress(encoding, text)
		}
		file := har(strings.TrimPrefix(encoding, "raw "), `"encoding":"base64","text":`+inBase64(body), "")
		if got := heardIn(t, "har", file)[0].Body; string(got) != text {
			t.Fatalf("got %q, want %q", got, text)
		}
	})
}

func TestHeadersInEveryShape(t *testing.T) {
	for _, shape := range []string{
		`{"x-a":["1","2"],"X-B":3,"Set-Cookie":"a=b"}`,
		`["x-a","1","X-A",2,"x-b",["3"],"set-cookie","a=b"]`,
		`[["x-a","1"],["x-a","2"],["x-b","3"],[":path","/?key=k"]]`,
		`[{"name":"x-a","value":"1"},{"name":"x-a ","value":{"base64_string":"Mg=="}},{"name":"x-b","value":"3"},{"name":"X-Auth-Token ","value":"t"}]`,
	} {
		file := strings.Replace(nock(answer), "{", `{"rawHeaders":`+shape+`,`, 1)
		if got := fmt.Sprint(heardIn(t, "nock", file)[0].Header); got != "map[X-A:[1 2] X-B:[3]]" {
			t.Errorf("%s gave %s", shape, got)
		}
	}
}

func TestEachTurnOnAWebSocketIsACall(t *testing.T) {
	message := func(kind string, at int, data string) string {
		return fmt.Sprintf(`{"type":%q,"time":%d,"data":%q}`, kind, 1_750_000_000+at, data)
	}
	const create = `{"type":"response.create"}`
	messages := []string{message("receive", 0, "hello"), message("send", 1, create), message("receive", 2, "a"), message("receive", 4, "b"), message("send", 5, create), message("receive", 6, "c")}
	var got []string
	for _, heard := range heardIn(t, "har", `{"log":{"entries":[{"request":{"method":"GET","url":"https://api.openai.com/v1/responses"},
		"response":{"status":101},"_webSocketMessages":[`+strings.Join(messages, ",")+`]}]}}`) {
		got = append(got, fmt.Sprintf("%s %d %v %v %q", heard.Request.Body, heard.Request.Form, heard.FirstByte, heard.Duration, heard.Body))
	}
	if want := `[` + create + ` 2 1s 3s "data: a\n\ndata: b\n\n" ` + create + ` 2 1s 1s "data: c\n\n"]`; fmt.Sprint(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestACallWithoutItsWholeRequestIsKeptWithAWarning(t *testing.T) {
	for want, request := range map[string]string{"has no body": "null", "is cut short": quoted(asked[:20])} {
		capture, err := Read(strings.NewReader(strings.Replace(nock(answer), asked, request, 1)), Options{Format: "nock"})
		if err != nil || len(capture.Flaws) != 1 || !strings.Contains(capture.Flaws[0].Reason, want) {
			t.Errorf("got %v and %+v, want %q", err, capture, want)
		}
	}
}

func TestABodyThatCannotBeReadIsNamed(t *testing.T) {
	zipped := compress("gzip", answer)
	for want, content := range map[error]string{
		errNotBase64: `"encoding":"base64","text":"@@"`,
		errMangled:   `"text":` + quoted(zipped),
		errNotUTF8:   "\"text\":\"Gr\xfc\xdfe\"",
		errDamaged:   `"encoding":"base64","text":` + inBase64(zipped[:10]+"\xff\xff\xff\xff"),
	} {
		capture, err := Read(strings.NewReader(har("gzip", content, "")), Options{Format: "har"})
		if !errors.Is(err, errNoCalls) || capture.Skipped[0].Reason != "its answer "+want.Error() {
			t.Errorf("got %v and %+v, want %v", err, capture, want)
		}
	}
}
