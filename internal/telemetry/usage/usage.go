// Package usage counts how playhead is used, for whoever runs a collector.
//
// A [Reporter] sends one report for each run, and only where a variable names a
// collector. [Collect] is the other end. Both hold each field to a closed set of
// values, so a report has no room for anything of a person's.
package usage

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/outbox"
	"github.com/playhead/playhead/internal/telemetry/endpoint"
	"github.com/playhead/playhead/store"
)

// A Reporter sends to one collector, or to none.
type Reporter struct {
	collector *endpoint.Endpoint // nil when off
	off       string
}

// New returns the reporter that the settings and the environment ask for.
func New(settings config.Telemetry, env environ.Env) Reporter {
	switch address := env["PLAYHEAD_TELEMETRY_URL"]; {
	case address == "":
		return Reporter{off: "PLAYHEAD_TELEMETRY_URL names no collector"}
	case isNo(env["PLAYHEAD_TELEMETRY"]):
		return Reporter{off: "PLAYHEAD_TELEMETRY turns them off"}
	case env["DO_NOT_TRACK"] != "" && !isNo(env["DO_NOT_TRACK"]):
		return Reporter{off: "DO_NOT_TRACK is set"}
	case settings.UsageCounts != nil && !*settings.UsageCounts:
		return Reporter{off: "the settings have usage_counts = false"}
	case config.CheckServerURL(address) != nil:
		return Reporter{off: "PLAYHEAD_TELEMETRY_URL is no http or https address"}
	default:
		return Reporter{collector: &endpoint.Endpoint{URL: address, Timeout: 10 * time.Second}}
	}
}

func isNo(value string) bool {
	return slices.Contains([]string{"0", "false", "no", "off"}, strings.ToLower(strings.TrimSpace(value)))
}

// Off says why nothing is sent, or returns "".
func (r Reporter) Off() string { return r.off }

// Destination returns the collector's name in the outbox, or "".
func (r Reporter) Destination() string {
	if r.collector == nil {
		return ""
	}
	return namePrefix + r.collector.Origin()
}

const namePrefix = "usage "

// IsDestination reports whether a name in the outbox is some collector's.
func IsDestination(name string) bool { return strings.HasPrefix(name, namePrefix) }

// Count puts the report of a run that has ended in the outbox, for a week at most.
func (r Reporter) Count(st *store.Store, runID string) error {
	if r.collector == nil {
		return nil
	}
	run, err := st.Find(runID)
	if err != nil {
		return err
	}
	calls, err := st.Calls(run.ID)
	if err != nil {
		return err
	}
	box, err := outbox.Open(st)
	if err != nil {
		return err
	}
	body, _ := json.Marshal(newReport(run, calls)) // strings always encode
	return box.Add(outbox.Delivery{Destination: r.Destination(), Subject: "a usage count", Body: body, Expires: time.Now().Add(7 * 24 * time.Hour)})
}

// Senders returns none while counts are off, so those that still wait then stay.
func (r Reporter) Senders() outbox.Senders {
	if r.collector == nil {
		return outbox.Senders{}
	}
	return outbox.Senders{r.Destination(): func(ctx context.Context, d outbox.Delivery) error {
		if _, err := parse(d.Body); err != nil {
			return outbox.Refuse(err)
		}
		_, err := r.collector.Do(ctx, http.MethodPost, "", "application/json", d.Body)
		return err
	}}
}
