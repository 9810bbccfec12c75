package note_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/playhead/playhead/internal/note"
	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/store"
)

func TestMain(m *testing.M) { os.Exit(testkit.Main(m)) }

var (
	person = note.Author{Name: "person"}
	agent  = note.Agent("claude", "run1")
)

func openShelf(t *testing.T, dir string) note.Shelf {
	t.Helper()
	st, err := store.Open(filepath.Join(dir, "store"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { st.Close() })
	return note.In(st)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestEditsOfOneVersionAreMerged(t *testing.T) {
	shelf := openShelf(t, t.TempDir())
	id := must(shelf.Create(person, "", "Plan", "one\r\ntwo\r\nthree")).ID
	must(shelf.Edit(agent, id, note.Edit{Base: 1, Title: "The plan", Text: "ONE\ntwo\nthree\n"}))
	merged := must(shelf.Edit(person, id, note.Edit{Base: 1, Title: "Plan", Text: "one\ntwo\nTHREE"}))
	if merged.Text != "ONE\ntwo\nTHREE\n" || merged.Title != "The plan" || merged.Conflict || *merged.Written != "one\ntwo\nTHREE\n" {
		t.Errorf("edits of different lines gave %+v", merged)
	}
	clash := must(shelf.Edit(agent, id, note.Edit{Base: 1, Text: "one\ntwo\n3\n"}))
	if want := "ONE\ntwo\n<<<<<<< person\nTHREE\n=======\n3\n>>>>>>> claude (agent)\n"; clash.Text != want || !clash.Conflict {
		t.Errorf("edits of one line gave %+v", clash)
	}
	must(shelf.Restore(person, id, 3))
	must(shelf.Restore(person, id, 3))
	var history []string
	for _, version := range must(shelf.History(id)) {
		history = append(history, fmt.Sprint(version.N, version.Base, version.Author, version.Conflict))
	}
	if got, want := strings.Join(history, ", "), "5 4 person false, 4 1 claude (agent) true, 3 1 person false, 2 1 claude (agent) false, 1 0 person false"; got != want {
		t.Errorf("the history is %s, want %s", got, want)
	}
}

func TestNoEditLosesALineThatAnotherAdded(t *testing.T) {
	shelf := openShelf(t, t.TempDir())
	rapid.Check(t, func(t *rapid.T) {
		latest := must(shelf.Create(person, "", "Lines", "a\nb\nc\nd\n"))
		edits := rapid.IntRange(2, 4).Draw(t, "edits")
		for i := range edits {
			base := must(shelf.Get(latest.ID, rapid.IntRange(1, latest.N).Draw(t, "base")))
			lines := strings.SplitAfter(base.Text, "\n")
			at := rapid.IntRange(0, len(lines)-1).Draw(t, "line")
			lines[at] = fmt.Sprintf("added %d\n", i) + lines[at]
			latest = must(shelf.Edit(agent, base.ID, note.Edit{Base: base.N, Text: strings.Join(lines, "")}))
		}
		for i := range edits {
			if !strings.Contains(latest.Text, fmt.Sprintf("added %d\n", i)) {
				t.Fatalf("edit %d is lost:\n%s", i, latest.Text)
			}
		}
	})
}

func TestWritersAtOnceAreAllKept(t *testing.T) {
	const writers = 12
	dir := t.TempDir()
	id := must(openShelf(t, dir).Create(person, "", "Log", "")).ID
	var group sync.WaitGroup
	for i := range writers {
		shelf, line := openShelf(t, dir), fmt.Sprintf("line %d.", i)
		if i%2 == 0 {
			group.Go(func() { must(shelf.Append(agent, id, line)) })
		} else {
			group.Go(func() { must(shelf.Edit(person, id, note.Edit{Base: 1, Text: line})) })
		}
	}
	group.Wait()
	latest := must(openShelf(t, dir).Get(id, 0))
	if latest.N != writers+1 || strings.Count(latest.Text, "line ") != writers {
		t.Errorf("version %d has:\n%s", latest.N, latest.Text)
	}
}

func TestWhatCannotBeKeptChangesNothing(t *testing.T) {
	shelf := openShelf(t, t.TempDir())
	id := must(shelf.Create(person, "", "Plan", "text")).ID
	for name, c := range map[string]struct {
		edit note.Edit
		want error
	}{
		"a blank title":      {note.Edit{Title: " "}, note.ErrInvalid},
		"an escape sequence": {note.Edit{Title: "\x1b[2J"}, note.ErrInvalid},
		"binary":             {note.Edit{Text: "\xff\x00"}, note.ErrInvalid},
		"too much":           {note.Edit{Text: strings.Repeat("x", note.MaxText+1)}, note.ErrInvalid},
		"a later base":       {note.Edit{Base: 2, Text: "new"}, note.ErrNotFound},
	} {
		if _, err := shelf.Edit(person, id, c.edit); !errors.Is(err, c.want) {
			t.Errorf("%s gave %v", name, err)
		}
	}
	if latest := must(shelf.Get(id, 0)); latest.N != 1 {
		t.Errorf("the note is at version %d", latest.N)
	}
}

func TestNotesAreFoundByIDOrTitleWithinTheirThread(t *testing.T) {
	shelf := openShelf(t, t.TempDir())
	if _, err := shelf.Find("plan"); !errors.Is(err, note.ErrNotFound) {
		t.Errorf("an empty shelf gave %v", err)
	}
	first, second := must(shelf.Create(person, "a", "Plan", "")), must(shelf.Create(person, "b", "Plan", ""))
	if _, err := shelf.Find("plan"); err == nil || !strings.Contains(err.Error(), "2 notes") {
		t.Errorf("a title of two notes gave %v", err)
	}
	if must(note.Pick(must(shelf.OfThread("a")), "plan")).ID != first.ID || must(shelf.Find(second.ShortID())).ID != second.ID {
		t.Error("found the wrong note")
	}
	twin := must(shelf.Create(person, "a", second.ShortID(), ""))
	if must(shelf.Find(second.ShortID())).ID != second.ID {
		t.Error("a note took another's place, by having its id for a title")
	}
	if err := errors.Join(shelf.Delete(twin.ID), shelf.Delete(first.ID), shelf.Release("b")); err != nil {
		t.Fatal(err)
	}
	if left := must(shelf.OfThread("a")); len(left) != 1 || left[0].ID != second.ID || len(must(shelf.History(first.ID))) != 0 {
		t.Errorf("after a deletion and a release there are %+v", left)
	}
}
