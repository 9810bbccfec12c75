package telemetry

import (
	"cmp"
	"maps"
	"slices"

	"github.com/playhead/playhead/internal/build"
	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/redact"
	"github.com/playhead/playhead/internal/telemetry/span"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// A reading is one parcel, as it is turned into spans or texts.
type reading struct {
	parcel
	st      *store.Store
	run     trace.Run
	events  []trace.Event
	trace   span.Trace
	outside span.ID  // the span that the run is part of, if any
	about   []string // the words that find the run by its origin

	privacy privacy
	rules   []config.Redaction
	mask    func(string) string // for names that a person or an agent has chosen
}

func (t *Team) read(st *store.Store, p parcel) (r *reading, err error) {
	r = &reading{parcel: p, st: st}
	if r.run, err = st.Find(p.Run); err != nil {
		return nil, err
	}
	if r.events, err = st.EventsAfter(p.Run, p.After); err != nil {
		return nil, err
	}
	r.events = r.events[:max(0, min(len(r.events), p.Until-p.After))]
	o, err := readOrigin(st, p.Run)
	if err != nil {
		return nil, err
	}
	if r.privacy, err = newPrivacy(t.settings); err != nil {
		return nil, err
	}
	// Nobody looks a run over before it goes, so secrets are masked without a rule.
	r.rules = slices.Concat(t.rules, []config.Redaction{{Pattern: "secrets"}}, r.privacy.rules(o, r.run, r.events))
	redactor, err := redact.New(r.rules)
	if err != nil {
		return nil, err
	}
	r.mask = redactor.Text
	r.describe(o)
	return r, nil
}

// describe fills in what all of the run's spans and texts share.
func (r *reading) describe(o origin) {
	t := span.Trace{Run: r.run.ID, Started: r.run.Started}
	t.Context, r.outside = o.context(r.run.ID)
	resource := map[string]string{"service.name": "playhead", "service.version": build.Version()}
	maps.Copy(resource, o.Resource)
	for _, key := range slices.Sorted(maps.Keys(resource)) {
		t.Resource.Set(key, resource[key])
	}
	set := func(key, value string) {
		t.Common.Set(key, value)
		r.about = append(r.about, value)
	}
	set("playhead.run.id", r.run.ID)
	set("playhead.run.name", r.mask(r.run.Name))
	set("playhead.run.kind", string(r.run.Kind))
	set("gen_ai.agent.name", r.mask(r.run.AgentName()))
	set("vcs.repository.name", r.privacy.hide(o.Repository))
	set("vcs.repository.url.full", r.privacy.hide(o.Remote))
	if r.privacy.strict {
		set("user.hash", r.privacy.hide(cmp.Or(o.Email, o.User)))
	} else {
		set("user.full_name", o.User)
		set("user.email", o.Email)
	}
	set("playhead.commit.start", r.run.StartCommit)
	set("playhead.commit.end", r.run.EndCommit)
	r.trace = t
}
