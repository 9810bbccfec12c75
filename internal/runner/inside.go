package runner

import (
	"context"
	"os"
	"time"

	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/sandbox"
	"github.com/playhead/playhead/internal/scratch"
	"github.com/playhead/playhead/internal/secret"
	"github.com/playhead/playhead/internal/standin"
	"github.com/playhead/playhead/internal/supervisor"
)

// RunInside runs a command with secrets that the run around this process lends
// it. It is part of that run, and stores nothing of its own.
func RunInside(ctx context.Context, sidecarURL string, wish standin.Wish) (exitCode int, err error) {
	path, err := findProgram(wish.Command[0])
	if err != nil {
		return ExitFailure, &StartError{wish.Command[0], err}
	}
	outfit, err := wish.Ask(ctx, sidecarURL)
	if err != nil {
		return exitRefused, SetupError{err}
	}
	folder, err := scratch.New("run")
	if err != nil {
		return ExitFailure, err
	}
	defer folder.Close()
	env := environ.Parse(os.Environ())
	err = outfit.PutOn(standin.Wardrobe{
		Env: env, Folder: folder.Path, Npmrc: standin.ReadNpmrc(env), Sandboxed: env[sandbox.NameVariable] != "", Inside: true,
	})
	if err != nil {
		return ExitFailure, err
	}
	// What the command prints may go to an agent, and never reach the run's terminal.
	var screen secret.Screen
	for _, item := range outfit {
		if len(item.Bindings) == 0 {
			screen.Hide(item.Text, time.Time{})
		}
	}
	return new(control).run(supervisor.Spec{
		Path: path, Args: wish.Command, Env: env.Pairs(), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Screen: &screen,
	})
}
