package terminal

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/fspath"
	"github.com/playhead/playhead/internal/trust"
	"github.com/playhead/playhead/internal/tty"
)

const (
	idLength = 8
	// maxSocketPath is macOS's limit, which is the lower.
	maxSocketPath = 103
)

// A Folder holds the sockets of one store's terminals. It is among the user's
// settings, which no sandbox shows and no clone can bring.
type Folder struct {
	Path  string
	Store string // its folder, with links resolved
}

// FolderOf returns the folder for the store in storeDir. Neither need exist.
func FolderOf(storeDir string) (Folder, error) {
	settings := config.UserDir()
	if !filepath.IsAbs(settings) {
		return Folder{}, errors.New("there is no folder for terminals: set HOME or XDG_CONFIG_HOME")
	}
	return FolderIn(settings, storeDir), nil
}

// FolderIn is [FolderOf] for a user whose settings are in the given folder.
func FolderIn(settings, storeDir string) Folder {
	store := fspath.Resolved(storeDir)
	sum := sha256.Sum256([]byte(store))
	return Folder{Path: filepath.Join(settings, "terminals", hex.EncodeToString(sum[:8])), Store: store}
}

func (f Folder) make() error {
	err := os.MkdirAll(f.Path, 0o700)
	if err == nil {
		err = os.Chmod(f.Path, 0o700)
	}
	if err != nil {
		return fmt.Errorf("make a folder for terminals (PLAYHEAD_CONFIG_DIR can name another place): %w", err)
	}
	return nil
}

// IDs lists the terminals that have a socket. A killed holder leaves one behind.
func (f Folder) IDs() []string {
	var ids []string
	entries, _ := os.ReadDir(f.Path) // without the folder there are none
	for _, entry := range entries {
		if isID(entry.Name()) {
			ids = append(ids, entry.Name())
		}
	}
	return ids
}

// Find resolves an id, or the start of one.
func (f Folder) Find(prefix string) (string, error) {
	ids := slices.DeleteFunc(f.IDs(), func(id string) bool { return prefix == "" || !strings.HasPrefix(id, prefix) })
	switch len(ids) {
	case 0:
		return "", fmt.Errorf("%w: %q", ErrNotFound, prefix)
	case 1:
		return ids[0], nil
	}
	return "", fmt.Errorf("%q could be any of the terminals %s", prefix, strings.Join(ids, ", "))
}

func isID(text string) bool {
	return len(text) == idLength && strings.Trim(text, "0123456789abcdef") == ""
}

// listen gives the socket its name only once it answers, since one that does
// not is taken for a dead holder's, and removed.
func (f Folder) listen(name string) (listener *net.UnixListener, err error) {
	if err := f.make(); err != nil {
		return nil, err
	}
	unborn := filepath.Join(f.Path, "."+name)
	_ = os.Remove(unborn)
	err = withShortPath(unborn, func(address *net.UnixAddr) (err error) {
		listener, err = net.ListenUnix("unix", address)
		return err
	})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	if err := errors.Join(os.Chmod(unborn, 0o600), os.Rename(unborn, filepath.Join(f.Path, name))); err != nil {
		listener.Close()
		return nil, err
	}
	return listener, nil
}

// ask sends a request. It gives [fs.ErrNotExist] if nobody listens.
func (f Folder) ask(name string, asked request) (*wire, error) {
	var conn *net.UnixConn
	err := withShortPath(filepath.Join(f.Path, name), func(address *net.UnixAddr) (err error) {
		conn, err = net.DialUnix("unix", nil, address)
		return err
	})
	if errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.ENOTDIR) {
		return nil, errors.Join(fs.ErrNotExist, err)
	} else if err != nil {
		return nil, err
	}
	other := newWire(conn)
	if err := other.sendJSON(message, asked); err != nil {
		conn.Close()
		return nil, err
	}
	return other, nil
}

// withShortPath reaches a socket in a deep folder through a link in /tmp.
func withShortPath(path string, use func(*net.UnixAddr) error) error {
	if len(path) > maxSocketPath {
		private, err := os.MkdirTemp("/tmp", "playhead-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(private)
		if err := os.Symlink(filepath.Dir(path), filepath.Join(private, "to")); err != nil {
			return err
		}
		path = filepath.Join(private, "to", filepath.Base(path))
	}
	return use(&net.UnixAddr{Name: path, Net: "unix"})
}

// serve hands each caller's request to answer, until the listener is closed.
func serve(listener *net.UnixListener, answer func(*wire, request)) {
	for {
		conn, err := listener.AcceptUnix()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			time.Sleep(tick) // out of descriptors, for now
			continue
		}
		go func() {
			defer conn.Close()
			caller := newWire(conn)
			var asked request
			if caller.receiveJSON(&asked) != nil {
				return
			}
			if err := admit(conn); err != nil {
				_ = caller.send(refusal, []byte(err.Error()))
				return
			}
			answer(caller, asked)
		}()
	}
}

// admit refuses an agent that runs without the sandbox, and so can see the socket.
func admit(conn *net.UnixConn) error {
	return tty.Control(conn, func(fd int) error {
		pid, err := peerOf(fd)
		if err != nil {
			return err
		}
		// A caller that has gone, and left the connection to a child, shows no ancestors.
		return cmp.Or(trust.RequirePersonAt(pid), syscall.Kill(pid, 0))
	})
}
