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

	"github.com/playhead/playhead/internal/active"
	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/supervisor"
	"github.com/playhead/playhead/internal/vault"
)

// Service is the name under which the sidecar serves [Keeper.Lend].
const Service = "stand-ins"

const longestWish = 4 << 20

// OnlyInside keeps a service to the run's own processes. If the listener is in a
// network of the run's own, that says who calls. If not, the token is only a
// claim, and the kernel is asked whose connection it is.
func (k *Keeper) OnlyInside(ownNetwork bool, service http.Handler) http.Handler {
	if ownNetwork {
		return service
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if found, _ := peerOf(r); found {
			service.ServeHTTP(w, r)
			return
		}
		const why = "the kernel does not show the caller as part of this run"
		_ = k.run.Access.Refuse(vault.Use{}, why) // which only logs it
		http.Error(w, why, http.StatusForbidden)
	})
}

// Lend serves `playhead vault run` inside the run, behind [Keeper.OnlyInside].
func (k *Keeper) Lend(w http.ResponseWriter, r *http.Request) {
	var wish Wish
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, longestWish)) // to its end, or a caller that leaves goes unseen
	isMalformed := func(name string) bool { return vault.CheckName(name) != nil }
	if err != nil || json.Unmarshal(body, &wish) != nil || len(wish.Command) == 0 || slices.ContainsFunc(wish.Names, isMalformed) {
		http.Error(w, "this is for `playhead vault run NAME -- CMD`", http.StatusBadRequest)
		return
	}
	outfit, err := k.lend(r.Context(), wish, func() error {
		if _, isOurs := peerOf(r); !isOurs {
			return errors.New("a value goes only to `playhead vault run`, from the same program file as this run's")
		}
		return nil
	})
	if err != nil {
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}
	_ = json.NewEncoder(w).Encode(outfit) // fails only when the caller has left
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
		return nil, err
	}
	response, err := active.NewClient().Do(request)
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
