package typist

import (
	"syscall"
	"time"
)

const (
	// echoPatience is how long the next letter of a text waits for the echo of the last.
	echoPatience = 250 * time.Millisecond
	// keyGap is slower than what Codex takes for a paste.
	keyGap = 12 * time.Millisecond
	// A second Ctrl-C counts with the first within quickPress, and for no agent after slowPress.
	quickPress, slowPress = time.Second, 3 * time.Second

	// With nobody at a live fork, the agent has done when its screen is still for so long.
	restAfterTurn, restInTurn = 2 * time.Second, time.Minute
)

func (t *Typist) play() {
	script := t.config.Script
	var shownAtLast int
	for i, k := range script.strokes {
		began := time.Now()
		switch {
		case t.isOver():
		case k.flows:
			t.pause(min(k.gap, keyGap))
			t.await(time.After(echoPatience), func() bool { return t.shown > shownAtLast || !k.echoed })
			t.awaitTurn(i)
		case k.repeats && k.gap < quickPress:
			t.await(time.After(k.gap), func() bool { return len(k.cue.words) > 0 && k.cue.compare(t.display).isExact() })
			k.cue, k.flows = cue{}, true
			t.awaitTurn(i)
		default:
			if t.awaitTurn(i); k.repeats {
				t.pause(min(k.gap, slowPress) - time.Since(began))
			}
		}
		t.update(func() { shownAtLast = t.shown })
		if k.kind == feedInput { // a fork's pipe goes on as it did
			t.input.queue <- k
		} else if !t.isOver() {
			t.perform(k)
		}
		t.update(func() { t.next = i + 1 })
	}
	t.conclude()
}

func (t *Typist) perform(k *stroke) {
	switch k.kind {
	case pressKeys:
		t.agent.Type(k.data)
	case sendSignal:
		t.update(func() { t.signalled = true })
		t.agent.Signal(syscall.Signal(k.signal))
	case resizeTerminal:
		t.update(func() { t.size = k.size })
		t.agent.Refit()
	case askPassword:
		t.askPassword(k)
	case feedInput, awaitExit:
	}
}

func (t *Typist) askPassword(k *stroke) {
	fault := "the password that was typed at " + k.String() + " in the recording was not stored"
	if !t.config.Attended {
		t.fail("stopped, since " + fault + ": run this at a terminal, and type it there")
		return
	}
	t.update(func() { t.lent = true })
	t.config.Warn(fault + ": type it now, and Enter")
	t.await(nil, func() bool { return !t.lent || t.over() })
}

// conclude stops a run that has failed, or hands a fork over.
func (t *Typist) conclude() {
	var failure string
	if !t.await(nil, func() bool { failure = t.failure; return t.over() }) {
		return
	}
	switch {
	case failure != "":
		t.config.Abort(failure)
	case t.config.Attended:
		t.agent.Refit()
	case t.config.Script.Typed:
		t.leave()
	}
}

// leave ends the input of a fork that has nobody to go on with it, once the agent has done.
func (t *Typist) leave() {
	const presses = 4 // most agents ask for a second one
	if !t.awaitRest() {
		return
	}
	t.config.Warn("nobody is at the keyboard, so the agent's input ends here")
	for range presses {
		t.agent.Type([]byte(ctrlD))
		t.pause(quickPress / 3)
	}
	if t.pause(leastPatience); !t.isStopped() {
		t.agent.Stop()
	}
}

// awaitRest reports whether the agent is still there.
func (t *Typist) awaitRest() bool {
	var sum uint64
	for since := time.Now(); !t.isStopped(); t.pause(restAfterTurn / 10) {
		t.mu.Lock()
		now, calling, rest := t.display.Glance().Sum, len(t.calls.live) > 0, restInTurn
		if t.calls.turnEnded {
			rest = restAfterTurn
		}
		t.mu.Unlock()
		if now != sum || calling {
			sum, since = now, time.Now()
		} else if time.Since(since) >= rest {
			return true
		}
	}
	return false
}

func (t *Typist) fail(reason string) {
	t.update(func() {
		if !t.over() {
			t.failure = reason
		}
	})
}

// over reports whether there is no more to type. It needs the lock.
func (t *Typist) over() bool { return t.live || t.failure != "" }

func (t *Typist) isOver() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.over() || t.isStopped()
}

func (t *Typist) isStopped() bool {
	select {
	case <-t.stopped:
		return true
	default:
		return false
	}
}

func (t *Typist) pause(d time.Duration) {
	select {
	case <-t.stopped:
	case <-time.After(d):
	}
}
