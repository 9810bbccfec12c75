package schedule

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/playhead/playhead/internal/approval"
	"github.com/playhead/playhead/internal/note"
	"github.com/playhead/playhead/internal/terminal"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
)

// Deliver keeps a store's schedules until ctx ends. Only its one worker may call it.
func Deliver(ctx context.Context, st *store.Store) error {
	terminals, err := terminal.FolderOf(st.Dir())
	if err != nil {
		return err
	}
	c := &courier{store: st, terminals: terminals}
	var errands sync.WaitGroup
	defer errands.Wait()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	changed := st.Watch(ctx)
	clock := time.NewTicker(time.Second / 2) // a timer would not count the machine's sleep
	defer clock.Stop()
	underWay := map[occasion]context.CancelFunc{}
	list, err := List(st)
	for err == nil {
		for o, cancel := range underWay {
			if !slices.ContainsFunc(list, func(s Schedule) bool { return s.occasion() == o }) {
				cancel() // which withdraws its question
				delete(underWay, o)
			}
		}
		for _, s := range list {
			if underWay[s.occasion()] == nil && !s.IsOver() && !time.Now().Before(s.Due) {
				ctx, cancel := context.WithCancel(ctx)
				underWay[s.occasion()] = cancel
				errands.Go(func() {
					if err := c.keep(ctx, s); err != nil && !errors.Is(err, ErrNotFound) {
						stop(fmt.Errorf("schedule %s: %w", s.ID, err))
					}
				})
			}
		}
		select {
		case <-clock.C:
		case _, watching := <-changed:
			if !watching {
				return failureOf(ctx)
			}
			list, err = List(st)
		}
	}
	return err
}

// failureOf is nil for a context that has merely been cancelled.
func failureOf(ctx context.Context) error {
	if err := context.Cause(ctx); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// An occasion is one time of a schedule.
type occasion struct {
	id  string
	due int64
}

func (s Schedule) occasion() occasion { return occasion{s.ID, s.Due.UnixMicro()} }

type courier struct {
	store     *store.Store
	terminals terminal.Folder
	typing    sync.Mutex // two notes at once would become one prompt
}

// keep sees one occasion through. If ctx ends first, the next worker takes it up.
func (c *courier) keep(ctx context.Context, s Schedule) error {
	versions, err := note.In(c.store).History(s.Note)
	switch {
	case err != nil:
		return err
	case len(versions) == 0:
		return s.move(c.store, Failed, "the note has been deleted")
	case !c.isThere(s):
		return s.move(c.store, Failed, errGone.Error())
	}
	latest := versions[0]
	if doubt := s.doubt(versions, time.Now()); doubt != "" {
		if err := s.move(c.store, Held, doubt); err != nil {
			return err
		}
		decision, err := approval.Ask(ctx, c.store, approval.Question{
			Run: s.Run, Kind: "note", Detail: latest.Text,
			Text: fmt.Sprintf("Send the note %q to the agent in terminal %s now? It was held, since %s.", latest.Title, s.Terminal, doubt),
		})
		switch {
		case ctx.Err() != nil, err == nil && decision.Outcome == trace.Lapsed:
			return nil
		case err != nil:
			return s.move(c.store, Failed, err.Error())
		case !decision.Approved():
			return c.finish(s, Dropped)
		}
	}

	c.typing.Lock()
	defer c.typing.Unlock()
	s.Version = latest.N
	// Say so first. A crash in between then leads to a question, never to the same prompt twice.
	if err := s.move(c.store, Sending, ""); err != nil {
		return err
	}
	if err := c.send(ctx, s, latest.Text); ctx.Err() != nil && err != nil {
		return nil
	} else if err != nil {
		return s.move(c.store, Failed, err.Error())
	}
	return c.finish(s, Sent)
}

// doubt says why a person must be asked first, if they must.
func (s Schedule) doubt(versions []note.Note, now time.Time) string {
	byAgent := slices.IndexFunc(versions, func(n note.Note) bool { return n.N > s.Version && n.Author.Agent })
	switch late := now.Sub(s.Due); {
	case byAgent >= 0:
		return fmt.Sprintf("%s changed it after it was scheduled", versions[byAgent].Author)
	case s.State == Sending:
		return "playhead stopped while typing it, and the agent may have it already"
	case s.State == Held:
		return s.Reason
	case late > s.Grace:
		return fmt.Sprintf("its time, %s, passed while the machine slept or no worker ran (%s late)",
			s.Due.Format("2 Jan 15:04"), view.Duration(late.Round(time.Second)))
	}
	return ""
}

func (c *courier) finish(s Schedule, outcome State) error {
	if s.Every > 0 {
		s.Due, outcome = s.next(time.Now()), Waiting
	}
	return s.move(c.store, outcome, "")
}
