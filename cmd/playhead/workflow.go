package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/workflow"
)

func newWorkflowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "workflow run|list|export",
		Short: "Run an agent by a recipe: a composed prompt, with steps before and after",
		Example: `  playhead workflow list
  playhead workflow run implement --issue 42
  playhead workflow export`,
		RunE: needsCommand,
	}
	cmd.AddCommand(newWorkflowRunCommand(), newWorkflowListCommand(), newWorkflowExportCommand())
	return cmd
}

func newWorkflowListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the workflows, and check the project's own",
		Long:  "List the built-in workflows and the project's own. It exits 2 if one has a mistake, or the input checks have.",
		Args:  wantArgs(0, 0, ""),
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		catalog, err := readCatalog()
		if err != nil {
			return err
		}
		entries, rows := catalog.List(), [][]string{{"NAME", "FROM", "DESCRIPTION"}}
		mistakes := catalog.CheckRules()
		for _, entry := range entries {
			if entry.Mistake != nil {
				entry.Description, mistakes = "(has a mistake)", errors.Join(mistakes, errors.New(*entry.Mistake))
			}
			rows = append(rows, []string{entry.Name, entry.Source, entry.Description})
		}
		if *asJSON {
			return errors.Join(printJSON(entries), mistakes)
		}
		return errors.Join(printTable(rows), mistakes)
	}
	return cmd
}

func newWorkflowExportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Copy the built-in workflows, prompts and rules into the project, for editing",
		Args:  wantArgs(0, 0, ""),
	}
	asJSON := jsonFlag(cmd)
	replace := cmd.Flags().Bool("replace", false, "replace the files that are there")
	cmd.RunE = func(*cobra.Command, []string) error {
		dir, err := os.Getwd()
		if err != nil {
			return err
		}
		files, err := workflow.Export(project.Root(dir), *replace)
		if err != nil {
			return err
		} else if *asJSON {
			return printJSON(files)
		}
		for _, file := range files {
			if file.Written {
				fmt.Println(file.Path)
			} else {
				say("%s is left as it is; --replace overwrites it", file.Path)
			}
		}
		say("each of these takes the place of the built-in one, once you have run `playhead trust`: delete those that you do not edit")
		return nil
	}
	return cmd
}

// readCatalog is for looking only: what it reads may not be trusted.
func readCatalog() (workflow.Catalog, error) {
	dir, err := os.Getwd()
	if err != nil {
		return workflow.Catalog{}, err
	}
	recipes, err := config.ReadRecipes(project.Root(dir))
	return workflow.NewCatalog(recipes), err
}

func newWorkflowActionCommand() *cobra.Command {
	return &cobra.Command{
		Use:                workflow.ActionCommand,
		Hidden:             true,
		DisableFlagParsing: true,
		Args:               wantArgs(3, 3, "an action, a path and an operand"),
		RunE:               func(_ *cobra.Command, args []string) error { return workflow.Act(args[0], args[1], args[2]) },
	}
}
