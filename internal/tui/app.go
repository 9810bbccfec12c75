// Package tui is the terminal UI: runs, their steps and diffs, and the actions.
//
// [Run] shows a stack of screens, each of which loads only what it shows. All
// text reaches the terminal through style.of, which escapes it, and all that
// changes a run or a file is an entry of [action], run as a command of its own.
package tui

import (
	"context"
	"errors"
	"os"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/playhead/playhead/internal/approval"
	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/trust"
	"github.com/playhead/playhead/store"
)

// Run shows the runs of the store in storeDir until the person quits. Where
// there is no store yet, it makes none, and waits for one.
func Run(ctx context.Context, storeDir string) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	a := &app{ctx: ctx, dir: dir, storeDir: storeDir}
	defer func() {
		if stop(); a.store != nil {
			_ = a.store.Close()
		}
	}()
	if err := a.openStore(); err != nil {
		return err
	}
	a.screens = []screen{&runList{app: a}}
	_, err = tea.NewProgram(a, tea.WithContext(ctx)).Run()
	if errors.Is(err, tea.ErrInterrupted) {
		return nil
	}
	return err
}

// A screen fills the terminal between the title and the keys.
type screen interface {
	// title returns the two ends of the top row.
	title() (left string, right line)
	// draw returns at most height rows. The title is asked for after it.
	draw(width, height int) []line
	keys() []key
}

// A liveScreen is told when the store has changed, and when it is uncovered.
type liveScreen interface{ reload() }

// A typingScreen gets the keys that it has not bound, and pasted text.
type typingScreen interface{ edit(tea.Msg) }

// An event is the end of some background work. It runs in the program's loop.
type event func()

type app struct {
	ctx      context.Context
	dir      string // the current folder
	storeDir string
	store    *store.Store // nil until the project has one
	catalog  *store.Catalog
	changes  <-chan struct{}

	approvals []approval.Approval // those that wait
	questions []question          // that agents wait on
	tasks     []board.Task        // those that are not done

	screens       []screen
	width, height int
	notice        line // shown until the next key
	frame         string
	pending       []tea.Cmd
}

func (a *app) openStore() (err error) {
	if a.store != nil || !store.Exists(a.storeDir) {
		return nil
	}
	if a.store, err = trust.OpenStore(a.storeDir); err == nil {
		a.catalog, a.changes = a.store.Catalog(), a.store.Watch(a.ctx)
	}
	return err
}

func (a *app) Init() tea.Cmd {
	a.reload()
	a.awaitChange()
	return a.takePending()
}

// awaitChange paces the reloads, since a busy agent writes all the time.
func (a *app) awaitChange() {
	const pace = 200 * time.Millisecond
	changes := a.changes
	a.background(func() event {
		if time.Sleep(pace); changes != nil {
			if _, open := <-changes; !open {
				return func() {
					a.fail(errors.New("the store has been removed, or can no longer be read: quit, and start again"))
				}
			}
		}
		return func() {
			a.reload()
			a.awaitChange()
		}
	})
}

func (a *app) reload() {
	a.fail(a.openStore())
	a.loadApprovals()
	a.loadQuestions()
	a.loadTasks()
	if live, ok := a.top().(liveScreen); ok {
		live.reload()
	}
}

func (a *app) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		a.width, a.height = msg.Width, msg.Height
		if a.width == 0 || a.height == 0 { // a serial line, or a terminal that was never sized
			a.do(func() tea.Msg { return tea.WindowSizeMsg{Width: 80, Height: 24} })
		}
	case tea.KeyPressMsg:
		a.notice = nil
		a.press(msg)
	case tea.PasteMsg:
		if typing, ok := a.top().(typingScreen); ok {
			typing.edit(msg)
		}
	case event:
		msg()
	default:
		return a, nil
	}
	// Drawing is what finds out which rows need loading, so it cannot wait for View.
	a.frame = a.drawFrame()
	return a, a.takePending()
}

func (a *app) View() tea.View {
	view := tea.NewView(a.frame)
	view.AltScreen = true
	return view
}

func (a *app) do(cmd tea.Cmd) { a.pending = append(a.pending, cmd) }

// background runs work, which must touch no screen, and then the event that it returns.
func (a *app) background(work func() event) { a.do(func() tea.Msg { return work() }) }

func (a *app) takePending() tea.Cmd {
	batch := tea.Batch(a.pending...)
	a.pending = nil
	return batch
}

func (a *app) top() screen { return a.screens[len(a.screens)-1] }

func (a *app) push(s screen) {
	a.screens = append(a.screens, s)
	a.reload()
}

func (a *app) replace(s screen) {
	a.screens = a.screens[:len(a.screens)-1]
	a.push(s)
}

func (a *app) back() {
	a.screens = a.screens[:max(len(a.screens)-1, 1)]
	a.reload()
}

// fail shows an error, if there is one, and reports whether there was.
func (a *app) fail(err error) bool {
	if err != nil {
		a.notice = bad.of(err.Error())
	}
	return err != nil
}

func (a *app) tell(text string) { a.notice = warning.of(text) }
