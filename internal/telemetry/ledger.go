package telemetry

import (
	"database/sql"
	"embed"
	"encoding/json"
	"errors"
	"slices"

	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/outbox"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

//go:embed migrations
var migrations embed.FS

const tablesName = "telemetry"

// A parcel is the body of a delivery: which part of which run.
type parcel struct {
	Run   string `json:"run"`
	Texts bool   `json:"texts,omitempty"` // else its spans
	Whole bool   `json:"whole,omitempty"` // else only events
	After int    `json:"after,omitempty"` // so many of its events have gone before
	Until int    `json:"until,omitempty"` // the number of the last that goes
}

// Begin notes that a run which starts in dir is to be sent, even if playhead is
// killed. It returns the variables that make the agent's own spans, and the runs
// that it starts, part of the run's trace.
func (t *Team) Begin(st *store.Store, run trace.Run, dir string) (environ.Env, error) {
	if len(t.Destinations) == 0 {
		return nil, nil
	}
	o := originAt(dir, t.env)
	o.Traceparent, o.Tracestate = t.env["TRACEPARENT"], t.env["TRACESTATE"]
	own, _ := o.context(run.ID)
	return environ.Env{"TRACEPARENT": own.Traceparent()}, t.enrol(st, run.ID, o, false)
}

// Enrol notes that earlier runs are to be sent, as made in the checkout at root
// unless their own origin was noted. Where one has gone already, it goes again
// only if that is asked for.
func (t *Team) Enrol(st *store.Store, root string, runs []trace.Run, again bool) error {
	here := originAt(root, t.env)
	for _, run := range runs {
		o := here
		if run.External {
			o.User, o.Email = "", "" // someone else made it
		}
		if err := t.enrol(st, run.ID, o, again); err != nil {
			return err
		}
	}
	return nil
}

func (t *Team) enrol(st *store.Store, run string, o origin, again bool) error {
	tables, err := st.Tables(tablesName, migrations)
	if err != nil {
		return err
	}
	text, err := json.Marshal(o)
	if err != nil {
		return err
	}
	return tables.Write(func(tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT OR IGNORE INTO telemetry_origins VALUES (?, ?)`, run, string(text))
		for i := 0; i < len(t.Destinations) && err == nil; i++ {
			_, err = tx.Exec(`INSERT INTO telemetry_ledger (run, destination) VALUES (?, ?)
				ON CONFLICT DO UPDATE SET events = NULL, behind = 1 WHERE ?`, run, t.Destinations[i].Name, again)
		}
		return err
	})
}

// readOrigin returns the zero origin for a run that has none.
func readOrigin(st *store.Store, run string) (o origin, err error) {
	if !st.HasTables(tablesName) {
		return o, nil
	}
	tables, err := st.Tables(tablesName, migrations)
	if err != nil {
		return o, err
	}
	var text []byte
	err = tables.Read(func(tx *sql.Tx) error {
		return tx.QueryRow(`SELECT coalesce((SELECT origin FROM telemetry_origins WHERE run = ?), '{}')`, run).Scan(&text)
	})
	if err != nil {
		return o, err
	}
	return o, json.Unmarshal(text, &o)
}

// catchUp only reads, unless there is something to add.
func (t *Team) catchUp(st *store.Store) error {
	if len(t.Destinations) == 0 || !st.HasTables(tablesName) {
		return nil
	}
	tables, err := st.Tables(tablesName, migrations)
	if err != nil {
		return err
	}
	box, err := outbox.Open(st)
	if err != nil {
		return err
	}
	for _, to := range t.Destinations {
		runs, err := runsBehind(tables, to)
		if err != nil {
			return err
		}
		live := st.LiveIDs() // after the runs, each of which had its lock before its row
		for _, run := range slices.DeleteFunc(runs, func(id string) bool { return slices.Contains(live, id) }) {
			if err := tables.Write(func(tx *sql.Tx) error { return post(tx, box, to, run) }); err != nil {
				return err
			}
		}
	}
	return nil
}

func runsBehind(tables *store.Tables, to Destination) (runs []string, err error) {
	err = tables.Read(func(tx *sql.Tx) error {
		var list []byte
		err := tx.QueryRow(`SELECT json_group_array(id ORDER BY seq) FROM telemetry_ledger JOIN runs ON id = run WHERE behind AND destination = ?`, to.Name).Scan(&list)
		if err != nil {
			return err
		}
		return json.Unmarshal(list, &runs)
	})
	return runs, err
}

// post puts what is new of a run in the outbox. Spans and texts go apart, so
// that a failure of the one does not repeat the other.
func post(tx *sql.Tx, box *outbox.Box, to Destination, run string) error {
	p := parcel{Run: run}
	err := tx.QueryRow(`SELECT l.events IS NULL, coalesce(l.events, 0), (SELECT count(*) FROM events e WHERE e.run = seq)
		FROM telemetry_ledger l JOIN runs ON id = l.run WHERE behind AND id = ? AND destination = ?`, run, to.Name).Scan(&p.Whole, &p.After, &p.Until)
	if errors.Is(err, sql.ErrNoRows) {
		return nil // another process came first
	} else if err != nil {
		return err
	}
	add := func(subject string) error {
		body, _ := json.Marshal(p) // it always encodes
		return box.AddIn(tx, outbox.Delivery{Destination: to.Name, Subject: subject, Body: body})
	}
	if err := add("run " + run); err != nil {
		return err
	}
	if p.Texts = len(to.Content) > 0; p.Texts {
		if err := add("the texts of run " + run); err != nil {
			return err
		}
	}
	_, err = tx.Exec(`UPDATE telemetry_ledger SET events = ?, behind = 0 WHERE run = ? AND destination = ?`, p.Until, run, to.Name)
	return err
}
