package terminal

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/playhead/playhead/pty"
)

// viewers gives the terminal the size of whichever was last active.
type viewers struct {
	session *pty.Session

	mu    sync.Mutex
	sizes []*pty.Size // one for each viewer, the latest last
	size  pty.Size
}

// lead gives a viewer the say, and reports whether the size changed. A new size
// is for a viewer that has resized.
func (v *viewers) lead(viewer *pty.Size, size pty.Size) (resized bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if size != (pty.Size{}) {
		*viewer = size
	}
	v.sizes = append(slices.DeleteFunc(v.sizes, func(other *pty.Size) bool { return other == viewer }), viewer)
	return v.apply()
}

func (v *viewers) remove(viewer *pty.Size) (resized bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.sizes = slices.DeleteFunc(v.sizes, func(other *pty.Size) bool { return other == viewer })
	return v.apply()
}

func (v *viewers) apply() (resized bool) {
	for _, size := range slices.Backward(v.sizes) {
		if *size == (pty.Size{}) {
			continue
		}
		if resized = *size != v.size; resized {
			v.size = *size
			_ = v.session.Resize(v.size) // an ended program's screen takes it all the same
		}
		break
	}
	return resized
}

// awaitLeaving gives viewers a moment to get the end of the output.
func (v *viewers) awaitLeaving(limit time.Duration) {
	for start := time.Now(); time.Since(start) < limit; time.Sleep(5 * time.Millisecond) {
		v.mu.Lock()
		left := len(v.sizes)
		v.mu.Unlock()
		if left == 0 {
			return
		}
	}
}

// show serves a viewer until it leaves, or has seen the program's end.
func (h *holder) show(caller *wire, size pty.Size) {
	own := &pty.Size{}
	h.noteResize(h.viewers.lead(own, size))
	defer func() { h.noteResize(h.viewers.remove(own)) }()
	viewer := h.session.Watch()
	defer viewer.Close()
	go func() {
		h.takeInput(caller, own)
		viewer.Close()
		h.noteResize(h.viewers.remove(own))
	}()
	for {
		update, err := viewer.Next()
		if errors.Is(err, io.EOF) {
			<-h.ended
			_ = caller.sendJSON(exit, h.Spec.ExitCode)
		}
		if err != nil || sendUpdate(caller, update) != nil {
			return
		}
	}
}

func sendUpdate(caller *wire, update pty.Update) (err error) {
	if update.Fresh {
		err = caller.sendJSON(fresh, update.Size)
	} else if update.Size != (pty.Size{}) {
		err = caller.sendJSON(resize, update.Size)
	}
	if err != nil {
		return err
	}
	return caller.send(data, update.Output)
}

func (h *holder) takeInput(caller *wire, own *pty.Size) {
	for {
		kind, payload, err := caller.receive()
		switch {
		case err != nil:
			return
		case kind == data:
			h.viewers.lead(own, pty.Size{})
			h.noteKeys(payload)
			_, _ = h.session.Write(payload) // after the program's end there is still output to send
		case kind == resize:
			var size pty.Size
			if json.Unmarshal(payload, &size) == nil {
				h.noteResize(h.viewers.lead(own, size))
			}
		}
	}
}

func (h *holder) noteKeys(keys []byte) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.attention.typed(time.Now(), keys)
}

func (h *holder) noteResize(resized bool) {
	if resized {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.attention.touched = time.Now()
	}
}
