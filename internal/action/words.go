package action

import (
	"fmt"
	"strings"

	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
)

// Title returns the label of an action's button or key.
func Title(name string) string { return recipes()[name].title }

// Question returns what a front end must show before it confirms an action, or
// "" for one that needs no confirmation. With at 0 it names no call. The result
// is plain text, in which a recorded command has its control characters spelt out.
func Question(name string, run trace.Run, at int) string {
	if ask := recipes()[name].question; ask != nil {
		return termtext.Escape(ask(run, at))
	}
	return ""
}

func askToReplay(run trace.Run, _ int) string {
	return fmt.Sprintf("Replay run %s?%s This starts %s, which runs its tools again, offline and on a copy of the files.",
		run.ID, importWarning(run), commandOf(run))
}

func askToFork(run trace.Run, at int) string {
	call := "this call"
	if at > 0 {
		call = fmt.Sprintf("call %d", at)
	}
	return fmt.Sprintf("Fork run %s at %s?%s This starts %s on a copy of the files, and replays it up to that call. "+
		"From there it is live: it has the network, and its calls cost money.", run.ID, call, importWarning(run), commandOf(run))
}

func askToRewind(run trace.Run, at int) string {
	call := "this call"
	if at > 0 {
		call = fmt.Sprintf("call %d", at)
	}
	return fmt.Sprintf("Rewind run %s to %s? This puts that step's files into your checkout, once you have seen what would be overwritten, "+
		"and starts %s with the conversation up to there. Its new calls cost money.", run.ID, call, run.Agent.Name)
}

func askToRestore(run trace.Run, at int) string {
	moment := "the end"
	if at > 0 {
		moment = fmt.Sprintf("call %d", at)
	}
	question := fmt.Sprintf("Restore the files as they were at %s of run %s? This overwrites and deletes files in your checkout. "+
		"They are saved first, and the command that undoes it is printed.", moment, run.ID)
	if run.Imported {
		question += " The run is imported, so someone else may have chosen its files."
	}
	return question
}

func askToDelete(run trace.Run, _ int) string {
	return fmt.Sprintf("Delete run %s, with its %s and its snapshots? This cannot be undone. Its replays and forks stay.",
		run.ID, view.Count(run.Totals.Calls, "call"))
}

func commandOf(run trace.Run) string {
	switch {
	case NeedsCommand(run):
		return "the command that you type"
	case standsForParent(run):
		return "the command of its recording, run " + run.Parent
	}
	return "`" + strings.ReplaceAll(view.Command(run.Command), "\n", `\n`) + "`"
}

// importWarning goes before the command, which could be long enough to push it out of sight.
func importWarning(run trace.Run) string {
	if !run.Imported {
		return ""
	}
	warning := " The run is imported, so someone else may have chosen its command and its tool calls. They run in the sandbox."
	if hosts := view.DeclaredHosts(run); hosts != "" {
		warning += " A fork of it may also reach " + hosts + "."
	}
	return warning
}
