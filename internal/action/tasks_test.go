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
