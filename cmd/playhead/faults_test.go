package main

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/playhead/playhead/internal/trace"
)

const streamedPrompt = `{"model":"claude-sonnet-4-5","stream":true,"messages":[{"role":"user","content":"hi"}]}`

// anthropicEvents returns a stream with a text delta for each piece.
func anthropicEvents(pieces ...string) []string {
	event := func(kind, fields string) string {
		return fmt.Sprintf("event: %s\ndata: {\"type\":\"%[1]s\"%s}\n\n", kind, fields)
	}
	events := []string{
		event("message_start", `,"message":{"id":"msg_1","model":"claude-sonnet-4-5","usage":{"input_tokens":10,"output_tokens":1}}`),
		event("content_block_start", `,"index":0,"content_block":{"type":"text","text":""}`),
	}
	for _, piece := range pieces {
		events = append(events, event("content_block_delta", `,"index":0,"delta":{"type":"text_delta","text":`+jsonText(piece)+`}`))
	}
	return append(events, event("message_delta", `,"delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":42}`), event("message_stop", ""))
}

func anthropicStream(pieces ...string) string { return strings.Join(anthropicEvents(pieces...), "") }

func sendNow(w http.ResponseWriter, pieces ...string) {
	for _, piece := range pieces {
		_, _ = io.WriteString(w, piece)
		w.(http.Flusher).Flush()
	}
}

func readExactly(t *testing.T, r io.Reader, want string) {
	t.Helper()
	got := make([]byte, len(want))
	if _, err := io.ReadFull(r, got); err != nil || string(got) != want {
		t.Fatalf("read %q, %v; want %q", got, err, want)
	}
}

func TestEachPieceOfAStreamPassesAtOnce(t *testing.T) {
	t.Parallel()
	stream := anthropicStream("€ and 🙂", strings.Repeat("long ", 400_000))
	euro, emoji := strings.Index(stream, "€")+1, strings.Index(stream, "🙂")+2
	pieces := []string{stream[:euro], stream[euro:emoji], stream[emoji:]}
	seen := make(chan struct{})
	p, _ := withUpstream(t, func(w http.ResponseWriter, _ *http.Request) {
		for _, piece := range pieces {
			sendNow(w, piece)
			<-seen
		}
	})
	agent := recordPuppet(t, p)
	response := must(agent.client.Do(agent.request(messagesURL, streamedPrompt)))(t)
	for _, piece := range pieces {
		readExactly(t, response.Body, piece)
		seen <- struct{}{}
	}
	wantEqual(t, "the rest", string(must(io.ReadAll(response.Body))(t)), "")
	agent.wantEnd(0)

	call := shownRun(t, p, "last").Calls[0]
	wantEqual(t, "the call", fmt.Sprintf("%.7s %d %t", call.Text, *call.OutputTokens, call.Complete), "€ and 🙂 42 true")
	wantEqual(t, "the replay", replayPuppet(t, p).post(messagesURL, streamedPrompt).body, stream)
}

func TestAnAgentThatHangsUpKeepsWhatArrived(t *testing.T) {
	t.Parallel()
	events := anthropicEvents("one", "two")
	released := make(chan struct{})
	p, _ := withUpstream(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		sendNow(w, events[:must(strconv.Atoi(r.Header.Get("Events")))(t)]...)
		<-r.Context().Done()
		released <- struct{}{}
	})
	hangUp := func(agent *puppet, after int) {
		response := must(agent.client.Do(agent.request(messagesURL, streamedPrompt, "Events", strconv.Itoa(after))))(t)
		readExactly(t, response.Body, strings.Join(events[:after], ""))
		response.Body.Close()
	}
	agent := recordPuppet(t, p)
	for _, after := range []int{3, len(events)} {
		hangUp(agent, after)
		<-released
	}
	agent.wantEnd(0)

	calls := shownRun(t, p, "last").Calls
	wantEqual(t, "the call that was cut", fmt.Sprintln(calls[0].Complete, calls[0].Ending, calls[0].Text, calls[0].OutputTokens, calls[0].Cost), "false abandoned one <nil> <nil>\n")
	wantEqual(t, "complete, when the agent left at the last event", calls[1].Complete, true)

	agent = replayPuppet(t, p)
	hangUp(agent, 3)
	hangUp(agent, len(events))
	agent.wantEnd(0, "identical")
}

func TestAnUpstreamThatDiesOrStallsBreaksTheStream(t *testing.T) {
	t.Parallel()
	start := strings.Join(anthropicEvents("one")[:3], "")
	raw := func(head, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			fmt.Fprintf(conn, "HTTP/1.1 200 OK\r\n%s\r\n\r\n%s", head, body)
			conn.Close()
		}
	}
	for name, upstream := range map[string]http.HandlerFunc{
		"between chunks":           raw("Transfer-Encoding: chunked", fmt.Sprintf("%x\r\n%s\r\n", len(start), start)),
		"short of its length":      raw("Content-Length: 9999", start),
		"with no length or chunks": raw("Connection: close", start),
		"stalled": func(w http.ResponseWriter, r *http.Request) {
			sendNow(w, start)
			<-r.Context().Done()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, _ := withUpstream(t, func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				upstream(w, r)
			})
			p.WriteFile("playhead.toml", `stall_timeout = "2s"`)
			for _, begin := range []func() *puppet{func() *puppet { return recordPuppet(t, p) }, func() *puppet { return replayPuppet(t, p) }} {
				agent := begin()
				answer := agent.post(messagesURL, streamedPrompt)
				wantEqual(t, "what arrived", answer.body, start)
				wantEqual(t, "how it ended", answer.err, io.ErrUnexpectedEOF)
				agent.wantEnd(0)
				wantEqual(t, "ending", shownRun(t, p, "last").Calls[0].Ending, trace.Broken)
			}
		})
	}
}

func TestAnUpstreamThatNeverAnswersIsGivenUpOn(t *testing.T) {
	t.Parallel()
	p, _ := withUpstream(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	p.WriteFile("playhead.toml", `stall_timeout = "100ms"`)
	wantText(t, recordPuppet(t, p).ask("hi").body, "the upstream stalled")
}

func encoded(encoding, text string) string {
	var out bytes.Buffer
	var w io.WriteCloser
	switch encoding {
	case "gzip":
		w = gzip.NewWriter(&out)
	case "deflate":
		w = zlib.NewWriter(&out)
	case "br":
		w = brotli.NewWriter(&out)
	case "zstd":
		w, _ = zstd.NewWriter(&out)
	}
	_, _ = io.WriteString(w, text)
	w.Close()
	return out.String()
}

func TestCompressedBodiesPassAsTheyAreAndAreStoredPlain(t *testing.T) {
	t.Parallel()
	const request = `{"model":"gpt-5","input":"Which?"}`
	const response = `{"status":"completed","output":[{"type":"message","content":[{"type":"output_text","text":"This."}]}]}`
	for _, encoding := range []string{"gzip", "deflate", "br", "zstd"} {
		t.Run(encoding, func(t *testing.T) {
			t.Parallel()
			p, _ := withUpstream(t, func(w http.ResponseWriter, r *http.Request) {
				wantEqual(t, "what the upstream got", string(must(io.ReadAll(r.Body))(t)), encoded(encoding, request))
				w.Header().Set("Content-Encoding", encoding)
				fmt.Fprint(w, encoded(encoding, response))
			})
			agent := recordPuppet(t, p)
			live := agent.post("$OPENAI_BASE_URL/responses", encoded(encoding, request), "Content-Encoding", encoding, "Accept-Encoding", encoding)
			agent.wantEnd(0)
			wantEqual(t, "what the agent got", live.body, encoded(encoding, response))
			run := shownRun(t, p, "last")
			wantEqual(t, "the reading", fmt.Sprintln(*run.Calls[0].Model, run.Title, run.Calls[0].Text), "gpt-5 Which? This.\n")
			wantEqual(t, "the stored bodies", storedBody(p, 1, "--request")+storedBody(p, 1, "--response"), request+response)

			again := replayPuppet(t, p).post("$OPENAI_BASE_URL/responses", encoded(encoding, request), "Content-Encoding", encoding)
			wantEqual(t, "the replay", fmt.Sprint(again.body, again.Header["Content-Encoding"], again.ContentLength), fmt.Sprint(response, []string{}, len(response)))
		})
	}
}

func TestABodyOverTheLimitIsRefusedUnread(t *testing.T) {
	t.Parallel()
	const tooLong = 256<<20 + 1
	p, _ := withUpstream(t, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", strconv.Itoa(tooLong)) })
	agent := recordPuppet(t, p)
	base := must(url.Parse(agent.env["ANTHROPIC_BASE_URL"]))(t)
	conn := must(net.Dial("tcp", base.Host))(t)
	defer conn.Close()
	fmt.Fprintf(conn, "POST %s/v1/messages HTTP/1.1\r\nHost: x\r\nContent-Length: %d\r\n\r\n", base.Path, tooLong)
	refusal := must(http.ReadResponse(bufio.NewReader(conn), nil))(t)
	wantEqual(t, "status", refusal.StatusCode, http.StatusRequestEntityTooLarge)
	wantText(t, string(must(io.ReadAll(refusal.Body))(t)), "256 MiB")
	wantText(t, agent.ask("a long answer, please").body, "256 MiB")
	agent.wantEnd(0, "256 MiB")
}

// For any body and any chunking, what the client gets live, what is stored and
// what is replayed are the same bytes.
func TestAnyBodyInAnyChunksIsLiveStoredAndReplayedAlike(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	fragments := append(anthropicEvents("é<🙂"), `{"messages":[`, `{"role":"user","content":"x"}`, `,"cache_control":{"type":"ephemeral"}`,
		`{"type":"thinking","thinking":"<é","signature":"`+randomText(2000)+`"}`, ",", "]", "}", `"`, `\`, " ", "\r\n", "\x00", "\xff\xfe", "data: ")
	anyBody := func() string {
		var body strings.Builder
		if random.IntN(2) == 0 { // well-formed, so that it is split
			return `{"messages":[` + fragments[6] + strings.Repeat(" ,"+fragments[6], random.IntN(100)) + "," + fragments[8] + "]}"
		}
		for range random.IntN(60) {
			body.WriteString(fragments[random.IntN(len(fragments))])
		}
		if random.IntN(20) == 0 {
			body.WriteString(randomText(1<<20 + random.IntN(1<<20)))
		}
		return body.String()
	}
	type exchange struct {
		request string
		pieces  []string
	}
	exchanges := make([]exchange, 60)
	for i := range exchanges {
		exchanges[i].request = anyBody()
		for rest := anyBody(); rest != ""; {
			cut := 1 + random.IntN(1+random.IntN(len(rest)))
			exchanges[i].pieces, rest = append(exchanges[i].pieces, rest[:cut]), rest[cut:]
		}
	}
	p, upstream := withUpstream(t, func(w http.ResponseWriter, r *http.Request) {
		x := exchanges[must(strconv.Atoi(r.URL.Query().Get("i")))(t)]
		wantEqual(t, "what the upstream got", string(must(io.ReadAll(r.Body))(t)), x.request)
		if len(x.pieces)%2 == 0 {
			w.Header().Set("Content-Length", strconv.Itoa(len(strings.Join(x.pieces, ""))))
		}
		sendNow(w, x.pieces...)
	})
	play := func(agent *puppet) {
		for i, x := range exchanges {
			request := agent.request(fmt.Sprint(messagesURL, "?i=", i), x.request)
			if i%3 == 0 && x.request != "" {
				request.ContentLength = -1
			}
			answer := agent.do(request)
			wantEqual(t, "the error", answer.err, nil)
			wantEqual(t, "what the client got", answer.body, strings.Join(x.pieces, ""))
		}
		agent.wantEnd(0)
	}
	play(recordPuppet(t, p))
	for i, x := range exchanges {
		wantEqual(t, "the stored request", storedBody(p, i+1, "--request"), x.request)
		wantEqual(t, "the stored response", storedBody(p, i+1, "--response"), strings.Join(x.pieces, ""))
	}
	upstream.Close()
	play(replayPuppet(t, p, "--strict"))
}
