package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/playhead/playhead/internal/note"
	"github.com/playhead/playhead/internal/smallfile"
	"github.com/playhead/playhead/store"
)

const noteSourceHelp = "The text is --text, else --file, else what is piped in, else what you write in $EDITOR."

func newNoteAddCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "add TITLE", Short: "Write a new note", Long: "Write a new note. " + noteSourceHelp, Args: wantArgs(1, 1, "a title")}
	source := noteSourceFlags(cmd)
	threadRef := cmd.Flags().String("thread", "", "the `THREAD` whose agents alone are to see it")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return atDesk(func(d desk) error {
			thread, err := d.threadID(*threadRef)
			if err != nil {
				return err
			}
			return source.use("", func(text string) error {
				created, err := note.In(d.project.Store).Create(note.Person(), thread, args[0], text)
				if err != nil {
					return err
				} else if *asJSON {
					return printJSON(created)
				}
				_, err = fmt.Println(created.ShortID())
				return err
			})
		})
	}
	return cmd
}

func newNoteEditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "edit NOTE", Short: "Change a note", Args: wantArgs(1, 1, wantsNote),
		Long: "Change a note, and keep what others change meanwhile.\n" + noteSourceHelp,
	}
	source := noteSourceFlags(cmd)
	title := cmd.Flags().String("title", "", "its new `TITLE`; alone, it leaves the text as it is")
	base := cmd.Flags().Int("base", 0, "the version `N` that your text started from, if not the newest")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return withNote(args[0], func(st *store.Store, latest note.Note) error {
			shelf := note.In(st)
			from, err := shelf.Get(latest.ID, *base)
			if err != nil {
				return err
			}
			save := func(text string) error {
				if text == "" && from.Text != "" && !cmd.Flags().Changed("text") {
					return withHint(errors.New("there is no text, so the note was left as it is"), "to empty it, give --text ''")
				}
				edited, err := shelf.Edit(note.Person(), from.ID, note.Edit{Base: from.N, Title: *title, Text: text})
				return reportNote(latest, edited, *asJSON, err)
			}
			if *title != "" && !source.isGiven() {
				return save(from.Text)
			}
			return source.use(from.Text, save)
		})
	}
	return cmd
}

func newNoteAppendCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "append NOTE [TEXT]", Short: "Add lines at the end of a note", Args: wantArgs(1, -1, wantsNote)}
	source := noteSourceFlags(cmd)
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return withNote(args[0], func(st *store.Store, latest note.Note) error {
			save := func(text string) error {
				longer, err := note.In(st).Append(note.Person(), latest.ID, text)
				return reportNote(latest, longer, *asJSON, err)
			}
			switch {
			case len(args) == 1:
				return source.use("", save)
			case source.isGiven():
				return usageError(cmd, errors.New("append takes its text from one place"))
			}
			return save(strings.Join(args[1:], " "))
		})
	}
	return cmd
}

func newNoteRestoreCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "restore NOTE VERSION", Short: "Make an earlier version the newest", Args: wantArgs(2, 2, "a note and a version")}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		version, err := strconv.Atoi(args[1])
		if err != nil || version < 1 {
			return withHint(fmt.Errorf("%q is no version", args[1]), "`playhead note history NOTE` gives their numbers")
		}
		return withNote(args[0], func(st *store.Store, latest note.Note) error {
			restored, err := note.In(st).Restore(note.Person(), latest.ID, version)
			return reportNote(latest, restored, *asJSON, err)
		})
	}
	return cmd
}

func reportNote(before, after note.Note, asJSON bool, err error) error {
	switch {
	case err != nil:
		return err
	case asJSON:
		return printJSON(after)
	case after.N == before.N:
		say("nothing has changed in %s", after.Title)
	case after.Merged():
		say("saved version %d of %s, merged with what others changed since version %d", after.N, after.Title, after.Base)
	default:
		say("saved version %d of %s", after.N, after.Title)
	}
	if after.Conflict {
		say("two edits overlap, and both are in it between <<<<<<< and >>>>>>>; settle that with `playhead note edit %s`", after.ShortID())
	}
	return nil
}

// A noteSource is where a note's text comes from.
type noteSource struct {
	cmd        *cobra.Command
	text, file string
}

func noteSourceFlags(cmd *cobra.Command) *noteSource {
	s := &noteSource{cmd: cmd}
	cmd.Flags().StringVar(&s.text, "text", "", "the `TEXT`, in Markdown")
	cmd.Flags().StringVar(&s.file, "file", "", "take the text from this `FILE`, or - for stdin")
	cmd.MarkFlagsMutuallyExclusive("text", "file")
	return s
}

func (s *noteSource) isGiven() bool { return s.cmd.Flags().Changed("text") || s.file != "" }

// use gives save the text. An editor starts with draft.
func (s *noteSource) use(draft string, save func(string) error) error {
	switch {
	case s.cmd.Flags().Changed("text"):
		return save(s.text)
	case s.file != "" && s.file != "-":
		return saveNoteFile(s.file, save)
	case s.file == "" && term.IsTerminal(int(os.Stdin.Fd())):
		return editNote(draft, save)
	}
	return saveNoteFrom(os.Stdin, save)
}

func saveNoteFile(path string, save func(string) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return saveNoteFrom(file, save)
}

func saveNoteFrom(source io.Reader, save func(string) error) error {
	const most = 8 * note.MaxText // too long in any encoding, so what is cut is refused
	text, err := io.ReadAll(io.LimitReader(source, most))
	if err != nil {
		return err
	}
	return save(string(smallfile.AsUTF8(text)))
}

// editNote leaves the editor's file where it is until its text has been saved.
func editNote(draft string, save func(string) error) error {
	file, err := os.CreateTemp("", "playhead-note-*.md")
	if err != nil {
		return err
	}
	if _, err := file.WriteString(draft); errors.Join(err, file.Close()) != nil {
		return errors.Join(fmt.Errorf("could not write %s for the editor", file.Name()), err, os.Remove(file.Name()))
	}
	program := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	editor := exec.Command("sh", "-c", program+` "$1"`, "sh", file.Name())
	editor.Stdin, editor.Stdout, editor.Stderr = os.Stdin, os.Stderr, os.Stderr
	if err = editor.Run(); err != nil {
		err = fmt.Errorf("the editor, %s, failed: %w", program, err)
	} else {
		err = saveNoteFile(file.Name(), save)
	}
	if err != nil {
		return withHint(err, "what you wrote is in "+file.Name())
	}
	return os.Remove(file.Name())
}
