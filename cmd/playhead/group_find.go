package main

import "github.com/spf13/cobra"

func findGroup() commandGroup {
	return commandGroup{"Find a run", []*cobra.Command{newRunsCommand(), newSearchCommand()}}
}
