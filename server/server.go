// Package server is the dashboard's HTTP server.
//
// [Listen] takes a port on the loopback address, [Server.Link] is the way in,
// and [Server.Serve] answers until it is told to stop.
//
// Whoever has the link can read every recording and open a shell. So
// the checks in guard.go wrap all routes, and the link's token is kept out of
// arguments, environments and URLs that are sent. docs/dashboard.md lists each
// defence with its limit.
package server

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/search"
	"github.com/playhead/playhead/internal/taskdiff"
	"github.com/playhead/playhead/internal/terminal"
	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/trust"
	"github.com/playhead/playhead/internal/webhook"
	"github.com/playhead/playhead/internal/worker"
	"github.com/playhead/playhead/store"
)

// A Server is one dashboard, for one project.
type Server struct {
	dir       string
	store     *store.Store
	listener  net.Listener
	token     string
	changes   *changes
	terminals *terminal.Roster
	work      *taskdiff.Reader
	inbound   *webhook.Listener
}

// Listen returns a dashboard that listens on 127.0.0.1, on any free port if port
// is 0. It shows the runs that playhead would find from the absolute path dir,
// and starts its actions there. The caller must go on to call [Server.Serve],
// which releases the port and the store.
func Listen(dir string, port int) (*Server, error) {
	folder, err := terminal.FolderOf(project.StoreDir(dir))
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp4", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return nil, err
	}
	st, err := trust.OpenStore(project.StoreDir(dir))
	if err != nil {
		listener.Close()
		return nil, err
	}
	changes := &changes{}
	return &Server{
		dir:       dir,
		store:     st,
		listener:  listener,
		token:     rand.Text(),
		changes:   changes,
		terminals: terminal.NewRoster(folder, changes.announce),
		work:      taskdiff.In(st, project.Root(dir)),
	}, nil
}

// Link returns the dashboard's address with its token. Treat it as a password.
func (s *Server) Link() string {
	return "http://" + s.listener.Addr().String() + "/#token=" + s.token
}

// Serve answers requests until ctx is done. The terminals go on without it.
func (s *Server) Serve(ctx context.Context) error {
	defer s.store.Close()
	defer s.terminals.Release()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	web := &http.Server{
		Handler:           s.routes(),
		ReadHeaderTimeout: 10 * time.Second,
		// Closing the server leaves WebSockets alone. They end with this context.
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	defer web.Close()
	defer search.Follow(s.store)()
	say := func(text string) { fmt.Fprintln(os.Stderr, "playhead:", termtext.Escape(text)) }
	defer worker.Start(worker.Site{Store: s.store, Root: project.Root(s.dir), Warn: func(err error) { say("warning: " + err.Error()) }})()
	s.inbound = webhook.Start(s.store, project.Root(s.dir), func(text string) { say(text); s.changes.announce() })
	defer s.inbound.Stop()
	go s.terminals.KeepDiscovering(ctx)
	changed := s.store.Watch(ctx)
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(s.listener) }()

	for {
		select {
		case err := <-failed:
			return err
		case _, watching := <-changed:
			switch {
			case ctx.Err() != nil:
				return nil
			case !watching:
				return errors.New("the store has been removed, or can no longer be read: start the dashboard again")
			}
			s.changes.announce()
		}
	}
}
