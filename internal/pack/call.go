package pack

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/trace"
)

// lineOf returns a call's line, as yet without its bytes.
func lineOf(c trace.Call) callLine {
	return callLine{
		N: c.N, Kind: c.Kind, Role: c.Role, Model: termtext.Line(c.Model, 256),
		Provider: c.Provider, Origin: c.Origin, Method: c.Method, Path: c.Path, Status: c.Status, Stream: c.Stream, Ending: c.Ending,
		Follows: c.Follows, OldTurns: c.OldTurns,
		Started: c.Started.Microseconds(), FirstByte: c.FirstByte.Microseconds(), Duration: c.Duration.Microseconds(),
		Source: c.Source, Match: c.Match, Matched: c.Matched, usage: usage(c.Usage), Cost: c.Cost,
	}
}

// call undoes lineOf.
func (l *callLine) call() trace.Call {
	return trace.Call{
		N: l.N, Kind: l.Kind, Role: l.Role, Model: l.Model,
		Provider: l.Provider, Origin: l.Origin, Method: l.Method, Path: l.Path, Status: l.Status, Stream: l.Stream, Ending: l.Ending,
		Follows: l.Follows, OldTurns: l.OldTurns,
		Started: micros(l.Started), FirstByte: micros(l.FirstByte), Duration: micros(l.Duration),
		Source: l.Source, Match: l.Match, Matched: l.Matched, Usage: trace.Usage(l.usage), Cost: l.Cost,
	}
}

func micros(n int64) time.Duration { return time.Duration(n) * time.Microsecond }

// check looks at all but the bytes. Numbers rise, and skip those of calls that a crash lost.
func (l *callLine) check(previous int) error {
	c := &checker{}
	within(c, "n", l.N, previous+1, maxCalls)
	oneOf(c, "kind", l.Kind, trace.ModelCall, trace.ToolCall, trace.ClockCall, trace.RandomCall, trace.OtherCall)
	oneOf(c, "role", l.Role, trace.Main, trace.Subagent, trace.Side)
	c.plain("model", l.Model)
	checkProvider(c, "provider", l.Provider)
	c.want(isOrigin(l.Origin), "origin", l.Origin, "a scheme and a host")
	c.want(httpguts.ValidHeaderFieldName(l.Method), "method", l.Method, "a method")
	c.want((l.Path == "" || l.Path[0] == '/' || l.Path[0] == '?') && isPlain(l.Path), "path", l.Path, "a path")
	if l.Status != 0 {
		within(c, "status", l.Status, 100, 999)
	}
	oneOf(c, "ending", l.Ending, trace.Clean, trace.Broken, trace.Abandoned, trace.Unreachable)
	c.want(l.Status != 0 || l.Ending == trace.Broken || l.Ending == trace.Abandoned, "status", "0", "that of an answer")
	within(c, "follows", l.Follows, 0, l.N-1)
	within(c, "old_turns", l.OldTurns, 0, maxItems)
	within(c, "started_us", l.Started, 0, longestTime)
	within(c, "first_byte_us", l.FirstByte, 0, longestTime)
	within(c, "duration_us", l.Duration, 0, longestTime)
	oneOf(c, "source", l.Source, trace.Live, trace.Recorded)
	oneOf(c, "match", l.Match, "", trace.Exact, trace.Drift, trace.Miss)
	within(c, "matched", l.Matched, 0, maxCalls)
	l.checkCounts(c)
	return c.err
}

func (l *callLine) checkCounts(c *checker) {
	count := func(field string, n *int64) {
		if n != nil {
			within(c, field, *n, 0, 1e12)
		}
	}
	count("input_tokens", l.Input)
	count("cached_tokens", l.Cached)
	count("output_tokens", l.Output)
	count("cache_write_tokens", &l.CacheWrites)
	count("long_cache_write_tokens", &l.LongCacheWrites)
	count("reasoning_tokens", &l.Reasoning)
	count("web_searches", &l.WebSearches)
	if l.Cost != nil {
		within(c, "cost_usd", *l.Cost, 0, 1e9)
	}
}

func isOrigin(text string) bool {
	scheme, host, _ := strings.Cut(text, "://")
	_, known := map[string]bool{"http": true, "https": true, "ws": true, "wss": true, "sdk": true, "mcp": true}[scheme]
	// A redacted host need not parse.
	return known && host != "" && isPlain(host) && !strings.ContainsAny(host, `/\?#@ `) && (&url.URL{Host: host}).Hostname() != ""
}

// headerText returns a header as a blob has it: sorted, and a line for each value.
func headerText(h http.Header) []byte {
	var text bytes.Buffer
	_ = h.Write(&text) // a buffer takes all
	return withLF(text.Bytes())
}

func parseHeader(text []byte) (http.Header, error) {
	const largest = 1 << 20 // as for any request that Go serves
	if len(text) > largest {
		return nil, tooLarge("the header", largest)
	}
	header := http.Header{}
	for line := range strings.Lines(string(text)) {
		name, value, found := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
		if !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf("%s is not a header's line", quote(line))
		}
		header.Add(name, value)
	}
	return header, nil
}
