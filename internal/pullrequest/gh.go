package pullrequest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/playhead/playhead/internal/termtext"
)

const ghPatience = time.Minute

// gh runs GitHub's command as the person who is logged in to it.
func gh(ctx context.Context, input string, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, ghPatience)
	defer cancel()
	cmd := exec.CommandContext(ctx, "gh", args...)
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = "/", strings.NewReader(input), time.Second
	cmd.Env = append(os.Environ(), "GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1", "GH_FORCE_TTY=", "GH_DEBUG=", "NO_COLOR=1", "CLICOLOR_FORCE=0")
	printed, err := cmd.Output()
	exit, hasRun := errors.AsType[*exec.ExitError](err)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("gh is not on the PATH: install it from https://cli.github.com, and run `gh auth login`")
	case !hasRun:
		return printed, err
	case ctx.Err() != nil:
		return nil, fmt.Errorf("gh: no answer within %v", ghPatience)
	}
	said := termtext.Line(string(exit.Stderr), 300)
	if args[1] == "create" && isVerdict(said) {
		return nil, fmt.Errorf("%w: gh: %s", ErrRefused, said)
	}
	return nil, fmt.Errorf("gh: %s", said)
}

// isVerdict reports whether GitHub has read a request, and will not have it.
func isVerdict(said string) bool {
	isLater := strings.Contains(said, "rate limit") || strings.Contains(said, "too quickly") || strings.Contains(said, "Something went wrong")
	return !isLater && (strings.Contains(said, "GraphQL:") || strings.Contains(said, "already exists"))
}
