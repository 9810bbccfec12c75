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
		steps[i].Call = call
		if steps[i].Turns, err = newTurns(reader, call, &injections); err != nil {
			return nil, err
		}
		if steps[i].Answer, err = readAnswer(reader, call); err != nil {
			return nil, err
		}
	}
	return steps, nil
}

// newTurns loads only the part of the request that is new.
func newTurns(reader *store.Reader, call trace.Call, injections *match.Rules) ([]trace.Turn, error) {
	format := match.FormatOf(call)
	if format == nil {
		return nil, nil
	}
	var turns []trace.Turn
	if call.Follows == 0 {
		stored, err := reader.Request(call.N)
		if err != nil {
			return nil, err
		}
		if system := match.Read(call, stored.Body).System(); len(system.Blocks) > 0 {
			turns = append(turns, system)
		}
	}
	elements, err := reader.Items(call.N, format.History, call.OldTurns)
	echo := call.Follows != 0
	for _, element := range elements {
		injected, own := injections.Separate(format.Turn(element.Text()))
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
	return turns, err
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
