package hook

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/board"
)

// Waiting finds what the board has for one run's agent. Its zero value is ready.
type Waiting struct {
	offered []string // tasks
}

// Take returns a prompt about what is new, or nothing, as it does for a sealed terminal.
func (w *Waiting) Take(b board.Board) (string, error) {
	prompt, err := w.take(b)
	if errors.Is(err, board.ErrSealed) {
		return "", nil
	}
	return prompt, err
}

func (w *Waiting) take(b board.Board) (string, error) {
	news, err := b.Inbox()
	if err != nil {
		return "", err
	} else if len(news) > 0 {
		return tell(news), nil
	}
	seat, err := b.Seat()
	if err != nil {
		return "", err
	}
	tasks, err := b.Tasks()
	if err != nil || !takesTasks(seat, tasks) {
		return "", err
	}
	var offers strings.Builder
	for _, t := range tasks {
		if t.State == board.Open && !t.Queued && len(t.WaitsFor(tasks)) == 0 && !slices.Contains(w.offered, t.ID) {
			w.offered = append(w.offered, t.ID)
			fmt.Fprintf(&offers, "\n- %s: %s", board.ShortID(t.ID), t.Title)
		}
	}
	if offers.Len() == 0 {
		return "", nil
	}
	return "playhead: these tasks are open on the board. If one is for you, claim it with the board's tools and do it; else stop.\n" + offers.String(), nil
}

// takesTasks holds for a free agent that a person has put in a thread, or that has
// claimed a task before. Any other is at work on something of its own.
func takesTasks(seat board.Seat, tasks []board.Task) bool {
	own := slices.DeleteFunc(slices.Clone(tasks), func(t board.Task) bool { return !slices.Contains(t.Latest().Runs, seat.Run) })
	isBusy := slices.ContainsFunc(own, func(t board.Task) bool { return t.State == board.Working })
	return seat.Task == "" && !seat.Reviewer && !isBusy && (seat.Thread != "" || len(own) > 0)
}

// tell quotes each text, so that one writer's words cannot pass for another's.
func tell(news []board.Entry) string {
	deeds := map[board.EntryKind]string{
		board.Commented: "commented on", board.SentBack: "sent back", board.Cancelled: "cancelled", board.Faulted: "found faults in",
	}
	var prompt strings.Builder
	prompt.WriteString("playhead: there is news of your work on the board. Deal with it before you stop.\n")
	for _, e := range news {
		fmt.Fprintf(&prompt, "\n%s %s task %s (%s)\n", e.By, deeds[e.Kind], board.ShortID(e.Task), e.Title)
		for line := range strings.Lines(e.Text) {
			fmt.Fprintf(&prompt, "> %s\n", strings.TrimRight(line, "\r\n"))
		}
	}
	return strings.TrimSpace(prompt.String())
}
