package provider

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/trace"
)

// TestCaptures reads traffic that other projects recorded from the real
// services. It is theirs, so it lies beside the module and may be absent.
func TestCaptures(t *testing.T) {
	const moduleRoot = "../.."
	folder := filepath.Join(moduleRoot, "../shared/captures")
	manifest, err := os.ReadFile(filepath.Join(folder, "manifest.json"))
	if errors.Is(err, fs.ErrNotExist) {
		t.Log("there are no captures to read")
		return
	} else if err != nil {
		t.Fatal(err)
	}
	for entry := range gjson.ParseBytes(manifest).Values() {
		t.Run(entry.Get("file").Str, func(t *testing.T) {
			file, err := os.ReadFile(filepath.Join(folder, entry.Get("file").Str))
			if err != nil {
				t.Fatal(err)
			}
			var got, want []string
			for exchange := range first(gjson.ParseBytes(file), "log.entries", "http_interactions", "interactions", "@this").Values() {
				if call, ok := readExchange(t, exchange); ok {
					got = append(got, call)
				}
			}
			for call := range entry.Get("calls").Values() {
				want = append(want, expectedCall(call))
			}
			if got, want := strings.Join(got, "\n"), strings.Join(want, "\n"); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
		})
	}
}

const callSummary = "%s %s stream=%t failed=%t finished=%t %s/%s/%s %v %q"

func expectedCall(call gjson.Result) string {
	tokens := func(name string) string { return describeCount(count(call.Get(name))) }
	return fmt.Sprintf(callSummary, call.Get("provider"), call.Get("model"), call.Get("stream").Bool(), call.Get("status").Int() != 200, true,
		tokens("input_tokens"), tokens("cached_tokens"), tokens("output_tokens"), call.Get("tool_calls").Array(), call.Get("text").Str)
}

// readExchange takes an entry of a HAR, nock or VCR file.
func readExchange(t *testing.T, exchange gjson.Result) (summary string, isCall bool) {
	url := cmp.Or(first(exchange, "request.url", "request.uri").Str, exchange.Get("scope").Str+exchange.Get("path").Str)
	url, _, _ = strings.Cut(strings.TrimPrefix(url, "https://"), "?")
	host, path, _ := strings.Cut(url, "/")
	endpoint := Identify(first(exchange, "request.method", "method").Str, "/"+path)
	if !endpoint.Generates {
		return "", false
	}
	// Recorders leave placeholders, such as <AWS_REGION>, in hosts.
	provider, _ := ByHost(strings.NewReplacer("<", "", ">", "", ":443", "").Replace(host))
	head := endpoint.Format.Head([]byte(first(exchange, "request.postData.text", "request.body.string", "request.body", "body").String()))
	a := endpoint.Format.Answer(responseBody(t, exchange))
	var tools []string
	for _, block := range a.Blocks {
		if block.Kind == trace.ToolUse {
			tools = append(tools, block.Name)
		}
	}
	text := []rune(a.Text())
	return fmt.Sprintf(callSummary, provider.Name, cmp.Or(a.Model, head.Model, endpoint.Model), head.Stream || endpoint.Stream, a.Error != "", a.Finished,
		describeCount(a.Usage.Input), describeCount(a.Usage.Cached), describeCount(a.Usage.Output), tools, string(text[:min(40, len(text))])), true
}

func responseBody(t *testing.T, exchange gjson.Result) []byte {
	stored := first(exchange, "response.content.text", "response.body.base64_string", "response.body.string", "response")
	if strings.HasPrefix(stored.Str, `["`) {
		stored = gjson.Parse(stored.Str)
	}
	var body []byte
	for chunk := range each(stored) {
		decoded, err := hex.DecodeString(chunk.String())
		if err != nil {
			decoded, err = base64.StdEncoding.DecodeString(chunk.String())
		}
		if err != nil {
			decoded = []byte(chunk.String())
		}
		body = append(body, decoded...)
	}
	if unzipped, err := gzip.NewReader(bytes.NewReader(body)); err == nil {
		if body, err = io.ReadAll(unzipped); err != nil {
			t.Fatal(err)
		}
	}
	return body
}
