package diff

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/match"
	"github.com/playhead/playhead/internal/provider"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
)

// A step is what is new in one call, as masked text.
type step struct {
	call    *trace.Call
	follows *step
	first   *step // of its conversation
	partner *step // in the other run
	askedBy int   // the model call that asked for a tool call

	conversation uint64
	failed       bool
	retried      bool // it failed, and the same was asked again

	format  *provider.Format
	turns   []*chunk.Chunk // the elements that prompt, results and injected are read from
	setting match.Setting
	model   string // that was asked for
	say     string // a fork's words

	prompt, results, injected   string
	thinking, answer, toolCalls string
}

// rulesFor returns what to overlook in both of two runs.
func rulesFor(a, b trace.Run) match.Rules {
	rules := agent.ByName(a.Agent.Name).Rules()
	if b.Agent.Name != a.Agent.Name {
		more := agent.ByName(b.Agent.Name).Rules()
		rules = match.Rules{
			Masks: slices.Concat(rules.Masks, more.Masks), Injected: slices.Concat(rules.Injected, more.Injected),
			Listings: slices.Concat(rules.Listings, more.Listings),
			Fields:   slices.Concat(rules.Fields, more.Fields), TurnFields: slices.Concat(rules.TurnFields, more.TurnFields),
		}
	}
	for _, run := range []trace.Run{a, b} {
		rules.Folders = append(rules.Folders, match.Folder{Path: run.Workspace, Name: "<workspace>"}, match.Folder{Path: run.Home, Name: "~"})
		rules.Redactions = append(rules.Redactions, run.Redactions...)
	}
	return rules
}

// A side is one of the two runs.
type side struct {
	run   trace.Run
	calls []trace.Call
	steps []*step
	rules match.Rules
	lens  *match.Lens
}

func readSide(st *store.Store, run trace.Run, rules match.Rules) (*side, error) {
	calls, err := st.Calls(run.ID)
	if err != nil {
		return nil, err
	}
	reader, err := st.Read(run.ID)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	s := &side{run: run, calls: calls, rules: rules, lens: match.NewLens(rules)}
	byNumber, lastAsked := map[int]*step{}, map[uint64]*step{}
	askers := view.NewAskers(reader, calls)
	for i, call := range calls {
		next := &step{call: &calls[i], follows: byNumber[call.Follows], askedBy: askers.Of(call.N)}
		if next.first = next; next.follows != nil {
			next.first = next.follows.first
		}
		if err := s.read(reader, next); err != nil {
			return nil, fmt.Errorf("run %s, call %d: %w", run.ID, call.N, err)
		}
		if earlier := lastAsked[next.conversation]; earlier != nil && earlier.failed {
			earlier.retried, next.say = true, cmp.Or(next.say, earlier.say)
		}
		byNumber[call.N], lastAsked[next.conversation], s.steps = next, next, append(s.steps, next)
	}
	return s, nil
}

func (s *side) read(reader *store.Reader, to *step) error {
	call := *to.call
	stored, err := reader.Request(call.N)
	if err != nil {
		return err
	}
	response, err := reader.Response(call.N)
	if err != nil {
		return err
	}
	request := s.lens.Read(call, stored.Body)
	to.conversation, to.format, to.model = s.lens.Conversation(request), request.Format, request.Head.Model
	if to.failed = !call.Succeeded(); to.failed {
		to.answer = fmt.Sprintf("[status %d]\n", call.Status)
	}
	if tool, err := view.ReadTool(reader, call); err != nil {
		return err
	} else if tool != nil {
		s.readTool(to, tool)
		return nil
	}
	if request.Format == nil {
		to.prompt = s.lens.Endpoint(request) + "\n" + s.spellBody(stored.Body.Bytes())
		to.answer += s.spellBody(response.Body)
		return nil
	}
	if request.Head.PreviousResponse != "" && to.follows != nil {
		to.conversation = match.Mix(to.follows.conversation, to.conversation)
	}
	to.setting = s.lens.Setting(request)
	s.readTurns(to, request.History())
	s.readAnswer(to, request.Format.Answer(response.Body))
	for _, edit := range s.run.Edits {
		if edit.Call == call.N && edit.Say != "" {
			to.say += s.lens.Mask(edit.Say) + "\n"
		}
		if edit.Call <= call.N && edit.Model != "" && call.Role == trace.Main {
			to.model = edit.Model
		}
	}
	return nil
}

func (s *side) readTool(to *step, tool *view.Tool) {
	to.answer, to.toolCalls = "", s.spell(tool.Use())
	for _, block := range tool.Outcome() {
		block.Text = strings.TrimSuffix(s.lens.Spell(block.Text), "\n")
		to.results += s.spell(block)
	}
}

func (s *side) spellBody(body []byte) string {
	if !utf8.Valid(body) {
		return fmt.Sprintf("[%d bytes, %s]\n", len(body), short(s.lens.Mask(string(body))))
	}
	return s.lens.Spell(string(body))
}

// short stands for something that cannot be shown.
func short(data string) string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(data)))[:12] }

func (s *side) readTurns(to *step, history []*chunk.Chunk) {
	from := min(max(to.call.OldTurns, 0), len(history))
	if to.call.Match == trace.Miss && to.follows == nil {
		// A miss follows nothing, though all but its end has been sent before.
		for from = len(history); from > 0 && to.format.Turn(history[from-1].Text()).Speaker != trace.Assistant; {
			from--
		}
	}
	to.turns = slices.Clone(history[from:]) // not to hold on to the whole history
	var prompt, results, injected strings.Builder
	echo := to.follows != nil // the answer before comes back first
	for _, element := range to.turns {
		turn := to.format.Turn(element.Text())
		if echo = echo && turn.Speaker == trace.Assistant; echo {
			continue
		}
		added, own := s.rules.Separate(s.masked(turn))
		fromTool := slices.ContainsFunc(own.Blocks, func(b trace.Block) bool { return b.Kind == trace.ToolResult })
		for _, block := range added.Blocks {
			injected.WriteString(s.spell(block))
		}
		for _, block := range own.Blocks {
			switch {
			case own.Speaker == trace.System || block.Kind == trace.ToolOffer:
				injected.WriteString(s.spell(block))
			case block.Kind == trace.ToolResult || fromTool && block.Kind == trace.Media:
				results.WriteString(s.spell(block))
			case block.Kind == trace.Unknown && own.Speaker == trace.User:
				prompt.WriteString(s.lens.Spell(block.Text))
			case block.Kind != trace.Thinking:
				prompt.WriteString(s.spell(block))
			}
		}
	}
	to.prompt, to.results, to.injected = prompt.String(), results.String(), injected.String()
}

func (s *side) readAnswer(to *step, answer trace.Answer) {
	if answer.Error != "" {
		to.failed, to.answer = true, to.answer+"[error] "+s.lens.Mask(answer.Error)+"\n"
	}
	to.failed = to.failed || !to.call.Complete() && !answer.Finished
	for _, block := range s.masked(trace.Turn{Blocks: answer.Blocks}).Blocks {
		switch block.Kind {
		case trace.Thinking:
			to.thinking += s.spell(block)
		case trace.ToolUse:
			to.toolCalls += s.spell(block)
		default:
			to.answer += s.spell(block)
		}
	}
}

func (s *side) masked(turn trace.Turn) trace.Turn {
	for i := range turn.Blocks {
		turn.Blocks[i].Text = s.lens.Mask(turn.Blocks[i].Text)
	}
	return turn
}

// spell returns a block as whole lines, without its ids.
func (s *side) spell(block trace.Block) string {
	text := block.Text
	switch block.Kind {
	case trace.Text, trace.Thinking:
		if strings.TrimSpace(text) == "" {
			return ""
		}
	case trace.ToolUse:
		input := strings.TrimSuffix(s.lens.Spell(string(block.Input)), "\n")
		text = block.Name + "\n  " + strings.ReplaceAll(input, "\n", "\n  ")
	case trace.ToolResult:
		if block.Failed {
			text = "[error] " + text
		}
	case trace.Media:
		text = "[" + cmp.Or(block.MediaType, "attachment") + " " + short(block.Data) + "]"
	case trace.ToolOffer, trace.Unknown:
		text = "[" + cmp.Or(block.Name, string(block.Kind)) + "]"
	}
	return strings.TrimSuffix(text, "\n") + "\n"
}
