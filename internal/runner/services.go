package runner

import (
	"net/http"

	"github.com/playhead/playhead/internal/askvault"
	"github.com/playhead/playhead/internal/boardtools"
	"github.com/playhead/playhead/internal/hook"
	"github.com/playhead/playhead/internal/standin"
	"github.com/playhead/playhead/internal/tape"
	"github.com/playhead/playhead/internal/toolcall"
)

// ownServices returns what the sidecar answers itself, by name. They serve this
// run alone, so whoever calls one is this run, whatever it claims.
func (r *run) ownServices(recorder *tape.Recorder) map[string]http.Handler {
	return map[string]http.Handler{
		// One line for each service.
		standin.Service:  r.keeper.OnlyInside(r.hasOwnNetwork(), http.HandlerFunc(r.keeper.Lend)),
		askvault.Service: r.askService(),
		boardtools.Name:  r.boardService(recorder),
		hook.ServiceName: r.hookService(recorder),
		toolcall.Service: r.toolService(recorder),
	}
}
