package session

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/trace"
)

// A play is a session of Claude Code's in the making, and what each of its calls should be cut to.
type play struct {
	random  *rand.Rand
	now     time.Time
	lines   []string
	parent  int // the line that the next one follows
	marks   []trace.Mark
	want    []Cut
	prompts []int
}

func (p *play) add(kind, content string) {
	p.now = p.now.Add(time.Duration(1+p.random.IntN(3)) * time.Millisecond)
	parent := "null"
	if p.parent > 0 {
		parent = fmt.Sprintf(`"line%d"`, p.parent)
	}
	p.parent = len(p.lines) + 1
	p.lines = append(p.lines, fmt.Sprintf(`{"parentUuid":%s,"uuid":"line%d","type":%q,"message":{"content":%s},"timestamp":%q}`+"\n",
		parent, p.parent, kind, content, p.now.Format(time.RFC3339Nano)))
}

// call may fail and be made again, and finds the file at any lag.
func (p *play) call(want Cut) {
	for again := true; again; again = p.random.IntN(5) == 0 {
		p.marks = append(p.marks, trace.Mark{Call: len(p.marks) + 1, Arrived: p.now.Add(1500 * time.Microsecond), Lines: p.random.IntN(len(p.lines))})
		p.want, p.now = append(p.want, want), p.now.Add(2*time.Millisecond)
	}
}

func (p *play) job(turnStarts []int) {
	if p.random.IntN(4) == 0 { // its own rewind
		p.parent = turnStarts[p.random.IntN(len(turnStarts))]
	}
	before := Cut{[]byte(strings.Join(p.lines[:p.parent], "")), "go on"}
	p.add("user", `"go on"`)
	p.add("attachment", "null")
	p.prompts = append(p.prompts, len(p.marks)+1)
	p.call(before)
	for range p.random.IntN(4) {
		parallel := 1 + p.random.IntN(2)
		for range parallel {
			p.add("assistant", `[{"type":"tool_use"}]`)
			p.add("user", `[{"type":"tool_result"}]`)
		}
		p.call(Cut{Text: []byte(strings.Join(p.lines, ""))})
	}
	p.add("assistant", `"done"`)
}

func TestEveryCallIsCutWhereItWasMade(t *testing.T) {
	for seed := range uint64(200) {
		p := &play{random: rand.New(rand.NewPCG(seed, 1)), now: time.Unix(1e9, 0)}
		starts := []int{0}
		for range p.random.IntN(2) { // an earlier run's
			p.job(starts)
		}
		earlier, started := strings.Join(p.lines, ""), p.now.Add(time.Millisecond)
		p.marks, p.want, p.prompts, p.now = nil, nil, nil, started
		for range 1 + p.random.IntN(4) {
			starts = append(starts, len(p.lines))
			p.job(starts)
		}
		h := &History{agent: agent.ByName("claude"), started: started, transcripts: []trace.Transcript{{Text: []byte(strings.Join(p.lines, "")), Marks: p.marks}}}
		for i, want := range p.want {
			if got, err := h.At(i + 1); err != nil || string(got.Text) != string(want.Text) || got.Prompt != want.Prompt {
				t.Fatalf("seed %d, call %d: got %q and\n%s(%v), want %q and\n%s", seed, i+1, got.Prompt, got.Text, err, want.Prompt, want.Text)
			}
		}
		var prompts []int
		for _, prompt := range h.Prompts() {
			prompts = append(prompts, prompt.Call)
		}
		if _, start := h.Start(); string(start) != earlier || !slices.Equal(prompts, p.prompts) {
			t.Fatalf("seed %d: the prompts are at %v, want %v; the start is\n%s", seed, prompts, p.prompts, start)
		}
	}
}
