package terminal

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/playhead/playhead/internal/hook"
	"github.com/playhead/playhead/pty"
)

// patience is how long a holder has for its first answer. Only a stopped one needs it all.
const patience = 10 * time.Second

// ErrLost means that a holder went away before its program had ended.
var ErrLost = errors.New("the terminal was closed")

func (f Folder) askHolder(id string, asked request) (*wire, error) {
	if !isID(id) {
		return nil, fmt.Errorf("%w: %q", ErrNotFound, id)
	}
	holder, err := f.ask(id, asked)
	if errors.Is(err, syscall.ECONNREFUSED) {
		_ = os.Remove(filepath.Join(f.Path, id))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: %q", ErrNotFound, id)
	}
	return holder, err
}

// A follower hears of each change to one terminal.
type follower struct{ holder *wire }

// follow returns a terminal as it is now. The follower must be closed.
func (f Folder) follow(id string) (Info, *follower, error) {
	holder, err := f.askHolder(id, request{Ask: askFollow})
	if err != nil {
		return Info{}, nil, err
	}
	news := &follower{holder}
	_ = holder.SetReadDeadline(time.Now().Add(patience))
	info, err := news.Next()
	if err != nil {
		holder.Close()
		return Info{}, nil, fmt.Errorf("terminal %s: %w", id, err)
	}
	_ = holder.SetReadDeadline(time.Time{})
	return info, news, nil
}

// Next waits for a change. It fails once the terminal is closed.
func (f *follower) Next() (info Info, err error) {
	err = f.holder.receiveJSON(&info)
	return info, err
}

// Close also ends a Next in progress.
func (f *follower) Close() error { return f.holder.Close() }

// Describe returns one terminal as it is now.
func (f Folder) Describe(id string) (Info, error) {
	info, follower, err := f.follow(id)
	if err == nil {
		follower.Close()
	}
	return info, err
}

// List returns the terminals that answer, oldest first.
func (f Folder) List() []Info {
	list := []Info{}
	for _, id := range f.IDs() {
		if info, err := f.Describe(id); err == nil {
			list = append(list, info)
		}
	}
	slices.SortFunc(list, byAge)
	return list
}

func byAge(a, b Info) int { return a.Started.Compare(b.Started) }

// Close ends a terminal, and returns once all of its processes are gone.
func (f Folder) Close(id string) error {
	holder, err := f.askHolder(id, request{Ask: askClose})
	if err != nil {
		return err
	}
	return awaitEnd(holder)
}

// CloseAll is [Folder.Close] for every terminal at once.
func (f Folder) CloseAll() error {
	ids := f.IDs()
	failures := make([]error, len(ids))
	var closing sync.WaitGroup
	for i, id := range ids {
		closing.Go(func() {
			if err := f.Close(id); !errors.Is(err, ErrNotFound) {
				failures[i] = err
			}
		})
	}
	closing.Wait()
	return errors.Join(failures...)
}

// TellOfRun has a terminal link to a run that has begun in it. An agent cannot
// forge that, since a holder refuses whatever is part of a run. A failure costs
// only the link.
func (f Folder) TellOfRun(id, run string) { f.tell(id, request{Ask: askNote, Run: run}) }

// TellOfQuestion has a terminal wait for the person, and say for what. The zero question ends that.
func (f Folder) TellOfQuestion(id string, question hook.Question) {
	f.tell(id, request{Ask: askShow, Question: question})
}

func (f Folder) tell(id string, news request) {
	if holder, err := f.askHolder(id, news); err == nil {
		_ = awaitEnd(holder)
	}
}

func awaitEnd(other *wire) error {
	defer other.Close()
	_ = other.SetReadDeadline(time.Now().Add(3 * patience))
	if _, _, err := other.receive(); !isHangUp(err) {
		return err
	}
	return nil
}

// An Attachment is one viewer of a terminal.
type Attachment struct {
	holder *wire
	// ExitCode is the program's, once [Attachment.Next] has given [io.EOF].
	ExitCode int
}

// Attach adds a viewer, which must be closed. The terminal has the size of the
// viewer that last attached, resized or typed; one of size zero has no say.
func (f Folder) Attach(id string, size pty.Size) (*Attachment, error) {
	holder, err := f.askHolder(id, request{Ask: askAttach, Size: size})
	if err != nil {
		return nil, err
	}
	return &Attachment{holder: holder}, nil
}

// Next is like [pty.Viewer.Next], but gives sizes and output apart.
func (a *Attachment) Next() (update pty.Update, err error) {
	for {
		kind, payload, err := a.holder.receive()
		switch {
		case isHangUp(err):
			return update, ErrLost
		case err != nil:
			return update, err
		case kind == data:
			return pty.Update{Output: payload}, nil
		case kind == resize, kind == fresh:
			update.Fresh = kind == fresh
			err := json.Unmarshal(payload, &update.Size)
			return update, err
		case kind == exit:
			return update, cmp.Or(json.Unmarshal(payload, &a.ExitCode), io.EOF)
		}
	}
}

// Type waits while the program is not reading.
func (a *Attachment) Type(keys []byte) error { return a.holder.send(data, keys) }

// Resize gives this viewer's new size.
func (a *Attachment) Resize(size pty.Size) error { return a.holder.sendJSON(resize, size) }

// Close leaves the terminal running.
func (a *Attachment) Close() error { return a.holder.Close() }
