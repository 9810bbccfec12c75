package export

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
)

// HAR returns the format HAR 1.2, with a page for each run and an entry for each
// call. version is playhead's own.
func HAR(version string) Format {
	return func(to io.Writer, st *store.Store, runs []trace.Run) error {
		type object = map[string]any
		var pages []object
		for _, run := range runs {
			title := cmp.Or(run.Name, run.Title, strings.Join(run.Command, " "))
			pages = append(pages, object{"id": run.ID, "title": title, "startedDateTime": timestamp(run.Started), "pageTimings": object{}})
		}
		w := newJSONWriter(to)
		w.raw(`{"log":{"version":"1.2","creator":`)
		w.line(object{"name": "playhead", "version": version})
		w.raw(`,"pages":`)
		w.line(pages)
		w.raw(`,"entries":[` + "\n")
		separator := ""
		for _, run := range runs {
			err := eachEntry(st, run, func(entry harEntry) error {
				w.raw(separator)
				w.line(entry)
				separator = ","
				return w.err
			})
			if err != nil {
				return err
			}
		}
		w.raw("]}}\n")
		return w.err
	}
}

func eachEntry(st *store.Store, run trace.Run, visit func(harEntry) error) error {
	calls, err := st.Calls(run.ID)
	if err != nil {
		return err
	}
	reader, err := st.Read(run.ID)
	if err != nil {
		return err
	}
	defer reader.Close()
	askers := view.NewAskers(reader, calls)
	for _, call := range calls {
		request, requestErr := reader.Request(call.N)
		response, responseErr := reader.Response(call.N)
		if err := errors.Join(requestErr, responseErr); err != nil {
			return err
		}
		entry := entryOf(run, call, request, response)
		entry.Call.Tool, entry.Call.AskedBy = view.ToolName(call), askers.Of(call.N)
		if err := visit(entry); err != nil {
			return err
		}
	}
	return nil
}

type harEntry struct {
	Page     string             `json:"pageref"`
	Started  string             `json:"startedDateTime"`
	Time     float64            `json:"time"`
	Request  harRequest         `json:"request"`
	Response harResponse        `json:"response"`
	Cache    struct{}           `json:"cache"`
	Timings  map[string]float64 `json:"timings"`
	Comment  string             `json:"comment"`
	Call     harCall            `json:"_playhead"`
}

// harCall is what an import could not tell from the rest of an entry.
type harCall struct {
	Provider string       `json:"provider"` // empty for a tool call
	Ending   trace.Ending `json:"ending"`
	Tool     string       `json:"tool,omitempty"`
	AskedBy  int          `json:"asked_by,omitempty"` // the number in that call's comment
}

type harMessage struct {
	Version     string    `json:"httpVersion"`
	Cookies     []harPair `json:"cookies"` // none is ever stored
	Headers     []harPair `json:"headers"`
	HeadersSize int       `json:"headersSize"`
	BodySize    int       `json:"bodySize"`
}

type harRequest struct {
	Method string `json:"method"`
	URL    string `json:"url"`
	harMessage
	Query []harPair    `json:"queryString"`
	Body  *harPostData `json:"postData,omitempty"`
}

type harPostData struct {
	Type     string `json:"mimeType"`
	Text     string `json:"text"`
	Encoding string `json:"_encoding,omitempty"` // the format has none for a request
}

type harResponse struct {
	Status     int    `json:"status"`
	StatusText string `json:"statusText"`
	harMessage
	Content  harContent `json:"content"`
	Redirect string     `json:"redirectURL"`
}

type harContent struct {
	Size     int    `json:"size"`
	Type     string `json:"mimeType"`
	Text     string `json:"text"`
	Encoding string `json:"encoding,omitempty"`
}

type harPair struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func entryOf(run trace.Run, call trace.Call, request chunk.Request, response chunk.Response) harEntry {
	wait := min(call.FirstByte, call.Duration)
	entry := harEntry{
		Page: run.ID, Started: timestamp(run.Started.Add(call.Started)), Time: milliseconds(call.Duration),
		Timings: map[string]float64{"send": 0, "wait": milliseconds(wait), "receive": milliseconds(call.Duration - wait)},
		Comment: fmt.Sprintf("call %d", call.N), Call: harCall{Provider: call.Provider, Ending: call.Ending},
	}
	if !call.Complete() {
		entry.Comment += ", " + string(call.Ending)
	}

	_, rawQuery, _ := strings.Cut(call.Path, "?")
	query, _ := url.ParseQuery(rawQuery) // the URL has any part that cannot be read
	entry.Request = harRequest{Method: call.Method, URL: call.Origin + call.Path, harMessage: messageOf(request.Header), Query: pairs(query)}
	if body := request.Body.Bytes(); len(body) > 0 {
		text, encoding := encode(body)
		entry.Request.Body = &harPostData{request.Header.Get("Content-Type"), text, encoding}
	}

	text, encoding := encode(response.Body)
	entry.Response = harResponse{
		Status: call.Status, StatusText: http.StatusText(call.Status), harMessage: messageOf(response.Header),
		Content:  harContent{len(response.Body), response.Header.Get("Content-Type"), text, encoding},
		Redirect: response.Header.Get("Location"),
	}
	return entry
}

// messageOf says that the sizes on the wire are not known.
func messageOf(h http.Header) harMessage {
	return harMessage{Version: "HTTP/1.1", Cookies: []harPair{}, Headers: pairs(h), HeadersSize: -1, BodySize: -1}
}

func pairs(values map[string][]string) []harPair {
	all := []harPair{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		for _, value := range values[name] {
			all = append(all, harPair{name, value})
		}
	}
	return all
}

func encode(body []byte) (text, encoding string) {
	if utf8.Valid(body) && !slices.Contains(body, 0) {
		return string(body), ""
	}
	return base64.StdEncoding.EncodeToString(body), "base64"
}

func timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1e3 }
