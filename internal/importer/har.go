package importer

import (
	"bytes"
	"errors"
	"iter"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/trace"
)

func harEntries(root gjson.Result) iter.Seq[entry] {
	list := root.Get("log.entries")
	if !list.IsArray() {
		return nil
	}
	file := harFile{creator: strings.ToLower(root.Get("log.creator.name").Str)}
	if file.creator == "playhead" {
		for page := range root.Get("log.pages").Values() {
			file.ownRun = page.Get("id").Str
		}
	}
	return func(yield func(entry) bool) {
		n := 0
		for item := range list.Values() {
			n++
			for e := range turnsOf(file.entry(item), item.Get("_webSocketMessages")) {
				if e.n = n; !yield(e) {
					return
				}
			}
		}
	}
}

// A harFile is what a file says about all of its entries.
type harFile struct {
	creator string
	ownRun  string // the last page of playhead's own export; those before it are the run's lineage
}

func (f harFile) entry(item gjson.Result) entry {
	request, response := item.Get("request"), item.Get("response")
	e := entry{
		method: request.Get("method").Str, url: request.Get("url").Str, status: int(response.Get("status").Int()),
		request:  message{request.Get("headers"), func() ([]byte, error) { return harContent(request.Get("postData")) }},
		response: message{response.Get("headers"), func() ([]byte, error) { return f.answer(item) }},
		started:  parseTime(item.Get("startedDateTime").Str), unordered: true, duration: milliseconds(item.Get("time").Float()),
	}
	timings := item.Get("timings")
	for _, phase := range [...]string{"blocked", "dns", "connect", "send", "wait"} {
		e.firstByte += milliseconds(timings.Get(phase).Float())
	}
	if own := item.Get("_playhead"); own.IsObject() {
		e.exported, e.unordered, e.provider = true, false, own.Get("provider").Str
		switch ending := trace.Ending(own.Get("ending").Str); ending {
		case trace.Clean, trace.Broken, trace.Abandoned, trace.Unreachable:
			e.ending = ending
		}
		if item.Get("pageref").Str != f.ownRun {
			e.unwanted = "it is of an earlier run in the export's lineage"
		}
	}
	return e
}

func (f harFile) answer(item gjson.Result) ([]byte, error) {
	content := item.Get("response.content")
	body, err := harContent(content)
	switch {
	case err != nil:
		return nil, err
	case len(body) == 0:
		return chromeEvents(item.Get("_eventSourceMessages")), nil
	case bytes.HasPrefix(body, []byte(`{"$type":"event-stream"`)): // LangChain's net-mocks
		return joined(gjson.GetBytes(body, "events.#.data"), fromText)
	case strings.HasPrefix(f.creator, "mitmproxy") && content.Get("mimeType").Str == "text/event-stream":
		// Without a charset, it has taken the stream for Latin-1.
		if original, is := asLatin1(string(body)); is && utf8.Valid(original) {
			return original, nil
		}
	}
	return body, nil
}

func harContent(content gjson.Result) ([]byte, error) {
	text := content.Get("text").Str
	encoding := strings.ToLower(first(content, "encoding", "_encoding").Str)
	decode := fromBase64
	switch {
	case text == "" && first(content, "_file", "_sha1").Exists():
		return nil, errors.New("is in a file of its own: have Playwright record with content: 'embed'")
	case encoding == "hex", content.Get("_isBinary").Bool(): // Polly before version 6
		decode = fromHex
	case encoding != "base64":
		return fromText(text)
	}
	if strings.HasPrefix(text, "[") { // Polly keeps the chunks apart
		return joined(gjson.Parse(text), decode)
	}
	if strings.HasPrefix(text, "{") { // it has been decoded since, and the label left on
		return fromText(text)
	}
	return decode(text)
}

// chromeEvents rebuilds a stream of which Chrome has kept only the events.
func chromeEvents(events gjson.Result) (stream []byte) {
	for event := range events.Values() {
		if data := event.Get("data").Str; data != "" { // a sanitized export has none
			stream = appendEvent(stream, event.Get("eventName").Str, data)
		}
	}
	return stream
}

func appendEvent(stream []byte, name, data string) []byte {
	if name != "" && name != "message" {
		stream = append(stream, "event: "+name+"\n"...)
	}
	return append(stream, "data: "+strings.ReplaceAll(data, "\n", "\ndata: ")+"\n\n"...)
}

// turnsOf yields an entry for each turn on a Responses WebSocket, as the sidecar
// records them. Any other entry is yielded as it is.
func turnsOf(socket entry, messages gjson.Result) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		turn := socket
		var stream *[]byte // the turn's answer; nil before the first
		for m := range messages.Values() {
			data, at := m.Get("data").Str, time.UnixMilli(int64(m.Get("time").Float()*1e3))
			switch sent := m.Get("type").Str == "send"; {
			case sent && gjson.Get(data, "type").Str == "response.create":
				if stream != nil && !yield(turn) {
					return
				}
				answer := new([]byte)
				stream, turn.started, turn.firstByte, turn.duration = answer, at, 0, 0
				turn.method, turn.status, turn.url = http.MethodPost, http.StatusOK, socketURL(socket.url)
				turn.request.body = func() ([]byte, error) { return []byte(data), nil }
				turn.response.body = func() ([]byte, error) { return *answer, nil }
			case !sent && stream != nil:
				if turn.duration = milliseconds(float64(at.Sub(turn.started).Milliseconds())); len(*stream) == 0 {
					turn.firstByte = turn.duration
				}
				*stream = appendEvent(*stream, "", data)
			}
		}
		yield(turn)
	}
}

// socketURL gives a handshake's URL the scheme of a WebSocket, as mitmproxy does not.
func socketURL(handshake string) string {
	if rest, found := strings.CutPrefix(handshake, "http"); found && len(rest) < longestURL {
		return "ws" + rest
	}
	return handshake
}
