package tui

import (
	"errors"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

func TestAnyKeysAtAnySizeFillTheTerminalExactly(t *testing.T) {
	t.Setenv("PLAYHEAD_CONFIG_DIR", t.TempDir())
	t.Setenv("PATH", "") // with no agent to record, and no y among the keys, nothing is started
	a := &app{ctx: t.Context(), store: storeOfRuns(t)}
	a.catalog, a.screens = a.store.Catalog(), []screen{&runList{app: a}}
	var settle func(tea.Cmd)
	settle = func(cmd tea.Cmd) {
		if cmd == nil {
			return
		}
		msg := cmd()
		batch, _ := msg.(tea.BatchMsg)
		for _, each := range batch {
			settle(each)
		}
		_, next := a.Update(msg)
		settle(next)
	}
	a.reload()
	random := rand.New(rand.NewPCG(1, 2))
	keys := []rune("qqqjjkgGnpdDbeacirRfxs/?[]漢")
	keys = append(keys, tea.KeyEnter, tea.KeyEnter, tea.KeyEnter, tea.KeyEscape, tea.KeyEscape, tea.KeyTab, tea.KeyLeft, tea.KeyRight, tea.KeyBackspace)
	for i := range 4000 {
		var msg tea.Msg = tea.WindowSizeMsg{Width: 1 + random.IntN(1+random.IntN(200)), Height: 1 + random.IntN(1+random.IntN(40))}
		if key := keys[random.IntN(len(keys))]; i%5 > 0 && unicode.IsPrint(key) {
			msg = tea.KeyPressMsg{Code: key, Text: string(key)}
		} else if i%5 > 0 {
			msg = tea.KeyPressMsg{Code: key}
		}
		settle(func() tea.Msg { return msg })
		rows := strings.Split(a.frame, "\n")
		if len(rows) != a.height || slices.ContainsFunc(rows, func(row string) bool { return ansi.StringWidth(row) != a.width }) {
			t.Fatalf("after %v, the frame for %d by %d is:\n%s", msg, a.width, a.height, a.frame)
		}
	}
}

// storeOfRuns has runs of no call, of one, and of several with a sub-agent among them.
func storeOfRuns(t *testing.T) *store.Store {
	st, err := store.Open(filepath.Join(t.TempDir(), "store"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { st.Close() })
	calls := []trace.Call{{Role: trace.Main}, {Role: trace.Subagent}, {Role: trace.Side}, {Role: trace.Subagent, Follows: 2}, {Role: trace.Main, Follows: 1}}
	for _, count := range []int{0, 1, 4, 5} {
		run := trace.Run{Kind: trace.Record, Started: time.Now(), Title: "漢字 and words"}
		writer, err := st.Begin(&run)
		if err != nil {
			t.Fatal(err)
		}
		for i, call := range calls[:count] {
			call.N, call.Kind, call.Provider, call.Path, call.Status, call.Ending = i+1, trace.ModelCall, "anthropic", "/v1/messages", 200, trace.Clean
			answer := chunk.Response{Body: []byte(`{"type":"message","content":[{"type":"text","text":"a b c d e f g 漢"}]}`)}
			err = errors.Join(err, writer.AddCall(call, chunk.Request{Body: chunk.Body{Outline: chunk.Of([]byte("{}"))}}, answer))
		}
		run.Status = trace.Finished
		if err := errors.Join(err, writer.Update(run), writer.Close()); err != nil {
			t.Fatal(err)
		}
	}
	return st
}
