package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/build"
)

func newManCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "man DIR",
		Short:   "Write a man page for each command",
		Example: "  playhead man ~/.local/share/man/man1",
		Args:    wantArgs(1, 1, "a folder"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := os.MkdirAll(args[0], 0o777); err != nil {
				return err
			}
			return writeManPages(cmd.Root(), args[0])
		},
	}
}

// writeManPages spares the binary cobra's own writer, with its Markdown and YAML libraries.
func writeManPages(cmd *cobra.Command, dir string) error {
	var page strings.Builder
	// The help's lines are broken by hand, so they are kept as they are.
	section := func(title, text string) {
		if text != "" {
			fmt.Fprintf(&page, ".SH %s\n.nf\n%s\n.fi\n", title, roff(strings.TrimRight(text, "\n")))
		}
	}
	fmt.Fprintf(&page, ".TH %s 1 \"\" \"playhead %s\"\n.SH NAME\n%s \\- %s\n", strings.ToUpper(manName(cmd)), build.Version(), manName(cmd), roff(cmd.Short))
	section("SYNOPSIS", cmd.UseLine())
	section("DESCRIPTION", cmd.Long)
	section("OPTIONS", cmd.NonInheritedFlags().FlagUsagesWrapped(72))
	section("EXAMPLES", cmd.Example)
	var others strings.Builder
	for _, child := range cmd.Commands() {
		if child.IsAvailableCommand() {
			fmt.Fprintf(&others, "%s(1)\n    %s\n", manName(child), child.Short)
			if err := writeManPages(child, dir); err != nil {
				return err
			}
		}
	}
	section("COMMANDS", others.String())
	if cmd.HasParent() {
		section("SEE ALSO", manName(cmd.Parent())+"(1)")
	}
	return os.WriteFile(filepath.Join(dir, manName(cmd)+".1"), []byte(page.String()), 0o666)
}

func manName(cmd *cobra.Command) string { return strings.ReplaceAll(cmd.CommandPath(), " ", "-") }

// roff escapes text, and keeps a line that starts with a dot from being a request.
func roff(text string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "\n", "\n\\&").Replace(text)
}
