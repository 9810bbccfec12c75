package webhook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/playhead/playhead/internal/action"
	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/integration"
	"github.com/playhead/playhead/internal/outbox"
	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/vet"
)

// patience leaves a second of the three that Slack and Discord allow for the way there and back.
const patience = 2 * time.Second

// An errand is a delivery with an order.
type errand struct {
	delivery
	setup   integration.Integration
	body    []byte
	arrived time.Time
}

// dispatch answers before the deadline, however long the order takes.
func (rc *receiver) dispatch(w http.ResponseWriter, e errand) {
	done := make(chan outcome, 1)
	go func() { done <- rc.carryOut(e) }()
	if e.reply != nil {
		select {
		case o := <-done:
			e.reply(o).write(w)
			return
		case <-time.After(patience - time.Since(e.arrived)):
		}
	}
	w.Header().Set("Connection", "close") // or the next delivery would wait behind this one
	e.answer.write(w)
	if o := <-done; e.followUp != nil && (e.reply != nil || !o.unheard) {
		if err := rc.send(e.setup, e.followUp(o.text)); err != nil {
			rc.warn(e.setup.Kind, fmt.Errorf("a reply was lost: %w", err))
		}
	}
}

// carryOut notes a delivery before it acts, so a crash can lose an order and never
// repeat one. Strangers' deliveries are not noted, and so push no id out.
func (rc *receiver) carryOut(e errand) outcome {
	kind := e.setup.Kind
	if !e.setup.Allows(e.sender) {
		rc.warn(kind, fmt.Errorf("refused %s, who is not on the allow-list", termtext.Line(e.sender, 40)))
		return outcome{http.StatusForbidden, e.sender + " is not on playhead's allow-list.", true}
	}
	if !rc.senders.take(string(kind)+" "+strings.ToLower(e.sender), time.Now()) {
		return outcome{http.StatusTooManyRequests, "Too many commands: try again in a moment.", true}
	}
	mask, err := rc.registry.Mask() // a reply can quote what an agent wrote
	if err != nil {
		return rc.failure(e, err)
	}
	first, err := firstSight(rc.store, string(kind)+" "+e.id, e.body, time.Now())
	if err != nil {
		return rc.failure(e, err)
	} else if !first {
		return outcome{http.StatusOK, "This delivery has been here before, and does nothing again.", true}
	}
	name := strings.TrimSpace(termtext.Line(e.name, 32) + " " + e.sender)
	reply, err := e.order(action.Sender{Store: rc.store, Board: board.AsSender(rc.store, rc.root, string(kind), name)})
	o := outcome{status: http.StatusOK, text: reply}
	if err != nil {
		o = rc.failure(e, err)
	}
	o.text = mask(o.text)
	return o
}

// failure tells a sender of their own mistake. Any other error can name this machine's files.
func (rc *receiver) failure(e errand, err error) outcome {
	if blocked, isBlocked := errors.AsType[*vet.BlockedError](err); isBlocked {
		rc.warn(e.setup.Kind, err)
		return outcome{status: http.StatusUnprocessableEntity, text: blocked.Error()}
	}
	for _, theirs := range []error{action.ErrNoCommand, board.ErrRefused, board.ErrNotFound, board.ErrInvalid, board.ErrState} {
		if errors.Is(err, theirs) {
			return outcome{status: http.StatusUnprocessableEntity, text: err.Error()}
		}
	}
	rc.warn(e.setup.Kind, err)
	return outcome{status: http.StatusInternalServerError, text: "playhead could not do that. The dashboard's output says why."}
}

// send tries more than once, since a letter can overtake the answer that it follows.
func (rc *receiver) send(setup integration.Integration, l letter) error {
	const attempts = 3
	if l.url == "" {
		address, err := rc.registry.Secret(setup, integration.Address)
		if err != nil {
			return err
		}
		l.url = address.Reveal()
	}
	body, err := json.Marshal(l.body)
	if err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		request, err := http.NewRequest(l.method, l.url, bytes.NewReader(body))
		if err != nil {
			return errors.New("its address is no URL") // err would quote it
		}
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("User-Agent", setup.Kind.UserAgent())
		if _, err = outbox.Do(rc.client, request); err == nil || attempt == attempts {
			return err
		}
		time.Sleep(time.Duration(attempt) * time.Second)
	}
}
