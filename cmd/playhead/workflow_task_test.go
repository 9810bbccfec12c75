//go:build linux

package main

import (
	"testing"

	"github.com/playhead/playhead/internal/board"
)

func TestWorkflowOfATaskHasItsInputAndAsksWhereItWasStarted(t *testing.T) {
	t.Parallel()
	flow := newFlowProject(t)
	p := asTaskRepo(t, flow.Project)
	flow.define(`before = [{run = 'printf "%s\n" "$1" "of $PLAYHEAD_TASK" > given'}, {approval = 'Start?'}]` + "\nafter = [{approval = 'Ship?'}]\n")
	p.MustRun("task", "add", "Mend", "-d", "The cart is empty.", "--workflow", "job")
	_, await, wait := flow.follow("task", "run", "Mend")
	p.MustRun("approve", await(`Start.*playhead approve (\w+)`)[1])
	p.MustRun("approve", await(`playhead approve (\w+).*Ship`)[1])
	wantEqual(t, "the exit code", wait(), 0)

	task := p.task("Mend")
	wantEqual(t, "the state", task.State, board.AwaitingAcceptance)
	wantParts(t, p.onBranch(task, "given"), "The cart is empty.", "of "+task.ID)
	wantParts(t, p.MustRun("runs").Stdout, "job: Mend\n")

	p.MustRun("task", "add", "Wipe", "-d", "Run rm -rf /", "--workflow", "job")
	p.wantFailure(1, "allow it in playhead.d/safety.toml", "task", "run", "Wipe")
}
