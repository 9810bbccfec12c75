package main

import "github.com/spf13/cobra"

func fileGroup() commandGroup {
	return commandGroup{"See what it did, and keep it", []*cobra.Command{newShowCommand(), newDiffCommand(), newLogCommand(), newRestoreCommand(), newExportCommand(), newRedactCommand()}}
}
