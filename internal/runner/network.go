package runner

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"
	"sync"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/sidecar"
)

// fence returns where the sidecar may connect, or nil without a sandbox.
func (r *run) fence() *sidecar.Fence {
	if !r.Sandbox {
		return nil
	}
	listed := r.Config.Sandbox.Hosts
	inProject := r.Config.Project.Sandbox
	fence := &sidecar.Fence{Bound: r.keeper.Opened, Public: listed == nil, HasHosts: inProject.Hosts != nil, HasServices: inProject.Services != nil}
	for _, host := range listed {
		if host == config.EveryPublicHost {
			fence.Public = true
		} else {
			fence.Allowed = append(fence.Allowed, host)
		}
	}
	for _, host := range r.Config.Hosts {
		fence.Allowed = append(fence.Allowed, net.JoinHostPort(host.Pattern, host.Port))
	}
	for _, route := range r.launch.Routes {
		if !route.FromProject {
			fence.Allowed = append(fence.Allowed, route.Address())
		}
	}
	for _, port := range r.services() {
		fence.Allowed = append(fence.Allowed, onPort("localhost", port), onPort("127.0.0.1", port), onPort("::1", port))
	}
	return fence
}

// isOnlyReplay reports whether the run is offline to its end.
func (r *run) isOnlyReplay() bool { return r.Recording != nil && r.Fork == nil }

// services returns the host's ports that the agent may reach. Those listed under
// hosts count too, since programs go to loopback without the proxy.
func (r *run) services() []int {
	if r.isOnlyReplay() {
		return nil
	}
	ports := slices.Clone(r.Config.Sandbox.Services)
	for _, host := range r.Config.Sandbox.Hosts {
		name, number, _ := net.SplitHostPort(host)
		if port, err := strconv.Atoi(number); err == nil && (name == "localhost" || name == "127.0.0.1") && !slices.Contains(ports, port) {
			ports = append(ports, port)
		}
	}
	return ports
}

// forwardPorts joins the sandbox's loopback to the host's at the ports that the
// settings name, until stop is called. A port that cannot be had is no reason
// to refuse the run: another run of the project may hold it.
func (r *run) forwardPorts(ctx context.Context) (stop func()) {
	if r.box == nil || !r.box.Backend.OwnNetwork || r.isOnlyReplay() {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	var forwards sync.WaitGroup
	forward := func(key string, port int, listen listenFunc, dial dialFunc) {
		listener, err := listen(ctx, port)
		if err != nil {
			sayNow(fmt.Sprintf("warning: port %d of [sandbox] %s is not forwarded: %v", port, key, err))
			return
		}
		forwards.Go(func() {
			sidecar.Forward(ctx, listener, func(ctx context.Context) (net.Conn, error) { return dial(ctx, port) })
		})
	}
	services := r.services()
	for _, port := range services {
		forward("services", port, r.box.Listen, r.dialService)
	}
	for _, port := range r.Config.Sandbox.Ports {
		if slices.Contains(services, port) { // each connection would go round for ever
			sayNow(fmt.Sprintf("warning: port %d of [sandbox] ports is not forwarded, since it is under services too", port))
		} else {
			forward("ports", port, listenOnHost, r.box.Dial)
		}
	}
	return func() {
		cancel()
		forwards.Wait()
	}
}

type (
	listenFunc func(ctx context.Context, port int) (net.Listener, error)
	dialFunc   func(ctx context.Context, port int) (net.Conn, error)
)

func listenOnHost(ctx context.Context, port int) (net.Listener, error) {
	return new(net.ListenConfig).Listen(ctx, "tcp", onPort("127.0.0.1", port))
}

func (r *run) dialService(ctx context.Context, port int) (conn net.Conn, err error) {
	if r.playback.Offline() {
		r.control.warn(fmt.Sprintf("port %d of the host stays shut until the fork goes live", port))
		return nil, net.ErrClosed
	}
	for _, loopback := range []string{"127.0.0.1", "::1"} {
		if conn, err = new(net.Dialer).DialContext(ctx, "tcp", onPort(loopback, port)); err == nil || ctx.Err() != nil {
			return conn, err
		}
	}
	// The agent only sees a connection that closes.
	r.control.warn(fmt.Sprintf("nothing listens on port %d of the host, which [sandbox] services names", port))
	return nil, err
}

func onPort(host string, port int) string { return net.JoinHostPort(host, strconv.Itoa(port)) }
