package main

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
)

// completeRuns has the shell offer runs for each argument that a command's usage calls RUN.
func completeRuns(cmd *cobra.Command) {
	for _, child := range cmd.Commands() {
		completeRuns(child)
	}
	if !strings.Contains(cmd.Use, "RUN") {
		return
	}
	cmd.ValidArgsFunction = func(_ *cobra.Command, given []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		places := strings.Fields(cmd.Use)[1:]
		switch place := strings.Trim(places[min(len(given), len(places)-1)], "[]"); {
		case place == "RUN...", place == "RUN" && len(given) < len(places):
			return newestRuns(), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
		case len(given) == 0:
			return strings.Split(place, "|"), cobra.ShellCompDirectiveNoFileComp
		}
		return nil, cobra.ShellCompDirectiveDefault
	}
}

func newestRuns() (words []cobra.Completion) {
	const most, width = 30, 60
	runs, _ := listRuns(store.Filter{}, most) // an error has no place in the line that is being typed
	if len(runs) > 0 {
		words = append(words, "last")
	}
	for _, run := range runs {
		// A store may have come with a clone, so only what needs no quotes is offered.
		if word := cmp.Or(run.Name, run.ID); view.Command([]string{word}) == word {
			words = append(words, cobra.CompletionWithDesc(word, termtext.Line(whatRan(run), width)))
		}
	}
	return words
}
