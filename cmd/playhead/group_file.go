package main

import "github.com/spf13/cobra"

func fileGroup() commandGroup {
	return commandGroup{"See what it did", []*cobra.Command{newShowCommand(), newDiffCommand()}}
}
