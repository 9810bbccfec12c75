package diff

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// A Comparison is two runs, call by call.
type Comparison struct {
	A, B  trace.Run
	Pairs []Pair
	First int    // the index of the first pair that is a real divergence, or -1
	Files []File // from A's end to B's
	// NoFiles says why the files could not be compared.
	NoFiles string
}

// A Pair is a call of each run that stand at the same place in their
// conversations, or a call that only one run has.
type Pair struct {
	A, B *trace.Call
	// AskedA and AskedB are the model calls that asked for tool calls, or 0.
	AskedA, AskedB int
	// Differs names what is not the same in the two, in the order of Parts. It is
	// empty where only one run has the call.
	Differs []string
	// Parts has the texts that differ, or all that a lone call has.
	Parts []Part
	// Real is false for calls that are the same, for side calls, and for a failed
	// call that was tried again.
	Real bool
}

// A Part is one aspect of a pair, as each run has it. The texts are whole lines,
// without ids, timings and whatever else a replay overlooks. [Text] compares them.
type Part struct {
	What string
	A, B string
}

// The aspects of a call. A change to the system prompt, the tools or the
// parameters is named at the first call that has it, and not again.
const (
	Model        = "model"
	SystemPrompt = "system_prompt" // with what the agent injects into the conversation
	Tools        = "tools"
	Parameters   = "parameters"
	ToolResults  = "tool_results"
	Prompt       = "prompt"
	Thinking     = "thinking"
	Answer       = "answer"
	ToolCalls    = "tool_calls"
	StepFiles    = "files" // those that either answer led to changing, and that then differ
)

// Differ reports whether the runs did anything differently. Tokens, cost and
// time do not count, nor do files that neither run changed.
func (c Comparison) Differ() bool {
	return c.First >= 0 || c.exitsDiffer() || slices.ContainsFunc(c.Files, func(f File) bool { return !f.Untouched })
}

// exitsDiffer reports whether both agents exited, and with different codes.
func (c Comparison) exitsDiffer() bool {
	return c.A.ExitCode != nil && c.B.ExitCode != nil && *c.A.ExitCode != *c.B.ExitCode
}

// Runs compares two runs. It aligns their calls by their conversations, since
// numbers shift with each side call, retry and sub-agent.
func Runs(st *store.Store, a, b trace.Run) (Comparison, error) {
	rules := rulesFor(a, b)
	var sides [2]*side
	var errs [2]error
	var reading sync.WaitGroup
	for i, run := range []trace.Run{a, b} {
		reading.Go(func() { sides[i], errs[i] = readSide(st, run, rules) })
	}
	reading.Wait()
	if err := errors.Join(errs[:]...); err != nil {
		return Comparison{}, err
	}
	align(sides[0], sides[1])

	c := Comparison{A: a, B: b}
	// As in a replay, side calls decide only where there is nothing else.
	sideDecides := !slices.ContainsFunc(slices.Concat(sides[0].calls, sides[1].calls), func(c trace.Call) bool { return c.Role != trace.Side })
	j := judge{side: sides[0], named: map[settingKey]bool{}}
	for _, steps := range interleave(sides[0].steps, sides[1].steps) {
		p := j.compare(steps[0], steps[1])
		p.Real = p.Real && (sideDecides || cmp.Or(p.A, p.B).Role != trace.Side)
		c.Pairs = append(c.Pairs, p)
	}
	if err := c.compareFiles(st, sides[0].calls, sides[1].calls); err != nil {
		return Comparison{}, err
	}
	c.First = slices.IndexFunc(c.Pairs, func(p Pair) bool { return p.Real })
	return c, nil
}

// A judge compares steps in order.
type judge struct {
	side  *side
	named map[settingKey]bool
}

type settingKey struct {
	role trace.Role
	Part
}

func (j judge) compare(a, b *step) Pair {
	switch {
	case a == nil:
		return Pair{B: b.call, AskedB: b.askedBy, Parts: content(&step{}, b, false), Real: !b.retried}
	case b == nil:
		return Pair{A: a.call, AskedA: a.askedBy, Parts: content(a, &step{}, false), Real: !a.retried}
	}
	p := Pair{A: a.call, B: b.call, AskedA: a.askedBy, AskedB: b.askedBy}
	if !a.failed && !b.failed && a.call.Model != b.call.Model {
		p.Parts = append(p.Parts, Part{Model, a.call.Model + "\n", b.call.Model + "\n"})
	} else if a.model != b.model {
		p.Parts = append(p.Parts, Part{Model, a.model + "\n", b.model + "\n"})
	}
	sameText := a.prompt == b.prompt && a.results == b.results && a.injected == b.injected
	sameTurns := sameText || a.format != nil && a.format == b.format && j.side.lens.SameTurns(a.format, a.turns, b.turns)
	systemA, systemB := a.setting.System, b.setting.System
	if !sameTurns && a.injected != b.injected {
		systemA, systemB = append(slices.Clip(systemA), a.injected), append(slices.Clip(systemB), b.injected)
	}
	j.addSetting(&p, SystemPrompt, systemA, systemB)
	j.addSetting(&p, Tools, a.setting.Tools, b.setting.Tools)
	j.addSetting(&p, Parameters, a.setting.Parameters, b.setting.Parameters)
	p.Parts = append(p.Parts, content(a, b, sameTurns)...)
	for _, part := range p.Parts {
		p.Differs = append(p.Differs, part.What)
	}
	p.Real = len(p.Parts) > 0 && (!a.retried || !b.retried)
	return p
}

func (j judge) addSetting(p *Pair, what string, a, b []string) {
	if slices.Equal(a, b) {
		return
	}
	part := Part{what, strings.Join(a, ""), strings.Join(b, "")}
	if key := (settingKey{p.A.Role, part}); part.A != part.B && !j.named[key] {
		j.named[key], p.Parts = true, append(p.Parts, part)
	}
}

// content returns the parts of the conversation in which two steps differ.
func content(a, b *step, sameTurns bool) []Part {
	incoming := b
	if sameTurns {
		incoming = a
	}
	return slices.DeleteFunc([]Part{
		{ToolResults, a.results, incoming.results},
		{Prompt, a.prompt + a.say, incoming.prompt + b.say},
		{Thinking, a.thinking, b.thinking},
		{Answer, a.answer, b.answer},
		{ToolCalls, a.toolCalls, b.toolCalls},
	}, func(p Part) bool { return p.A == p.B })
}
