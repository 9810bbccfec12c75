package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/active"
)

func newMCPCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve MCP to an agent in a run",
	}
	return cmd
}

// findActiveRun returns the run that an MCP client has started this process for.
func findActiveRun() (active.Run, error) {
	dir, err := os.Getwd()
	if err != nil {
		return active.Run{}, fmt.Errorf("find the current folder: %w", err)
	}
	return active.Find(dir, func(message string) { say("%s", message) })
}
