package telemetry

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/playhead/playhead/internal/match"
	"github.com/playhead/playhead/internal/telemetry/span"
	"github.com/playhead/playhead/internal/toolcall"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
)

// callSpans follows OpenTelemetry's conventions for generative AI. Readings of
// the clock and random values are left out: they take no time, and are many.
func (r *reading) callSpans(calls []trace.Call, emit func(span.Span) error) error {
	reader, err := r.st.Read(r.Run)
	if err != nil {
		return err
	}
	defer reader.Close()
	for i, call := range calls {
		if call.IsValue() {
			continue
		}
		e := view.Exchange{Call: call}
		if call.Kind == trace.ModelCall {
			if e, err = view.ReadExchange(r.st, r.run, calls, call.N); err != nil {
				return err
			}
		}
		s := r.callSpan(e)
		if call.Kind == trace.ModelCall {
			err = r.describeModelCall(&s, reader, e)
		} else {
			r.describeOtherCall(&s, call)
		}
		if err != nil {
			return err
		}
		for _, s := range append([]span.Span{s}, r.toolUses(e, calls[i+1:])...) {
			s.Words = append(s.Words, s.Name, s.Failure)
			if err := emit(s); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reading) callID(n int) span.ID { return span.NewID(r.Run, "call", n) }

func (r *reading) callSpan(e view.Exchange) span.Span {
	start := r.run.Started.Add(e.Started)
	s := span.Span{Kind: string(e.Kind), ID: r.callID(e.N), Parent: r.trace.Span, Call: e.N, Start: start, End: start.Add(e.Duration)}
	a := &s.Attributes
	a.Set("playhead.call.n", e.N)
	a.Set("playhead.call.role", string(e.Role))
	a.Set("playhead.call.source", string(e.Source))
	a.Set("playhead.call.match", string(e.Match))
	if address, err := url.Parse(e.Origin); err == nil && !toolcall.IsRow(e.Call) {
		s.Client = true
		a.Set("server.address", r.mask(address.Hostname()))
		port, _ := strconv.Atoi(address.Port())
		a.Set("server.port", cmp.Or(port, map[string]int{"http": 80}[address.Scheme], 443))
		if e.Status != 0 {
			a.Set("http.response.status_code", e.Status)
		}
	}
	switch failure := e.Failure(); {
	case failure == "":
	case !s.Client:
		fail(&s, "tool_error", "the tool failed")
	case e.Status >= 400:
		fail(&s, strconv.Itoa(e.Status), failure)
	case !e.Complete():
		fail(&s, string(e.Ending), failure)
	default:
		fail(&s, "_OTHER", failure)
	}
	return s
}

func (r *reading) describeModelCall(s *span.Span, reader *store.Reader, e view.Exchange) error {
	stored, err := reader.Request(e.N)
	if err != nil {
		return err
	}
	asked := cmp.Or(match.Read(e.Call, stored.Body).Head.Model, e.Model)
	for _, edit := range r.run.Edits {
		if edit.Call <= e.N {
			asked = cmp.Or(edit.Model, asked)
		}
	}
	operation := "chat"
	if strings.Contains(strings.ToLower(e.Path), "generatecontent") {
		operation = "generate_content"
	}
	s.Name = strings.TrimSpace(operation + " " + r.mask(asked))
	a := &s.Attributes
	a.Set("gen_ai.operation.name", operation)
	a.Set("gen_ai.provider.name", providerName(e.Call))
	a.Set("gen_ai.request.model", r.mask(asked))
	a.Set("gen_ai.request.stream", e.Stream)
	a.Set("gen_ai.response.model", r.mask(e.Answer.Model))
	a.Set("gen_ai.response.id", e.Answer.ID)
	if e.Answer.StopReason != "" {
		a.Set("gen_ai.response.finish_reasons", []string{e.Answer.StopReason})
	}
	if e.Source != trace.Live {
		return nil // nothing was used or waited for, and a backend would count it
	}
	if e.Stream && e.Status != 0 {
		a.Set("gen_ai.response.time_to_first_chunk", e.FirstByte.Seconds())
	}
	a.Set("gen_ai.usage.input_tokens", e.Usage.Input)
	a.Set("gen_ai.usage.output_tokens", e.Usage.Output)
	a.Set("gen_ai.usage.cache_read.input_tokens", e.Usage.Cached)
	if e.Usage.CacheWrites > 0 {
		a.Set("gen_ai.usage.cache_write.input_tokens", e.Usage.CacheWrites)
	}
	if e.Usage.Reasoning > 0 {
		a.Set("gen_ai.usage.reasoning.output_tokens", e.Usage.Reasoning)
	}
	a.Set("playhead.cost_usd", e.Cost)
	return nil
}

// describeOtherCall leaves out a request's path, which often holds data.
func (r *reading) describeOtherCall(s *span.Span, call trace.Call) {
	switch {
	case s.Client:
		_, host, _ := strings.Cut(call.Origin, "://")
		s.Kind, s.Name = "http", call.Method+" "+r.mask(host)
		s.Attributes.Set("http.request.method", call.Method)
	case call.Kind == trace.ToolCall:
		r.describeTool(s, toolName(call))
	default:
		s.Name = r.mask(toolName(call))
	}
}

// toolName leaves out what an MCP request other than a tool's call names, such as a file.
func toolName(call trace.Call) string {
	if c := toolcall.FromRow(call); c.Server != "" && c.Method != "tools/call" {
		return c.Server + "/" + c.Method
	}
	return toolcall.Label(call)
}

func (r *reading) describeTool(s *span.Span, name string) {
	s.Name = "execute_tool " + r.mask(name)
	s.Attributes.Set("gen_ai.operation.name", "execute_tool")
	s.Attributes.Set("gen_ai.tool.name", r.mask(name))
}

func (r *reading) useID(n, block int) span.ID { return span.NewID(r.Run, "use", n, block) }

// toolUses returns the tools that an answer asked for. The agent runs them out
// of sight, so each lasts from that answer to the request that goes on from it.
func (r *reading) toolUses(e view.Exchange, later []trace.Call) (spans []span.Span) {
	start := r.run.Started.Add(e.Started + e.Duration)
	var took time.Duration
	for _, next := range later {
		if next.Follows == e.N && !view.IsAside(next) {
			took = max(0, next.Started-e.Started-e.Duration)
			break
		}
	}
	for i, block := range e.Answer.Blocks {
		if block.Kind != trace.ToolUse || view.IsAside(e.Call) {
			continue
		}
		s := span.Span{Kind: "tool", ID: r.useID(e.N, i), Parent: r.trace.Span, Call: e.N, Start: start, End: start.Add(took)}
		r.describeTool(&s, block.Name)
		s.Attributes.Set("gen_ai.tool.call.id", block.CallID)
		s.Attributes.Set("playhead.call.n", e.N)
		s.Attributes.Set("playhead.tool.inferred", true)
		if results := e.Results[i]; len(results) > 0 && results[0].Failed {
			fail(&s, "tool_error", "the tool failed")
		}
		spans = append(spans, s)
	}
	return spans
}

func providerName(call trace.Call) string {
	switch call.Provider {
	case "google":
		return "gcp.gemini"
	case "vertex":
		return "gcp.vertex_ai"
	case "azure":
		return "azure.ai.openai"
	case "bedrock":
		return "aws.bedrock"
	}
	return call.Provider
}
