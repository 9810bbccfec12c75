package board

import (
	"github.com/playhead/playhead/internal/note"
	"github.com/playhead/playhead/internal/trust"
	"github.com/playhead/playhead/internal/vet"
	"github.com/playhead/playhead/store"
)

// A Caller is who does something on the board.
type Caller struct {
	Kind    CallerKind `json:"kind"`
	Name    string     `json:"name"`
	Run     string     `json:"run,omitempty"`     // an agent's
	Service string     `json:"service,omitempty"` // a sender's: github, slack or discord
}

// A CallerKind decides what a caller may do. The zero value may do nothing.
type CallerKind string

// The kinds of caller.
const (
	Person CallerKind = "person" // the user of this machine
	Agent  CallerKind = "agent"  // a run, which is known by the sidecar that it called
	Sender CallerKind = "sender" // somebody on an allow-list, through chat or GitHub
	Worker CallerKind = "worker" // playhead, running tasks
)

// String tells an agent or a sender from a person of the same name.
func (c Caller) String() string {
	switch c.Kind {
	case Agent:
		return note.Agent(c.Name, c.Run).String()
	case Sender:
		return c.Name + " (" + c.Service + ")"
	}
	return c.Name
}

// AsPerson returns the board for the user. It refuses a process that descends from a live run.
func AsPerson(st *store.Store) (Board, error) {
	if err := trust.RequirePerson(); err != nil {
		return Board{}, err
	}
	return Board{store: st, caller: Caller{Kind: Person, Name: note.Person().Name}}, nil
}

// AsWorker returns the board for playhead's own processes. It reads everything, and decides nothing that is a person's to decide.
func AsWorker(st *store.Store) Board {
	return Board{store: st, caller: Caller{Kind: Worker, Name: "playhead"}}
}

// AsSender returns the board for somebody whom a service has vouched for, in the project at root.
func AsSender(st *store.Store, root, service, name string) Board {
	return Board{store: st, root: root, caller: Caller{Kind: Sender, Name: name, Service: service}}
}

// AsAgent returns the board for a run in the project at root. A run that has no seat yet gets that of a contributor.
func AsAgent(st *store.Store, root string, arrival Arrival) (Board, error) {
	b := Board{store: st, root: root, caller: Caller{Kind: Agent, Name: arrival.Name, Run: arrival.Run}}
	return b, b.enter(arrival)
}

// Caller returns whose board this is.
func (b Board) Caller() Caller { return b.caller }

// admit puts text that will reach an agent's prompt through the input checks, unless a person wrote it.
func (b Board) admit(what, text string) error {
	if b.caller.Kind == Person || b.caller.Kind == Worker {
		return nil
	}
	rules, err := vet.ForProject(b.root)
	if err == nil {
		_, err = rules.Admit(b.root, false, vet.Input{Source: what + " from " + b.caller.String(), Text: text})
	}
	return err
}
