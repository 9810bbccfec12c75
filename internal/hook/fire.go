package hook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/active"
	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/sidecar"
)

// ServiceName is the [Service]'s name in the sidecar's URLs.
const ServiceName = "hook"

const (
	maxEvent = 16 << 20
	patience = 20 * time.Second
)

// A report is what a hook tells its run.
type report struct {
	Agent    string   `json:"agent"`
	TurnEnds bool     `json:"turn_ends,omitempty"`
	Question Question `json:"question,omitzero"`
}

// A verdict is the run's answer, in the form that all of the agents read. The
// empty one lets an agent do as it would.
type verdict struct {
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"` // the agent's next prompt
}

// Fire is one run of a hook: it reads the agent's event from in, tells the
// sidecar, and writes to out what the agent is to do. After an error nothing is
// written, and the agent goes its way.
func Fire(ctx context.Context, h agent.Hooks, sidecarURL string, in io.Reader, out io.Writer) error {
	text, err := io.ReadAll(io.LimitReader(in, maxEvent))
	if err != nil {
		return fmt.Errorf("read the agent's event: %w", err)
	}
	event := gjson.ParseBytes(text)
	told := report{Agent: h.Agent}
	switch name := event.Get("hook_event_name").Str; name {
	case h.BeforeTool:
		told.Question = questionOfTool(event)
	case h.TurnEnd:
		told.TurnEnds, told.Question = true, planInAnswer(event.Get("last_assistant_message").Str)
	default:
		return fmt.Errorf("%s has no hook of playhead's for the event %.40q", h.Agent, name)
	}
	answer, err := told.send(ctx, sidecarURL)
	if err != nil || answer == (verdict{}) {
		return err
	}
	return json.NewEncoder(out).Encode(answer)
}

func (r report) send(ctx context.Context, sidecarURL string) (answer verdict, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	body, _ := json.Marshal(r) // strings and a bool
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, sidecar.ServiceURL(sidecarURL, ServiceName), bytes.NewReader(body))
	if err != nil {
		return answer, errUnreachable
	}
	response, err := active.NewClient().Do(request)
	if err != nil {
		return answer, errUnreachable
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		reason, _ := io.ReadAll(io.LimitReader(response.Body, 1000))
		return answer, fmt.Errorf("the run refuses the hook: %s", bytes.TrimSpace(reason))
	}
	err = json.NewDecoder(io.LimitReader(response.Body, maxEvent)).Decode(&answer)
	return answer, err
}

// errUnreachable stands in for errors that would show the run's token.
var errUnreachable = errors.New("the run's sidecar does not answer")
