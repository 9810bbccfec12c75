package terminal

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/hook"
	"github.com/playhead/playhead/internal/supervisor"
	"github.com/playhead/playhead/internal/vault"
	"github.com/playhead/playhead/pty"
)

const (
	tick = 250 * time.Millisecond
	// linger is how long a terminal stays readable after its program has ended.
	linger = 12 * time.Hour
)

// A holder is the state of the process that holds one terminal.
type holder struct {
	order
	session *pty.Session
	family  supervisor.Family
	stop    context.CancelFunc
	viewers viewers
	ended   chan struct{} // closed once all processes are gone, and the status says so

	mu        sync.Mutex // guards Spec.Status too
	attention attention
	changed   chan struct{}
}

// Main is the whole life of a holder, and returns its exit code.
func Main() int {
	// With one thread a key's echo wakes no other, and a flood is passed on in large pieces.
	runtime.GOMAXPROCS(1)
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT)
	defer stop()
	children := make(chan os.Signal, 1)
	signal.Notify(children, syscall.SIGCHLD)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // our starter may be gone before it hears from us

	h := &holder{ended: make(chan struct{}), changed: make(chan struct{})}
	ctx, h.stop = context.WithCancel(ctx)
	if err := json.NewDecoder(os.Stdin).Decode(&h.order); err != nil || !isID(h.Spec.ID) {
		fmt.Fprintf(os.Stderr, "playhead: %s is for playhead's own use\n", Command)
		return 2
	}
	defer func() { _ = os.Remove(h.path()) }()
	if err := h.start(); err != nil {
		fmt.Print(err)
		return 1
	}
	fmt.Print(started)
	os.Stdout.Close()

	h.hold(ctx, children)
	h.awaitClosing(ctx)
	return 0
}

func (h *holder) path() string { return filepath.Join(h.Folder.Path, h.Spec.ID) }

func (h *holder) start() error {
	listener, err := h.Folder.listen(h.Spec.ID)
	if err != nil {
		return err
	}
	if err := supervisor.AdoptOrphans(); err != nil {
		return err
	}
	cmd := &exec.Cmd{Path: h.Spec.Path, Args: h.Spec.Command, Dir: h.Spec.Dir, Env: environment(h.Spec)}
	if h.Spec.isConfinedShell() {
		cmd.Args = append([]string{"playhead", ConfineCommand, h.Spec.Path}, h.Spec.Folders...)
		if cmd.Path, err = os.Executable(); err != nil {
			return err
		}
	}
	// The first viewer corrects the size.
	if h.session, err = pty.Start(cmd, pty.Size{Cols: 100, Rows: 30}); err != nil {
		return err
	}
	now := time.Now()
	h.Spec.PID, h.Spec.Started, h.Spec.Status = cmd.Process.Pid, now, Status{State: Working, Since: now}
	h.family.Head, h.viewers.session, h.attention = cmd.Process.Pid, h.session, attention{state: Working, worked: now}
	go serve(listener, h.answer)
	return nil
}

// hold returns when the program and all that it started have ended.
func (h *holder) hold(ctx context.Context, children <-chan os.Signal) {
	exited := make(chan int, 1)
	go func() { exited <- h.session.Wait() }()
	next := time.NewTimer(0)
	for closing := ctx.Done(); ; {
		select {
		case <-children:
			h.family.Reap()
		case <-next.C:
			h.requireSocket()
			h.look()
			next.Reset(tick)
		case <-closing:
			closing = nil
			go h.session.Close()
		case code := <-exited:
			h.family.End()
			_ = vault.In(config.UserDir()).RevokeAll(vault.Scope{Terminal: h.Spec.ID}) // one that stays is for nobody
			h.update(func(status *Status) { status.State, status.ExitCode, status.Program = Exited, &code, "" })
			close(h.ended)
			return
		}
	}
}

// awaitClosing keeps the last screen readable.
func (h *holder) awaitClosing(ctx context.Context) {
	debug.FreeOSMemory()
	for until := time.Now().Add(linger); ctx.Err() == nil && time.Now().Before(until); h.requireSocket() {
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
	h.viewers.awaitLeaving(time.Second)
}

// requireSocket closes a terminal that nobody could reach again.
func (h *holder) requireSocket() {
	if _, err := os.Lstat(h.path()); os.IsNotExist(err) {
		h.stop()
	}
}

func (h *holder) update(change func(*Status)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	status := &h.Spec.Status
	before := *status
	change(status)
	if status.State == Idle || status.State == Exited { // the agent that asked is gone
		status.Asks = hook.Question{}
	} else if status.Asks != (hook.Question{}) {
		status.State = Waiting
	}
	if status.State != before.State {
		status.Since = time.Now()
	}
	if *status != before {
		close(h.changed)
		h.changed = make(chan struct{})
	}
}

func (h *holder) answer(caller *wire, asked request) {
	switch asked.Ask {
	case askFollow:
		h.report(caller)
	case askAttach:
		h.show(caller, asked.Size)
	case askNote:
		h.update(func(status *Status) { status.Run = asked.Run })
	case askShow:
		h.update(func(status *Status) { status.Asks = asked.Question })
	case askClose:
		h.stop()
		select {} // the caller waits for this process to end
	}
}

func (h *holder) report(caller *wire) {
	left := make(chan struct{})
	go func() {
		_, _, _ = caller.receive()
		close(left)
	}()
	for {
		h.mu.Lock()
		info, changed := h.Spec.Info, h.changed
		h.mu.Unlock()
		if caller.sendJSON(message, info) != nil {
			return
		}
		select {
		case <-changed:
		case <-left:
			return
		}
	}
}
