package tape

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/edit"
	"github.com/playhead/playhead/internal/match"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// A Fork says where a replay goes live, and what changes there.
type Fork struct {
	At     int    // the recorded call
	Model  string // empty to keep the agent's
	Say    string
	Strict bool // drift before that call stops the run, as a miss does
	// Unsigned says that the agent may no longer sign its requests as it did in the recording.
	Unsigned bool
	// AtDifference, in place of At, has it go live at the first request that is not
	// exact. Its files are then its own, and are never put right.
	AtDifference bool
}

// errSigned is the reason for not editing a request.
var errSigned = errors.New("it is signed with AWS SigV4, which any edit would void: " +
	"fork it without --model and --say, or use a Bedrock API key (AWS_BEARER_TOKEN_BEDROCK)")

// Check refuses a fork that the recording shows to be impossible, so that no
// agent is started for it.
func (f Fork) Check(st *store.Store, recording trace.Run) error {
	calls, err := st.Calls(recording.ID)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(calls, func(c trace.Call) bool { return c.N == f.At })
	if at < 0 || !canFork(calls[at]) {
		return f.wrongCall(recording, calls, at)
	}
	reader, err := st.Read(recording.ID)
	if err != nil {
		return err
	}
	defer reader.Close()
	stored, err := reader.Request(f.At)
	if err != nil {
		return err
	}
	read := match.Read(calls[at], stored.Body)
	if read.Format != nil && gjson.GetBytes(stored.Body.Outline.Data, "conversation").Type != gjson.Null {
		return fmt.Errorf("call %d belongs to a conversation that the provider keeps, with all the later turns in it, so it cannot be forked", f.At)
	}
	if f.Model == "" && f.Say == "" {
		return nil
	}
	if err := f.checkEdits(calls[at], read, recording.Wiring); err != nil {
		return fmt.Errorf("call %d cannot be edited: %w", f.At, err)
	}
	return nil
}

func canFork(call trace.Call) bool { return call.Role == trace.Main && call.Match != trace.Miss }

func (f Fork) wrongCall(recording trace.Run, calls []trace.Call, at int) error {
	var fault string
	switch {
	case at < 0:
		fault = fmt.Sprintf("run %s has no call %d", recording.ID, f.At)
	case calls[at].Match == trace.Miss:
		fault = fmt.Sprintf("call %d was a miss, and has no answer", f.At)
	case calls[at].Role == trace.Side:
		fault = fmt.Sprintf("call %d is a side call", f.At)
	default:
		fault = fmt.Sprintf("call %d is a sub-agent's", f.At)
	}
	var nearest []string
	for _, call := range calls {
		if !canFork(call) {
			continue
		}
		if call.N > f.At {
			nearest = append(nearest, strconv.Itoa(call.N))
			break
		}
		nearest = []string{strconv.Itoa(call.N)}
	}
	if len(nearest) == 0 {
		return fmt.Errorf("%s: a fork starts at a main call, and this run has none", fault)
	}
	return fmt.Errorf("%s: a fork starts at a main call, such as --at %s", fault, strings.Join(nearest, " or --at "))
}

func (f Fork) checkEdits(call trace.Call, read match.Request, wiring trace.Wiring) error {
	if !read.Generates {
		return errors.New("it is not a model call: fork at one, or without --model and --say")
	}
	if slices.Contains(wiring.Signed, call.Provider) && !f.Unsigned {
		return errSigned
	}
	if f.Say == "" || read.Head.PreviousResponse != "" { // then the request is only a part of its conversation
		return nil
	}
	_, err := edit.Request{Format: read.Format, Body: string(read.Body.Bytes())}.End(new(agent.Injections()))
	return err
}
