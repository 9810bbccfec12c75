package main

import (
	"cmp"
	"errors"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/note"
	"github.com/playhead/playhead/internal/schedule"
	"github.com/playhead/playhead/store"
)

func newNoteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "note add|list|show|edit|...",
		Short: "Keep Markdown notes that you and your agents read and write",
		Long: `Keep Markdown notes that you and your agents read and write. Every change is a
version with its author, and edits made at once are merged. NOTE is an id, the
start of one, or a title. Agents use the board's tools, not this command.`,
		Example: `  playhead note add Conventions --text 'Run make lint before you report.'
  playhead note show conventions
  playhead note edit conventions
  playhead note append conventions 'Keep commits small.'
  playhead note history conventions --patch
  playhead note restore conventions 2
  playhead note schedule conventions --terminal 3f9c --at 18:30
  playhead note unschedule 7b21
  playhead note rm conventions`,
		RunE: needsCommand,
	}
	cmd.AddCommand(newNoteAddCommand(), newNoteListCommand(), newNoteShowCommand(), newNoteEditCommand(), newNoteAppendCommand(),
		newNoteHistoryCommand(), newNoteRestoreCommand(), newNoteRmCommand(),
		newNoteScheduleCommand(), newNoteSchedulesCommand(), newNoteUnscheduleCommand())
	return cmd
}

const wantsNote = "a note: an id or a title"

// withNotes opens the store for a person. An agent would pass for one, and could read past a seal.
func withNotes(use func(*store.Store) error) error {
	return atDesk(func(d desk) error { return use(d.project.Store) })
}

// threadID is empty for no thread, which is the whole project.
func (d desk) threadID(ref string) (string, error) {
	if ref == "" {
		return "", nil
	}
	thread, err := d.Thread(ref)
	return thread.ID, err
}

func withNote(ref string, use func(*store.Store, note.Note) error) error {
	return withNotes(func(st *store.Store) error {
		found, err := note.In(st).Find(ref)
		if errors.Is(err, note.ErrNotFound) {
			return withHint(err, "`playhead note list` lists this project's notes")
		} else if err != nil {
			return err
		}
		return use(st, found)
	})
}

func newNoteListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the notes, the last changed first", Args: wantArgs(0, 0, "")}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		return atDesk(func(d desk) error {
			notes, err := note.In(d.project.Store).List()
			switch {
			case err != nil:
				return err
			case *asJSON:
				return printJSON(notes)
			case len(notes) == 0:
				say("there are no notes; write one with `playhead note add TITLE`")
				return nil
			}
			o, rows := d.outlook(), [][]string{{"NOTE", "THREAD", "VERSION", "CHANGED", "BY", "TITLE"}}
			for _, n := range notes {
				if n.Conflict {
					n.Title += " (has a conflict)"
				}
				rows = append(rows, []string{n.ShortID(), cmp.Or(o.threadTitle(n.Thread), "-"), strconv.Itoa(n.N), n.Changed.Format(time.DateTime), n.Author.String(), n.Title})
			}
			return printTable(rows)
		})
	}
	return cmd
}

func newNoteShowCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "show NOTE", Short: "Print a note", Args: wantArgs(1, 1, wantsNote)}
	version := cmd.Flags().Int("version", 0, "as it was at version `N`")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return withNote(args[0], func(st *store.Store, n note.Note) error {
			n, err := note.In(st).Get(n.ID, *version)
			if err != nil {
				return err
			} else if *asJSON {
				return printJSON(n)
			}
			say("%s, version %d, by %s", n.Title, n.N, n.Author)
			return printBytes([]byte(n.Text))
		})
	}
	return cmd
}

func newNoteHistoryCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "history NOTE", Short: "List a note's versions, and who made each", Args: wantArgs(1, 1, wantsNote)}
	patch := cmd.Flags().BoolP("patch", "p", false, "show what each one changed")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return withNote(args[0], func(st *store.Store, n note.Note) error {
			versions, err := note.In(st).History(n.ID)
			if err != nil {
				return err
			} else if *asJSON {
				return printJSON(versions)
			}
			out := newPatchPrinter(true)
			for _, change := range note.Changes(versions) {
				out.line(headingLine, "%d  %s  %s  %s", change.N, change.Changed.Format(time.DateTime), change.Author, change.Summary)
				if *patch {
					out.hunks("    ", change.Hunks, 0, false)
				}
			}
			return out.Flush()
		})
	}
	return cmd
}

func newNoteRmCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "rm NOTE", Short: "Delete a note, with its versions and schedules", Args: wantArgs(1, 1, wantsNote)}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return withNote(args[0], func(st *store.Store, n note.Note) error {
			if err := schedule.DeleteNote(st, n.ID); err != nil {
				return err
			} else if *asJSON {
				return printJSON(map[string]any{"removed": n})
			}
			say("deleted note %s, %s", n.ShortID(), n.Title)
			return nil
		})
	}
	return cmd
}
