package workflow

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// An issue is one of GitHub's. Its comments are not read: anybody can add one.
type issue struct {
	Title string `json:"title"`
	Body  string `json:"body"`
}

// readIssue asks gh, which has the person's login, and knows the repository of a folder.
func readIssue(ctx context.Context, dir string, number int) (read issue, err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var complaint strings.Builder
	gh := exec.CommandContext(ctx, "gh", "issue", "view", strconv.Itoa(number), "--json", "title,body")
	gh.Dir, gh.Stderr, gh.WaitDelay = dir, &complaint, time.Second
	gh.Env = append(os.Environ(), "GH_FORCE_TTY=", "CLICOLOR_FORCE=0", "GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1")
	text, err := gh.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return read, errors.New("an issue is read through gh, which is not on PATH: install GitHub's CLI, or give the issue's text as TEXT")
	case err != nil:
		return read, fmt.Errorf("gh could not read issue %d: %s", number, cmp.Or(strings.TrimSpace(complaint.String()), cmp.Or(ctx.Err(), err).Error()))
	}
	if err := json.Unmarshal(text, &read); err != nil {
		return read, fmt.Errorf("what gh printed for issue %d is not its JSON: %w", number, err)
	}
	read.Body = strings.ReplaceAll(read.Body, "\r\n", "\n") // as a browser sends it
	return read, nil
}
