package telemetry

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/playhead/playhead/internal/telemetry/span"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
)

// spans emits the parcel's spans, which hold nothing that was said or typed.
func (r *reading) spans(emit func(span.Span) error) error {
	if r.Whole {
		calls, err := r.st.Calls(r.Run)
		if err != nil {
			return err
		}
		own, err := r.runSpan(calls)
		if err == nil {
			err = emit(own)
		}
		if err == nil {
			err = r.callSpans(calls, emit)
		}
		if err != nil {
			return err
		}
	}
	for i, event := range r.events {
		if err := emit(r.eventSpan(r.eventID(i), event)); err != nil {
			return err
		}
	}
	return nil
}

func (r *reading) eventID(i int) span.ID { return span.NewID(r.Run, "event", r.After+i+1) }

// runSpan has its totals under names of our own. Under the conventions', a
// backend would add them to those of the calls.
func (r *reading) runSpan(calls []trace.Call) (span.Span, error) {
	run := r.run
	length, err := view.Length(r.st, run, calls)
	if err != nil {
		return span.Span{}, err
	}
	s := span.Span{
		Kind: "run", Name: "invoke_agent " + r.mask(run.AgentName()), ID: r.trace.Span, Parent: r.outside,
		Start: run.Started, End: run.Started.Add(length), Words: append(slices.Clone(r.about), view.Outcome(run)),
	}
	var spent trace.Totals
	provider := ""
	for _, call := range calls {
		if call.Source == trace.Live {
			spent.Add(call)
		}
		provider = cmp.Or(provider, providerName(call))
	}
	a := &s.Attributes
	a.Set("gen_ai.operation.name", "invoke_agent")
	a.Set("gen_ai.provider.name", provider)
	a.Set("gen_ai.agent.version", run.Agent.Version)
	a.Set("process.exit.code", run.ExitCode)
	a.Set("playhead.run.status", string(run.Status))
	a.Set("playhead.run.verdict", string(run.Verdict))
	a.Set("playhead.run.sandboxed", run.Sandboxed)
	a.Set("playhead.run.calls", len(calls))
	a.Set("playhead.run.input_tokens", spent.InputTokens)
	a.Set("playhead.run.output_tokens", spent.OutputTokens)
	a.Set("playhead.run.cost_usd", spent.Cost())
	a.Set("playhead.run.parent", run.Parent)
	if run.ForkedAt != 0 {
		a.Set("playhead.run.forked_at", run.ForkedAt)
	}
	switch {
	case run.Status == trace.Interrupted:
		fail(&s, "interrupted", "playhead was stopped before the run had ended")
	case run.Verdict == trace.Diverged:
		fail(&s, "diverged", "the replay diverged")
	case run.Verdict == "" && run.ExitCode != nil && *run.ExitCode != 0:
		fail(&s, strconv.Itoa(*run.ExitCode), fmt.Sprint("exit code ", *run.ExitCode))
	}
	if run.Parent != "" {
		o, err := readOrigin(r.st, run.Parent)
		parent, _ := o.context(run.Parent)
		s.Link = &parent
		return s, err
	}
	return s, nil
}

func (r *reading) eventSpan(id span.ID, event trace.Event) span.Span {
	name := r.mask(event.Name)
	if event.Kind == trace.ApprovalEvent {
		name = "" // its question quotes what the agent wanted to do
	}
	s := span.Span{
		Kind: string(event.Kind), Name: strings.TrimSpace(string(event.Kind) + " " + name), ID: id, Parent: r.trace.Span,
		Start: event.Time, End: event.Time.Add(event.Duration),
	}
	approver := r.privacy.hide(event.By)
	s.Words = []string{s.Name, string(event.Outcome), approver, event.Code}
	s.Attributes.Set("playhead.event.kind", string(event.Kind))
	s.Attributes.Set("playhead.event.name", name)
	s.Attributes.Set("playhead.event.outcome", string(event.Outcome))
	s.Confidential.Set("playhead.approval.by", approver)
	s.Confidential.Set("playhead.approval.code", event.Code)
	if event.Outcome == trace.Failed {
		fail(&s, "failed", "it failed")
	}
	return s
}

func fail(s *span.Span, kind, words string) {
	s.Failure = words
	s.Attributes.Set("error.type", kind)
}
