package board_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

func TestMain(m *testing.M) { os.Exit(testkit.Main(m)) }

// A project has a store, and the boards of its person and its worker.
type project struct {
	t              *testing.T
	root           string
	store          *store.Store
	person, worker board.Board
}

func newProject(t *testing.T) project {
	t.Helper()
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	root := t.TempDir()
	st := must(store.Open(filepath.Join(root, ".playhead")))
	t.Cleanup(func() { st.Close() })
	return project{t, root, st, must(board.AsPerson(st)), board.AsWorker(st)}
}

// run begins one that stays live.
func (p project) run(parent string) string {
	run := trace.Run{Kind: trace.Record, Parent: parent, Command: []string{"agent"}, Started: time.Now()}
	writer := must(p.store.Begin(&run))
	p.t.Cleanup(func() { writer.Close() })
	return run.ID
}

func (p project) agent(arrival board.Arrival) board.Board {
	if arrival.Run == "" {
		arrival.Run = p.run("")
	}
	return must(board.AsAgent(p.store, p.root, arrival))
}

func (p project) reviewer(arrival board.Arrival) board.Board {
	agent := p.agent(arrival)
	must(p.person.SetReviewer(agent.Caller().Run, true))
	return agent
}

func (p project) add(d board.Draft) string { return must(p.person.AddTask(d)).ID }

// work has the worker start a task, and returns the board of the run that it starts.
func (p project) work(id string) board.Board {
	must(p.person.Queue(id, board.Recipe{}))
	task := must(p.worker.Start(id, 100))
	arrival := board.Arrival{Run: p.run("")}
	must(p.worker.Employ(id, task.Latest().N, arrival))
	return p.agent(arrival)
}

func (p project) wantState(id string, want board.State) board.Task {
	p.t.Helper()
	task := must(p.person.Task(id))
	if task.State != want {
		p.t.Fatalf("task %q is %s, want %s", task.Title, task.State, want)
	}
	return task
}

func (p project) wantError(want error, what string, err error) {
	p.t.Helper()
	if !errors.Is(err, want) {
		p.t.Errorf("%s: got %v, want %v", what, err, want)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fault[T any](_ T, err error) error { return err }
