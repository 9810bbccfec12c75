package typist

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/trace"
)

const (
	// glanceGap bounds the work on a busy screen. Nothing announces a change of the terminal's mode.
	glanceGap = 10 * time.Millisecond
	// A key waits as long as its person did, up to reaction on the recording's very
	// screen, and up to settling on a similar one, which may be unfinished.
	// Agents take an Enter that comes at once for part of a paste.
	reaction, settling = 200 * time.Millisecond, 1500 * time.Millisecond
	// A stroke is given up after leastPatience with no progress, and slowdown times the agent's recorded work.
	leastPatience, slowdown = 10 * time.Second, 3
	// shortPatience is for what will hardly come, or need not.
	shortPatience = 3 * time.Second
)

// A standing is how near the replay is to a stroke's moment.
type standing struct {
	likeness
	awaited   int  // a recorded call that is still to come, or 0
	midAnswer bool // the agent waits for more of an answer, so the calls say where it is
	modeFits  bool
	events    int
	missed    bool
}

// awaitTurn returns when the stroke is due, or the typing over.
func (t *Typist) awaitTurn(i int) {
	k := t.config.Script.strokes[i]
	var last standing
	best, progressed, steady := -1, time.Now(), time.Now()
	for ; !t.isOver(); t.pause(glanceGap) {
		now := t.stand(i)
		if now.found > best || now.events != last.events {
			best, progressed, steady = max(best, now.found), time.Now(), time.Now()
		}
		last = now
		wait, possible := k.due(now)
		if !possible {
			steady = time.Now()
		} else if time.Since(steady) >= wait {
			return
		}
		if time.Since(progressed) > shortPatience && now.midAnswer {
			t.update(func() { t.released = i + 1 }) // more of it may have been on the screen
		}
		if !possible && time.Since(progressed) > k.patience(now) {
			if !k.isHarmless() {
				t.fail(k.excuse(now))
			}
			return
		}
	}
}

func (t *Typist) stand(i int) (s standing) {
	k := t.config.Script.strokes[i]
	switch mode := t.agent.KeyMode(); {
	case k.mode == trace.ByLine && !k.late: // it may have been typed ahead of a program's start
		s.modeFits = mode != trace.Hidden
	default:
		s.modeFits = k.mode == "" || k.mode == mode
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	s.likeness, s.events, s.missed = k.cue.compare(t.display), t.calls.events, t.calls.missed
	s.awaited, s.midAnswer = t.calls.before(t.config.Script.calls, i, k.at)
	return s
}

// due returns how long a standing must last for the stroke to be made, if it can be.
func (k *stroke) due(s standing) (wait time.Duration, possible bool) {
	// An agent's screen has a spinner's word, or a tip, that is chosen at random.
	butForChance := k.mode == trace.ByKey && k.cue.crowded && len(s.missing) <= 3
	switch {
	case s.awaited != 0 || !s.modeFits || k.kind == awaitExit:
		return 0, false
	case k.flows, k.kind == feedInput && s.events == 0:
		return 0, true
	case s.isExact():
		return min(k.gap, reaction), true
	}
	return min(max(k.gap, reaction), settling), (s.atPrompt || s.midAnswer) && (s.isMostly() || butForChance)
}

// isHarmless reports whether a stroke can land in no dialog, and so is made even if its moment never comes.
func (k *stroke) isHarmless() bool {
	return k.kind == feedInput || k.kind == sendSignal || k.kind == resizeTerminal
}

func (k *stroke) patience(s standing) time.Duration {
	switch {
	case s.missed:
		return shortPatience
	case k.kind == feedInput:
		return shortPatience + k.gap
	case k.isHarmless():
		return shortPatience + slowdown*k.busy
	}
	return leastPatience + slowdown*k.busy
}

// excuse says why a stroke was not made.
func (k *stroke) excuse(s standing) string {
	var fault string
	switch {
	case s.awaited != 0:
		fault = fmt.Sprintf("the agent had made call %d by then", s.awaited)
	case k.kind == awaitExit:
		return "stopped the agent, which did not end after the recording's last key"
	case !s.isMostly() || s.atPrompt && s.modeFits:
		fault = "missing from it: " + termtext.Line(strings.Join(readable(s.missing), " "), 120)
	case !s.atPrompt:
		fault = "the cursor stood after: " + termtext.Line(k.cue.prompt, 120)
	default:
		fault = "the terminal was " + map[trace.KeyMode]string{
			trace.ByKey: "read key by key", trace.ByLine: "not asking for a password", trace.Hidden: "asking for a password",
		}[k.mode]
	}
	return fmt.Sprintf("stopped typing, since the screen never got where the recording was at %s; %s", k, fault)
}

// readable leaves out the signs, of which frames are drawn, unless there is nothing else.
func readable(words []string) []string {
	isSign := func(word string) bool { return !strings.ContainsFunc(word, unicode.IsLetter) }
	if plain := slices.DeleteFunc(slices.Clone(words), isSign); len(plain) > 0 {
		return plain
	}
	return words
}
