package action

import (
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/board"
)

func TestActionsOnTheBoardAreCommandLines(t *testing.T) {
	b := newBench(t)
	task, err := board.AsSender(b.Store, t.TempDir(), "slack", "someone").AddTask(board.Draft{Title: "--force"})
	if err != nil {
		t.Fatal(err)
	}
	wants := map[string]string{
		`task-run {"task": "--force"}`:                         "task|queue|ID",
		`task-cancel {"task": "--force"}`:                      "task|cancel|ID",
		`task-accept {"task": "--force", "attempt": "010"}`:    "task|accept|ID|--attempt=10",
		`task-send-back {"task": "--force", "say": "--json"}`:  "task|send-back|ID|--|--json",
		`task-clean {"task": "--force", "keep_branch": "yes"}`: "task|clean|ID|--keep-branch",
		`task-delete {"task": "--force"}`:                      "task|rm|ID",
		`task-delete {"task": "--force", "force": "yes"}`:      "task|rm|ID|--force",
	}
	for request, want := range wants {
		wants[request] = strings.Replace(want, "ID", task.ID, 1)
	}
	b.wantPlans(wants)
	b.wantRefusals(ErrField, map[string]string{
		`task-clean {}`:                                  `"task" is missing`,
		`thread-delete {}`:                               `"thread" is missing`,
		`task-accept {"task": "--force"}`:                "the attempt that was read",
		`task-accept {"task": "--force", "attempt": 0}`:  "the attempt that was read",
		`task-send-back {"task": "--force", "say": " "}`: "what is to change",
		`task-delete {"task": "--force", "force": "no"}`: `can only be "yes"`,
		`task-run {"task": "--force", "command": "sh"}`:  `no use for "command"`,
	})
	b.wantRefusals(board.ErrNotFound, map[string]string{`task-run {"task": "other"}`: "other", `thread-delete {"thread": "other"}`: "other"})
	b.wantRefusals(ErrUnconfirmed, map[string]string{`task-delete {"task": "--force", "confirm": ""}`: "cannot be undone"})
}

func isOnTheBoard(name string) bool {
	return strings.HasPrefix(name, "task-") || strings.HasPrefix(name, "thread-")
}

func TestEachActionOnTheBoardAsksFirst(t *testing.T) {
	b := newBench(t)
	person, err := board.AsPerson(b.Store)
	if err != nil {
		t.Fatal(err)
	}
	_, noTask := person.AddTask(board.Draft{Title: "Mend"})
	if _, err := person.AddThread(board.Thread{Title: "Mend"}); err != nil || noTask != nil {
		t.Fatal(err, noTask)
	}
	needs := map[string]string{AcceptTask: `"attempt": 1, `, SendBack: `"say": "Again", `}
	for name := range recipes() {
		if subject, _, _ := strings.Cut(name, "-"); isOnTheBoard(name) {
			for _, answer := range []string{"", "no", "YES"} {
				b.wantRefusals(ErrUnconfirmed, map[string]string{name + ` {"` + subject + `": "Mend", ` + needs[name] + `"confirm": "` + answer + `"}`: "confirm"})
			}
		}
	}
}
