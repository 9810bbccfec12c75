package webhook

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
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

// Start listens whenever the project at root takes commands from some service, until
// stop is called. Without one it binds nothing. say hears, from any goroutine, what
// the person should know: a port that cannot be had is no reason to stop the caller.
func Start(st *store.Store, root string, say func(text string)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var following sync.WaitGroup
	following.Go(func() {
		l := listener{receiver: newReceiver(st, root, say)}
		defer l.close()
		for problem := ""; ctx.Err() == nil; {
			if err := l.follow(); err == nil {
				problem = ""
			} else if err.Error() != problem {
				problem = err.Error()
				say("warning: no commands can come from GitHub, Slack or Discord: " + problem)
			}
			select {
			case <-ctx.Done():
			case <-time.After(time.Second):
			}
		}
	})
	return func() { cancel(); following.Wait() }
}

// A listener holds a port for as long as its receiver has a use for one.
type listener struct {
	*receiver
	web       *http.Server // nil while nothing is bound
	announced []integration.Kind
}

// follow binds or frees the port, as the integrations now have it.
func (l *listener) follow() error {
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
		return nil
	}
	if l.web == nil {
		if err := l.open(); err != nil {
			return err
		}
	}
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

func (l *listener) open() error {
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

func (l *listener) close() {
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
