package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// addHelp adds cobra's own commands to a group, and has them refuse a word that
// they do not know, as all others do.
func addHelp(root *cobra.Command, group string) {
	root.SetHelpCommandGroupID(group)
	root.SetCompletionCommandGroupID(group)
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()

	help, _, _ := root.Find([]string{"help"})
	help.Short = "Show a command's flags and examples"
	help.Args = func(_ *cobra.Command, topic []string) error {
		_, _, err := root.Find(topic)
		return err
	}
	completion, _, _ := root.Find([]string{"completion"})
	completion.Use, completion.Short = "completion bash|zsh|fish|powershell", "Print the script that completes commands and runs in your shell"
	completion.Example = "  playhead completion bash > ~/.local/share/bash-completion/completions/playhead"
	completion.Args, completion.RunE = nil, needsCommand

	for _, family := range root.Commands() {
		shareExamples(family)
	}
}

// shareExamples gives each subcommand that has no examples those of its parent's that show it.
func shareExamples(parent *cobra.Command) {
	for _, child := range parent.Commands() {
		if child.Example == "" {
			others := func(line string) bool { return !strings.Contains(line+" ", child.CommandPath()+" ") }
			child.Example = strings.Join(slices.DeleteFunc(strings.Split(parent.Example, "\n"), others), "\n")
		}
	}
}
