package terminal

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/playhead/playhead/pty"
)

const (
	// quiet is how long a screen must stand still. Agents animate theirs while they work.
	quiet = 2 * time.Second
	// echoTime is how long what follows a key or a resize is put down to that.
	echoTime = time.Second
	// slowestCheck bounds how late a program that asks in silence is noticed.
	slowestCheck = 5 * time.Second
)

// attention works out whether a program waits for the person.
type attention struct {
	state   State
	seen    pty.Activity
	touched time.Time // the last key but Enter, or resize
	changed time.Time // the last change of the screen that was not an echo
	worked  time.Time // the last sign of work
	rang    time.Time // zero once the person has typed, or the work has gone on

	listening bool
	checked   time.Time
}

func (a *attention) typed(now time.Time, keys []byte) {
	a.touched, a.rang = now, time.Time{}
	if bytes.ContainsAny(keys, "\r\n") {
		a.touched, a.worked = time.Time{}, now
	}
}

// judge calls listens, which is costly, less often the longer nothing happens.
func (a *attention) judge(now time.Time, activity pty.Activity, atPrompt bool, listens func() bool) State {
	echoing := now.Sub(a.touched) < echoTime
	if activity.Text != a.seen.Text && (!echoing || a.state == Working) {
		// One change alone, as of a clock, does not end a wait.
		if a.state != Waiting || now.Sub(a.changed) < quiet {
			a.worked = now
		}
		a.changed, a.checked = now, time.Time{}
	}
	if activity.Alerts != a.seen.Alerts && !echoing {
		a.rang = now
	} else if a.worked.Sub(a.rang) > quiet {
		a.rang = time.Time{}
	}
	a.seen = activity

	switch still := now.Sub(a.worked); {
	case !a.rang.IsZero():
		a.state = Waiting
	case atPrompt:
		a.state, a.worked = Idle, now
	case still < quiet:
		a.state, a.checked = Working, time.Time{}
	default:
		if now.Sub(a.checked) >= min(still/4, slowestCheck) {
			a.listening, a.checked = listens(), now
		}
		if a.state = Working; a.listening {
			a.state = Waiting
		}
	}
	return a.state
}

// look brings the status up to date.
func (h *holder) look() {
	activity, spec, program := h.session.Activity(), &h.Spec, ""
	shell, foreground, relay := spec.PID, activity.Foreground, 0
	if spec.isConfinedShell() { // it has a terminal of its own, behind playhead
		shell, foreground = innerShell(h.family)
		relay = spec.PID
	}
	atPrompt := spec.Kind == Shell && foreground == shell
	if atPrompt && slices.Contains([]string{"bash", "zsh", "fish"}, spec.Title) {
		atPrompt = takesKeys(shell) // else it runs a command of its own, such as read
	} else if spec.Kind == Shell && !atPrompt {
		program = nameOf(foreground)
	}
	listens := func() bool {
		return looksLikeAQuestion(activity.Prompt) || anyListens(h.family, h.Folder.Store, relay)
	}
	h.update(func(status *Status) {
		status.State, status.Program = h.attention.judge(time.Now(), activity, atPrompt, listens), program
	})
}

// looksLikeAQuestion is for programs that wait in ways that the system does not show.
func looksLikeAQuestion(prompt string) bool {
	prompt = strings.ToLower(strings.TrimSpace(prompt))
	return strings.HasSuffix(prompt, "?") || strings.HasSuffix(prompt, "password:") || strings.Contains(prompt, "y/n")
}
