package sidecar

import (
	"context"
	"net"
	"sync"
)

// Forward joins each connection on listener to one from dial, unread, until ctx
// is done. It then closes the listener, and returns once all are closed.
func Forward(ctx context.Context, listener net.Listener, dial func(context.Context) (net.Conn, error)) {
	var joined sync.WaitGroup
	defer joined.Wait()
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	for {
		near, err := listener.Accept()
		if err != nil {
			_ = listener.Close() // so that clients fail rather than wait
			return
		}
		joined.Go(func() {
			if far, err := dial(ctx); err == nil {
				splice(ctx, near, far)
			} else {
				_ = near.Close()
			}
		})
	}
}
