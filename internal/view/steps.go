package view

import (
	"fmt"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/match"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// A Step is a call as part of its conversation.
type Step struct {
	Call trace.Call
	// Turns is what the request adds to the call that it follows. What the agent
	// injected into a person's turn comes apart from it, as a system turn.
	Turns  []trace.Turn
	Answer trace.Answer
}

// Steps reads some of a run's calls.
func Steps(st *store.Store, run trace.Run, calls []trace.Call) ([]Step, error) {
	reader, err := st.Read(run.ID)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	injections := agent.Injections()
	steps := make([]Step, len(calls))
	for i, call := range calls {
		stored, err := reader.Request(call.N)
		if err != nil {
			return nil, err
		}
		steps[i] = Step{Call: call, Turns: newTurns(call, match.Read(call, stored.Body), &injections)}
		if steps[i].Answer, err = readAnswer(reader, call); err != nil {
			return nil, err
		}
	}
	return steps, nil
}

func newTurns(call trace.Call, request match.Request, injections *match.Rules) []trace.Turn {
	var turns []trace.Turn
	history := request.History()
	echo := call.Follows != 0
	if system := request.System(); call.Follows == 0 && len(system.Blocks) > 0 {
		turns = append(turns, system)
	}
	for _, element := range history[min(max(call.OldTurns, 0), len(history)):] {
		injected, own := injections.Separate(request.Format.Turn(element.Text()))
		// The followed call's answer comes back first, and has been shown.
		if echo = echo && own.Speaker == trace.Assistant; echo {
			continue
		}
		for _, turn := range []trace.Turn{injected, own} {
			if len(turn.Blocks) > 0 {
				turns = append(turns, turn)
			}
		}
	}
	return turns
}

func readAnswer(reader *store.Reader, call trace.Call) (trace.Answer, error) {
	format := match.FormatOf(call)
	if format == nil {
		return trace.Answer{}, nil
	}
	response, err := reader.Response(call.N)
	if err != nil {
		return trace.Answer{}, fmt.Errorf("call %d: %w", call.N, err)
	}
	return format.Answer(response.Body), nil
}
