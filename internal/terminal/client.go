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
	"syscall"
	"time"

	"github.com/playhead/playhead/pty"
)

// patience is how long a holder has for its first answer. Only a stopped one needs it all.
const patience = 10 * time.Second

// ErrLost means that a holder went away before its program had ended.
var ErrLost = errors.New("the terminal was closed")

func (f Folder) ask(id string, asked request) (*wire, error) {
	if !isID(id) {
		return nil, fmt.Errorf("%w: %q", ErrNotFound, id)
	}
	holder, err := f.dial(id)
	if errors.Is(err, syscall.ECONNREFUSED) {
		_ = os.Remove(filepath.Join(f.Path, id))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: %q", ErrNotFound, id)
	} else if err != nil {
		return nil, err
	}
	if err := holder.sendJSON(message, asked); err != nil {
		holder.Close()
		return nil, err
	}
	return holder, nil
}

// A Follower hears of each change to one terminal.
type Follower struct{ holder *wire }

// Follow returns a terminal as it is now. The follower must be closed.
func (f Folder) Follow(id string) (Info, *Follower, error) {
	holder, err := f.ask(id, request{Ask: askFollow})
	if err != nil {
		return Info{}, nil, err
	}
	follower := &Follower{holder}
	_ = holder.SetReadDeadline(time.Now().Add(patience))
	info, err := follower.Next()
	if err != nil {
		holder.Close()
		return Info{}, nil, fmt.Errorf("terminal %s: %w", id, err)
	}
	_ = holder.SetReadDeadline(time.Time{})
	return info, follower, nil
}

// Next waits for a change. It fails once the terminal is closed.
func (f *Follower) Next() (info Info, err error) {
	err = f.holder.receiveJSON(&info)
	return info, err
}

// Close also ends a Next in progress.
func (f *Follower) Close() error { return f.holder.Close() }

// List returns the terminals that answer, oldest first.
func (f Folder) List() []Info {
	list := []Info{}
	for _, id := range f.IDs() {
		if info, follower, err := f.Follow(id); err == nil {
			follower.Close()
			list = append(list, info)
		}
	}
	slices.SortFunc(list, ByAge)
	return list
}

// ByAge sorts the oldest first.
func ByAge(a, b Info) int { return a.Started.Compare(b.Started) }

// Close ends a terminal, and returns once all of its processes are gone.
func (f Folder) Close(id string) error {
	holder, err := f.ask(id, request{Ask: askClose})
	if err != nil {
		return err
	}
	return awaitEnd(holder)
}

func awaitEnd(other *wire) error {
	defer other.Close()
	_ = other.SetReadDeadline(time.Now().Add(3 * patience))
	if _, _, err := other.receive(); !errors.Is(err, io.EOF) && !errors.Is(err, syscall.ECONNRESET) {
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
	holder, err := f.ask(id, request{Ask: askAttach, Size: size})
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
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET):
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
