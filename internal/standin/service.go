package standin

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/supervisor"
	"github.com/playhead/playhead/internal/vault"
)

// Service is the name under which the sidecar serves [Keeper.Handler].
const Service = "stand-ins"

const longestWish = 4 << 20

// Handler serves `playhead vault run` inside the run. If the listener is in a
// network of the run's own, that says who calls. If not, the token is only a
// claim, and the kernel is asked whose connection it is.
func (k *Keeper) Handler(ownNetwork bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var wish Wish
		err := json.NewDecoder(http.MaxBytesReader(w, r.Body, longestWish)).Decode(&wish)
		isMalformed := func(name string) bool { return vault.CheckName(name) != nil }
		if err != nil || len(wish.Names) == 0 || len(wish.Command) == 0 || slices.ContainsFunc(wish.Names, isMalformed) {
			http.Error(w, "this is for `playhead vault run NAME -- CMD`", http.StatusBadRequest)
			return
		}
		var outfit Outfit
		if found, isOurs := peerOf(r); !found && !ownNetwork {
			err = k.run.Access.Refuse(k.use(wish.Names[0], wish.Command), "the kernel does not show the caller as part of this run")
		} else {
			outfit, err = k.lend(r.Context(), wish, func() error {
				if !isOurs {
					return errors.New("a value goes only to `playhead vault run`, from the same program file as this run's")
				}
				return nil
			})
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusForbidden)
			return
		}
		_ = json.NewEncoder(w).Encode(outfit) // the caller has hung up
	})
}

func peerOf(r *http.Request) (found, isOurs bool) {
	client, err := netip.ParseAddrPort(r.RemoteAddr)
	server, isTCP := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	if err != nil || !isTCP {
		return false, false
	}
	return supervisor.PeerOf(client, server.AddrPort())
}

// Ask gets an outfit from the sidecar of the run that this process is part of.
func (w Wish) Ask(ctx context.Context, sidecarURL string) (Outfit, error) {
	body, _ := json.Marshal(w) // strings always encode
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, sidecar.ServiceURL(sidecarURL, Service), bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("PLAYHEAD_URL is not a URL: unset it, unless this is inside a run")
	}
	response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok { // whose own text has the token
		return nil, fmt.Errorf("the run that PLAYHEAD_URL names does not answer (%w): if it has ended, unset the variable", failure.Err)
	}
	defer response.Body.Close()
	var outfit Outfit
	if response.StatusCode != http.StatusOK {
		why, _ := io.ReadAll(io.LimitReader(response.Body, 4<<10))
		return nil, errors.New(strings.TrimSpace(string(why)))
	}
	err = json.NewDecoder(response.Body).Decode(&outfit)
	return outfit, err
}
