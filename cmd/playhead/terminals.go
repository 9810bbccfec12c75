package main

import (
	"context"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/hook"
	"github.com/playhead/playhead/internal/runner"
	"github.com/playhead/playhead/internal/sealing"
	"github.com/playhead/playhead/internal/terminal"
	"github.com/playhead/playhead/internal/view"
)

const listTerminalsHint = "`playhead terminals` lists this project's terminals"

func newTerminalsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "terminals",
		Short: "List the dashboard's terminals, and which wait for you",
		Example: `  playhead terminals
  playhead terminals open --thread exports
  playhead terminals move 3f9c exports
  playhead terminals restart 3f9c
  playhead terminals seal 3f9c
  playhead terminals hand 3f9c --note conventions
  playhead terminals unseal 3f9c
  playhead terminals close 3f9c`,
		Args: wantArgs(0, 0, ""),
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		folder, err := terminalFolder()
		if err != nil {
			return err
		}
		list, err := describeTerminals(folder)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(list)
		case len(list) == 0:
			say("this project has no terminals; open one in `playhead dashboard`")
			return nil
		}
		rows := [][]string{{"TERMINAL", "STATE", "FOR", "KIND", "THREAD", "RUN", "COMMAND"}}
		for _, info := range list {
			recorded, sandboxed := info.Safeguards()
			if info.Sealed {
				sandboxed += ", sealed"
			}
			since := view.Duration(time.Since(info.Since).Round(time.Second))
			command := view.Command(info.Command)
			setIf(info.Kind == terminal.Task, &command, "the task "+info.Title)
			rows = append(rows, []string{info.ID, info.Label(), since, recorded + ", " + sandboxed, board.ShortID(info.Thread), info.Run, command})
		}
		return printTable(rows)
	}
	cmd.AddCommand(append(sealingCommands(), newCloseTerminalsCommand())...)
	return cmd
}

// describeTerminals leaves no store behind where there are none.
func describeTerminals(folder terminal.Folder) (list []sealing.Terminal, err error) {
	infos := folder.List()
	if len(infos) == 0 {
		return []sealing.Terminal{}, nil
	}
	err = withControls(func(c sealing.Controls) (err error) {
		list, err = sealing.Describe(c.Board, infos)
		return err
	})
	return list, err
}

func newCloseTerminalsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "close TERMINAL...",
		Short: "End terminals, with every process in them",
		Args:  wantArgs(1, -1, "a terminal's id"),
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, ids []string) error {
		folder, err := terminalFolder()
		if err != nil {
			return err
		}
		for i := range ids {
			if ids[i], err = folder.Find(ids[i]); err != nil {
				return withHint(err, listTerminalsHint)
			}
		}
		for _, id := range ids {
			if err := folder.Close(id); err != nil {
				return err
			}
			say("closed terminal %s", id)
		}
		if *asJSON {
			return printJSON(map[string]any{"closed": ids})
		}
		return nil
	}
	return cmd
}

// terminalFolder gives a person, and no agent, the current project's terminals.
func terminalFolder() (terminal.Folder, error) {
	if err := requirePerson(); err != nil {
		return terminal.Folder{}, err
	}
	dir, err := storeDir()
	if err != nil {
		return terminal.Folder{}, err
	}
	return terminal.FolderOf(dir)
}

// runHere is [runner.Run], and tells the dashboard's terminal that this is in, if any, of the run.
func runHere(ctx context.Context, spec runner.Spec) (runner.Result, error) {
	return runner.Run(ctx, inTerminal(spec))
}

func inTerminal(spec runner.Spec) runner.Spec {
	if id := os.Getenv(terminal.IDVariable); id != "" {
		if folder, err := terminalFolder(); err == nil {
			spec.Terminal = id
			spec.Began = func(run string) { folder.TellOfRun(id, run) }
			spec.Asks = func(q hook.Question) { folder.TellOfQuestion(id, q) }
		}
	}
	return spec
}
