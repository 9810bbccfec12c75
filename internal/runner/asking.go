package runner

import (
	"net/http"
	"sync"

	"github.com/playhead/playhead/internal/askvault"
)

// hasOwnNetwork reports whether only the run's own processes can reach its listener.
func (r *run) hasOwnNetwork() bool { return r.box != nil && r.box.Backend.OwnNetwork }

// askService lets the agent list its secrets, and ask for another.
func (r *run) askService() http.Handler {
	var asked sync.Map
	recorded := askvault.Recorded(func(name string) (all []askvault.Held) {
		asked.Store(name, true)
		for _, kept := range r.Recording.Wiring.StandIns {
			if _, wasAsked := asked.Load(kept.Name); kept.Later && !wasAsked {
				continue
			}
			if item, err := r.keeper.Again(kept.Name); err == nil {
				held := askvault.Held{Name: item.Name, Hosts: item.Addresses(), Ask: kept.Ask}
				if len(held.Hosts) > 0 {
					held.StandIn = item.Text
				}
				all = append(all, held)
			}
		}
		return all
	})
	live := askvault.Handler(r.access, r.keeper.IssueLater)
	return r.keeper.OnlyInside(r.hasOwnNetwork(), http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		switch {
		case r.keeper.Repeats():
			recorded.ServeHTTP(w, request)
		case r.Secrets != nil:
			http.Error(w, "a command of `playhead vault run` has only the secrets that were named to it", http.StatusForbidden)
		default:
			live.ServeHTTP(w, request)
		}
	}))
}
