package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/smallfile"
	"github.com/playhead/playhead/internal/task"
)

// draftFlags are what `task add` and `task edit` share.
type draftFlags struct {
	cmd  *cobra.Command
	file string
	board.Draft
}

func newDraftFlags(cmd *cobra.Command) *draftFlags {
	f := &draftFlags{cmd: cmd}
	cmd.Flags().StringVarP(&f.Description, "description", "d", "", "what is to be done, as Markdown `TEXT`")
	cmd.Flags().StringVar(&f.file, "file", "", "read the description from `FILE`, or from standard input for -")
	cmd.Flags().StringVar(&f.Thread, "thread", "", "the `THREAD` that it belongs to")
	cmd.Flags().StringArrayVar(&f.After, "after", nil, "start it only when `TASK` is done, and from that one's work")
	cmd.MarkFlagsMutuallyExclusive("description", "file")
	recipeFlags(cmd, &f.Recipe)
	return f
}

func (f *draftFlags) settle(d desk, args []string) (err error) {
	if f.cmd.Flags().Changed("file") {
		if f.Description, err = readBoardText(f.file); err != nil {
			return err
		}
	}
	f.After = slices.DeleteFunc(f.After, func(ref string) bool { return ref == "" })
	_, f.Recipe.Command = splitAtDash(f.cmd, args)
	return d.checkRecipe(f.Recipe)
}

func newTaskAddCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "add TITLE [flags] [-- CMD...]", Short: "Add a task, and print its id", Args: beforeDash(wantArgs(1, 1, "a title"))}
	flags, asJSON := newDraftFlags(cmd), jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return atDesk(func(d desk) error {
			if err := flags.settle(d, args); err != nil {
				return err
			}
			flags.Title = args[0]
			t, err := d.AddTask(flags.Draft)
			if err != nil {
				return err
			} else if *asJSON {
				return printJSON(t)
			}
			_, err = fmt.Println(board.ShortID(t.ID))
			return err
		})
	}
	return cmd
}

func newTaskEditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "edit TASK [flags] [-- CMD...]", Short: "Change a task", Args: beforeDash(wantArgs(1, 1, wantsTask)),
		Long: "Change what the flags name, and leave the rest. --thread '' and --after '' clear those.",
	}
	flags, asJSON := newDraftFlags(cmd), jsonFlag(cmd)
	cmd.Flags().StringVar(&flags.Title, "title", "", "its new `TITLE`")
	given := cmd.Flags().Changed
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) == 1 && !slices.ContainsFunc([]string{"title", "description", "file", "thread", "after", "agent", "workflow"}, given) {
			return usageError(cmd, errors.New("edit needs something to change, such as --title or --description"))
		}
		return atDesk(func(d desk) error {
			if err := flags.settle(d, args); err != nil {
				return err
			}
			t, err := d.EditTask(args[0], func(draft *board.Draft) {
				setIf(given("title"), &draft.Title, flags.Title)
				setIf(given("description") || given("file"), &draft.Description, flags.Description)
				setIf(given("thread"), &draft.Thread, flags.Thread)
				setIf(given("after"), &draft.After, flags.After)
				setIf(given("agent") || given("workflow") || len(args) > 1, &draft.Recipe, flags.Recipe)
			})
			return reportTask(t, err, *asJSON, "is changed")
		})
	}
	return cmd
}

func setIf[T any](given bool, field *T, value T) {
	if given {
		*field = value
	}
}

func recipeFlags(cmd *cobra.Command, recipe *board.Recipe) {
	cmd.Flags().StringVar(&recipe.Agent, "agent", "", "use the agent `A`: claude, codex, gemini, opencode or an [[agent]] of the settings")
	cmd.Flags().StringVar(&recipe.Workflow, "workflow", "", "run the agent in the workflow `NAME`")
}

func (d desk) checkRecipe(recipe board.Recipe) error {
	if recipe.IsZero() {
		return nil
	}
	settings, err := config.Load(d.project.Root)
	if err == nil {
		settings.Project.Recipes, err = config.ReadRecipes(d.project.Root)
	}
	if err != nil {
		return err
	}
	return task.CheckRecipe(recipe, settings)
}

// readBoardText reads a file, or standard input for "-".
func readBoardText(path string) (text string, err error) {
	source := os.Stdin
	if path != "-" {
		if source, err = os.Open(path); err != nil {
			return "", err
		}
		defer source.Close()
	}
	data, err := io.ReadAll(io.LimitReader(source, 8*board.MaxText)) // too long in any encoding, so what is cut is refused
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(smallfile.AsUTF8(data))), err
}
