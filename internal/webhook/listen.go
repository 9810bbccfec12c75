package webhook

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/net/netutil"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/integration"
	"github.com/playhead/playhead/store"
)

const (
	mostConnections = 128
	grace           = 5 * time.Second // for the deliveries that are under way at the end
)

// A Listener holds a port for as long as its project has a use for one.
type Listener struct {
	*receiver
	stop  func()
	state atomic.Pointer[State]

	// These are the following goroutine's own.
	web       *http.Server // nil while nothing is bound
	announced []integration.Kind
}

// A State is where commands are heard, or why they are not. It has neither while no service is set up.
type State struct {
	Address string
	Problem string
}

// Start listens whenever the project at root takes commands from some service, until
// [Listener.Stop]. Without one it binds nothing. say hears, from any goroutine, what
// the person should know: a port that cannot be had is no reason to stop the caller.
func Start(st *store.Store, root string, say func(text string)) *Listener {
	ctx, cancel := context.WithCancel(context.Background())
	var following sync.WaitGroup
	l := &Listener{receiver: newReceiver(st, root, say), stop: func() { cancel(); following.Wait() }}
	l.state.Store(&State{})
	following.Go(func() {
		defer l.close()
		for ctx.Err() == nil {
			if err := l.follow(); err != nil && l.state.Swap(&State{Problem: err.Error()}).Problem != err.Error() {
				say("warning: no commands can come from GitHub, Slack or Discord: " + err.Error())
			}
			select {
			case <-ctx.Done():
			case <-time.After(time.Second):
			}
		}
	})
	return l
}

// Stop frees the port, once the deliveries that are under way have been answered.
func (l *Listener) Stop() { l.stop() }

// State returns how things stood at most a second ago.
func (l *Listener) State() State { return *l.state.Load() }

// follow binds or frees the port, as the integrations now have it.
func (l *Listener) follow() error {
	all, err := l.registry.List()
	if err != nil {
		return err
	}
	var kinds []integration.Kind
	for _, setup := range all {
		if setup.Receives() {
			kinds = append(kinds, setup.Kind)
		}
	}
	if len(kinds) == 0 {
		l.close()
		l.state.Store(&State{})
		return nil
	}
	if l.web == nil {
		if err := l.open(); err != nil {
			return err
		}
	}
	l.state.Store(&State{Address: l.web.Addr})
	for _, kind := range kinds {
		if !slices.Contains(l.announced, kind) {
			if _, _, err := l.keyOf(kind); err != nil { // which also unlocks the vault, ahead of any deadline
				l.warn(kind, err)
			}
			l.say(fmt.Sprintf("listening for %s at http://%s/%s", kind.Title(), l.web.Addr, kind))
		}
	}
	l.announced = kinds
	return nil
}

func (l *Listener) open() error {
	settings, err := config.Load(l.root)
	if err != nil {
		return err
	}
	port, err := net.Listen("tcp", settings.Listen)
	if errors.Is(err, syscall.EADDRINUSE) {
		return fmt.Errorf("%s is in use, perhaps by another project's dashboard: free it, or set `listen` to another port", settings.Listen)
	} else if err != nil {
		return err
	}
	web := &http.Server{
		Addr: port.Addr().String(), Handler: l.routes(), MaxHeaderBytes: 16 << 10,
		ReadHeaderTimeout: 5 * time.Second, ReadTimeout: 10 * time.Second, WriteTimeout: 15 * time.Second, IdleTimeout: 30 * time.Second,
	}
	go func() {
		if err := web.Serve(netutil.LimitListener(port, mostConnections)); !errors.Is(err, http.ErrServerClosed) {
			l.say(fmt.Sprintf("warning: no longer listening at %s: %v; start the dashboard again", web.Addr, err))
		}
	}()
	l.web = web
	return nil
}

func (l *Listener) close() {
	if l.web == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	if l.web.Shutdown(ctx) != nil {
		l.web.Close()
	}
	l.web, l.announced = nil, nil
}
