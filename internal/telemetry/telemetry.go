// Package telemetry sends runs to where a team looks: to a receiver of
// OpenTelemetry, and to OpenSearch. It also sends usage counts.
//
// [Load] reads what the user has set up, which is usually nothing. Else
// [Team.Begin] notes a run as it starts, and once it has ended [Team.Prepare]
// puts it in the outbox. A delivery only names its run, which is read, masked
// and encoded when it is sent, in another process than the run's.
// docs/team.md is the user's view.
package telemetry

import (
	"context"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/outbox"
	"github.com/playhead/playhead/internal/telemetry/opensearch"
	"github.com/playhead/playhead/internal/telemetry/otlp"
	"github.com/playhead/playhead/internal/telemetry/span"
	"github.com/playhead/playhead/internal/telemetry/usage"
	"github.com/playhead/playhead/store"
)

// A Team is the destinations that are set up, with the rules for what goes there.
type Team struct {
	Destinations []Destination
	Usage        usage.Reporter
	// Unusable says why the variables' receiver is left out. They may be meant
	// for another program, so that stops nothing.
	Unusable error

	settings config.Telemetry
	rules    []config.Redaction
	env      environ.Env
}

// A Destination is one place that runs go to.
type Destination struct {
	Name    string           `json:"name"` // in the outbox
	Address string           `json:"address"`
	Content []config.Content `json:"content"`

	sink sink
}

// The names of the settings' destinations.
const (
	otlpName       = "otlp"
	openSearchName = "opensearch"
)

type sink interface {
	Origin() string
	TakesTexts() bool
	SendSpans(context.Context, span.Trace, []span.Span) error
	SendTexts(context.Context, span.Trace, []span.Text) error
}

// Load touches no file and no network.
func Load(settings config.Config, env environ.Env) *Team {
	t := &Team{settings: settings.Telemetry, rules: settings.Redactions, env: env, Usage: usage.New(settings.Telemetry, env)}
	exporter, err := otlp.New(t.settings.OTLP, env)
	switch t.Unusable = err; {
	case exporter == nil:
	case exporter.FromEnvironment: // a process with other variables must not take its runs
		t.add(otlpName+" "+exporter.Origin(), exporter, t.settings.OTLP.Content)
	default:
		t.add(otlpName, exporter, t.settings.OTLP.Content)
	}
	if index := opensearch.New(t.settings.OpenSearch); index != nil {
		t.add(openSearchName, index, t.settings.OpenSearch.Content)
	}
	return t
}

func (t *Team) add(name string, to sink, content []config.Content) {
	if content == nil || !to.TakesTexts() {
		content = []config.Content{}
	}
	t.Destinations = append(t.Destinations, Destination{name, to.Origin(), content, to})
}

// IsIdle reports whether nothing at all is sent.
func (t *Team) IsIdle() bool { return len(t.Destinations) == 0 && t.Usage.Off() != "" }

// Prepare puts in the outbox the runs that have ended, and the events that have
// come since, and returns who sends them.
func (t *Team) Prepare(st *store.Store) (outbox.Senders, error) {
	senders := t.Usage.Senders()
	for _, to := range t.Destinations {
		senders[to.Name] = func(ctx context.Context, d outbox.Delivery) error { return t.send(ctx, st, to, d) }
	}
	return senders, t.catchUp(st)
}

// Queues returns what waits for any destination of runs or counts, also one that is
// not set up here. What else is in the outbox is the integrations'.
func Queues(st *store.Store) ([]outbox.Queue, error) {
	queues, err := outbox.Queues(st)
	return slices.DeleteFunc(queues, func(q outbox.Queue) bool { return !takesRuns(q.Destination) && !usage.IsDestination(q.Destination) }), err
}

func takesRuns(destination string) bool {
	kind, _, _ := strings.Cut(destination, " ")
	return kind == otlpName || kind == openSearchName
}

// Drop gives up on what waits for one of [Queues], and returns how much that was.
func Drop(st *store.Store, destination string) (int, error) {
	queues, err := Queues(st)
	if !slices.ContainsFunc(queues, func(q outbox.Queue) bool { return q.Destination == destination }) {
		return 0, err
	}
	box, err := outbox.Open(st)
	if err != nil {
		return 0, err
	}
	return box.Drop(destination)
}

// Waiting returns what has not yet reached the team's destinations.
func (t *Team) Waiting(st *store.Store) ([]outbox.Queue, error) {
	queues, err := outbox.Queues(st)
	return slices.DeleteFunc(queues, func(q outbox.Queue) bool {
		return !slices.ContainsFunc(t.Destinations, func(to Destination) bool { return to.Name == q.Destination })
	}), err
}
