package hook

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/toolcall"
	"github.com/playhead/playhead/internal/trace"
)

const (
	// MostInARow is how often an agent is told to go on before a turn is let end.
	MostInARow = 5
	// mostQuestions bounds what one run can add to the store.
	mostQuestions = 500
	// server is the name under which a run's calls have what its agent was told.
	server = "playhead.hooks"
)

// A Service answers the hooks of one run.
//
// What it tells an agent becomes part of the next request. So that is stored as
// a call, and a replay says the same at the end of the same turn, and nothing else.
type Service struct {
	Agent string          // the run's; empty if it may start any
	Calls toolcall.Source // the run's recorder
	Mask  func(string) string

	// Show hears of a question, and of the zero one when the agent has moved on.
	Show func(Question)
	// Take returns what waits for the agent, or nothing. It gives nothing twice.
	Take func() (string, error)

	mu                       sync.Mutex
	turns, inARow, questions int
	showing                  bool
}

func (s *Service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var told report
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxEvent)).Decode(&told); err != nil {
		http.Error(w, "that is no report of a hook's: "+err.Error(), http.StatusBadRequest)
		return
	}
	answer, err := s.answer(r.Context(), told)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	_ = json.NewEncoder(w).Encode(answer)
}

func (s *Service) answer(ctx context.Context, told report) (verdict, error) {
	if s.Agent != "" && s.Agent != told.Agent { // another that it has started as a tool
		return verdict{}, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.show(told.Question)
	if !told.TurnEnds {
		return verdict{}, nil
	}
	s.turns++
	// The count is ours: an agent's stop_hook_active says only that there was a first time.
	mayGoOn := s.inARow < MostInARow && told.Question == Question{}
	words, err := s.wordsAfterTurn(ctx, mayGoOn)
	if words == "" || err != nil {
		s.inARow = 0
		return verdict{}, err
	}
	s.inARow++
	return verdict{Decision: "block", Reason: words}, nil
}

// MovedOn says that the agent no longer waits for an answer.
func (s *Service) MovedOn() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.show(Question{})
}

// show spares the person a replay's questions, which the recording answers.
func (s *Service) show(q Question) {
	if q != (Question{}) && s.questions < mostQuestions && s.Calls.Status().Live {
		s.questions, s.showing = s.questions+1, true
		s.Show(q.tidy(s.Mask))
	} else if s.showing {
		s.showing = false
		s.Show(Question{})
	}
}

func (s *Service) wordsAfterTurn(ctx context.Context, mayGoOn bool) (string, error) {
	call := toolcall.Call{Server: server, Method: "go-on", Side: true, Arguments: fmt.Appendf(nil, `{"turn":%d}`, s.turns)}
	if !s.Calls.Status().Live {
		return s.recordedWords(ctx, call)
	} else if !mayGoOn {
		return "", nil
	}
	words, err := s.Take()
	if words == "" || err != nil {
		return "", err
	}
	reply, err := s.Calls.Begin(ctx, call)
	if err != nil {
		return "", err
	}
	result, _ := toolcall.Encode(words) // a string
	return words, s.Calls.End(toolcall.End{ID: reply.ID, Outcome: toolcall.Outcome{Result: result}})
}

// recordedWords makes no call that the recording lacks, since that would be reported as a difference.
func (s *Service) recordedWords(ctx context.Context, call toolcall.Call) (string, error) {
	recorded, err := s.Calls.SideCalls(server)
	isThisTurns := func(c toolcall.Call) bool { return gjson.GetBytes(c.Arguments, "turn").Int() == int64(s.turns) }
	if err != nil || !slices.ContainsFunc(recorded, isThisTurns) {
		return "", err
	}
	reply, err := s.Calls.Begin(ctx, call)
	return gjson.ParseBytes(reply.Result).Str, err
}

// Spoke reports whether a run with these calls told its agent to go on.
func Spoke(calls []trace.Call) bool {
	origin := toolcall.Call{Server: server}.Row().Origin
	return slices.ContainsFunc(calls, func(c trace.Call) bool { return c.Origin == origin })
}
