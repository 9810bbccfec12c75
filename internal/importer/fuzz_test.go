package importer

import (
	"strings"
	"testing"

	"golang.org/x/net/http/httpguts"

	"github.com/playhead/playhead/internal/termtext"
)

func FuzzHAR(f *testing.F)  { fuzz(f, "har") }
func FuzzNock(f *testing.F) { fuzz(f, "nock") }
func FuzzVCR(f *testing.F)  { fuzz(f, "vcr") }

// fuzz holds that whatever Read accepts can be stored, and is safe to show and to serve.
func fuzz(f *testing.F, format string) {
	for _, s := range dialects() {
		if s.format == format {
			f.Add(s.file)
		}
	}
	f.Fuzz(func(t *testing.T, file string) {
		capture, err := Read(strings.NewReader(file), Options{Format: format, All: true})
		if err != nil {
			return
		}
		for heard, err := range capture.exchanges {
			request := heard.Request
			if line := request.Method + request.URL.Host + request.Path + request.Query; err != nil || strings.ContainsFunc(line, termtext.Unsafe) {
				t.Fatalf("accepted %q: %v", line, err)
			}
			if heard.Arrived.Before(capture.calls[0].started) || heard.FirstByte < 0 || heard.Duration < heard.FirstByte {
				t.Fatalf("the times are out of order: %+v", heard)
			}
			for name, values := range heard.Header {
				if !httpguts.ValidHeaderFieldName(name) || len(name) > longestName || !httpguts.ValidHeaderFieldValue(strings.Join(values, "")) {
					t.Fatalf("accepted the header %q: %q", name, values)
				}
			}
		}
	})
}

func TestAFileThatIsCutAnywhereIsSaidToBe(t *testing.T) {
	file := har("gzip", `"text":`+quoted(answer), `"time":-1.5e2,"cache":null,"a":"\u00e9",`)
	for end := 1; end < len(file); end++ {
		if _, err := Read(strings.NewReader(file[:end]), Options{Format: "har"}); err == nil || !strings.Contains(err.Error(), "cut off") {
			t.Fatalf("%s gave %v", file[:end], err)
		}
	}
}
