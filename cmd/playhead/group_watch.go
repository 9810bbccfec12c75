package main

import "github.com/spf13/cobra"

func watchGroup() commandGroup {
	return commandGroup{"Watch", []*cobra.Command{newDashboardCommand(), newTerminalsCommand(), newAttachCommand(), newTUICommand()}}
}
