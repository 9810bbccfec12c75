package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/term"

	"github.com/playhead/playhead/internal/rewind"
	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
)

var errNotRewound = errors.New("nothing was rewound")

// pickTurn lists the prompts, and after them the run's end.
func pickTurn(run trace.Run, turns []rewind.Turn) (rewind.Turn, error) {
	if err := printTurns(turns); err != nil {
		return rewind.Turn{}, err
	}
	if !canAsk() {
		return rewind.Turn{}, withHint(errors.New("there is no terminal to pick a prompt at"),
			fmt.Sprintf("name its call: playhead rewind %s --at N, or --at end", run.ID))
	}
	choices := "end to go on from the last answer"
	if len(turns) > 0 {
		choices = "its #, or " + choices
	}
	for {
		answer, err := ask("Rewind to before which prompt? (" + choices + ") ")
		switch n, _ := strconv.Atoi(answer); {
		case err != nil || answer == "" || answer == "q":
			return rewind.Turn{}, errNotRewound
		case answer == "end":
			return rewind.Turn{Run: run.ID, Call: rewind.End}, nil
		case n >= 1 && n <= len(turns):
			return turns[n-1], nil
		}
		say("that is not in the list; q leaves everything as it is")
	}
}

// agreeToRewind shows what a rewind does, and asks for what it still needs.
func agreeToRewind(job *rewind.Job, yes bool) (err error) {
	if job.Say == "" && !job.Terminal {
		return withHint(errors.New("there is no terminal to write the next prompt at"), "give it with --say TEXT")
	}
	for _, note := range job.Notes {
		say("%s", note)
	}
	overwrites := showOverwritten(job)
	if job.Run.Imported {
		say("run %s is imported, so someone else may have chosen its files, its conversation and its command. This starts:\n  %s",
			job.Run.ID, termtext.Line(view.Command(job.Spec().Command), 1<<20))
	}
	if (overwrites || job.Run.Imported) && !yes {
		if !job.Terminal {
			return withHint(errors.New("that needs your consent, and there is no terminal to ask at"), "give --yes once you have read it")
		}
		if !saysYes("Rewind?") {
			return errNotRewound
		}
	}
	if job.Say == "" && job.Headless {
		job.Say, err = editPrompt(job.Prompt)
	}
	return err
}

// editPrompt stands in for the composer that a headless agent lacks.
func editPrompt(prompt string) (string, error) {
	const newline = "↵" // the editor takes one line
	line := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || termtext.Unsafe(r) {
			return ' '
		}
		return r
	}, strings.ReplaceAll(prompt, "\n", newline))
	say("the run was headless, and stays so. Enter sends this prompt, and Ctrl-C cancels")
	before, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return "", err
	}
	defer term.Restore(int(os.Stdin.Fd()), before) //nolint:errcheck // then the terminal is gone
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{io.MultiReader(strings.NewReader(line), os.Stdin), os.Stderr}, "> ")
	if width, height, err := term.GetSize(int(os.Stderr.Fd())); err == nil && width > 0 {
		_ = editor.SetSize(width, height) // it has drawn nothing yet
	}
	if line, err = editor.ReadLine(); err != nil || strings.TrimSpace(line) == "" {
		fmt.Fprint(os.Stderr, "\r\n")
		return "", errNotRewound
	}
	return strings.ReplaceAll(line, newline, "\n"), nil
}
