package server

import (
	"errors"
	"slices"
	"sync"

	"github.com/playhead/playhead/internal/action"
	"github.com/playhead/playhead/ui"
)

// Beyond this many, the oldest terminals that have ended give their scrollback up.
const keptTerminals = 20

var errNoTerminal = errors.New("no such terminal: terminals end with the dashboard that started them")

// terminals are those that one dashboard has started.
type terminals struct {
	dir     string
	changed func()

	mu     sync.Mutex
	list   []*terminal // oldest first
	closed bool
}

func (ts *terminals) start(planned action.Action) (*terminal, error) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if ts.closed {
		return nil, errors.New("the dashboard is stopping")
	}
	started, err := startTerminal(planned, ts.dir, ts.changed)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(ts.list, (*terminal).hasEnded); i >= 0 && len(ts.list) >= keptTerminals {
		ts.list[i].session.Close()
		ts.list = slices.Delete(ts.list, i, i+1)
	}
	ts.list = append(ts.list, started)
	ts.changed()
	return started, nil
}

func (ts *terminals) find(id string) (*terminal, error) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	for _, t := range ts.list {
		if t.id == id {
			return t, nil
		}
	}
	return nil, errNoTerminal
}

func (ts *terminals) actingOn(runID string) []ui.Terminal {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	var states []ui.Terminal
	for _, t := range ts.list {
		if t.action.Run.ID == runID {
			states = append(states, t.state())
		}
	}
	return states
}

// closeAll ends every terminal's program, and waits for them.
func (ts *terminals) closeAll() {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.closed = true
	var closing sync.WaitGroup
	for _, t := range ts.list {
		closing.Go(func() {
			t.session.Close()
			<-t.done
		})
	}
	closing.Wait()
}
