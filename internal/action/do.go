package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/playhead/playhead/internal/termtext"
)

// ErrFailed comes with the words in which a brief action's command has failed or refused.
var ErrFailed = errors.New("not done")

// Do carries a brief action out in dir. Having no terminal, it refuses whatever
// it would have asked about. It goes on to its end even if the caller leaves.
func (a Action) Do(ctx context.Context, dir string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(context.WithoutCancel(ctx), self, a.Args...)
	cmd.Dir = dir
	_, err = cmd.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		words := strings.TrimSpace(strings.ReplaceAll("\n"+string(exit.Stderr), "\nplayhead: ", "\n"))
		return fmt.Errorf("%w: %s", ErrFailed, termtext.Escape(cmp.Or(words, exit.Error())))
	}
	return err
}
