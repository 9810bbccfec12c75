package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/mcp"
	"github.com/playhead/playhead/internal/runner"
)

func newMCPCommand() *cobra.Command {
	var server mcp.Server
	cmd := &cobra.Command{
		Use:   "mcp [flags] -- SERVER...",
		Short: "Wrap an MCP server, so that its calls are recorded and replayed",
		Long: `Wrap an MCP server that speaks over stdio. Give this command to the client in
place of the server's. The servers of Claude Code, Codex, Gemini CLI and
opencode are wrapped for you.

In a recording every message passes unchanged, and each call is stored. In a
replay or a fork, calls are answered from the recording, and the server is
started only for one that has to run. With no run going on, this command says
so on stderr and becomes the server.

It exits as the server did, or with 125 if it cannot reach a replay or a fork.`,
		Example: `  playhead mcp -- npx -y @modelcontextprotocol/server-filesystem .
  playhead mcp --name tickets -- python server.py`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 && server.Name == "" {
				return usageError(cmd, errors.New("mcp needs a server's command"))
			} else if len(server.Name) > mcp.LongestName {
				return usageError(cmd, fmt.Errorf("--name may be %d bytes long at most", mcp.LongestName))
			}
			server.Command = args
			return wrapServer(cmd, server)
		},
	}
	cmd.Flags().SetInterspersed(false) // the server's flags are its own, with or without --
	cmd.Flags().StringVar(&server.Name, "name", "", "the server's `NAME` on the timeline and in settings (default: made from its command)")
	cmd.AddCommand(newMCPBoardCommand())
	return cmd
}

func wrapServer(cmd *cobra.Command, server mcp.Server) error {
	dir, err := os.Getwd()
	if err != nil {
		return exitError{runner.ExitFailure, fmt.Errorf("find the current folder: %w", err)}
	}
	code, err := mcp.Wrap(cmd.Context(), server, dir, func(message string) { say("%s", message) })
	if failure, ok := errors.AsType[mcp.StartError](err); ok {
		return explainRunError(&runner.StartError{Program: server.Command[0], Err: failure.Cause})
	} else if err != nil {
		code = runner.ExitFailure
	}
	return exitError{code, err}
}
