package tape

import (
	"slices"

	"github.com/playhead/playhead/internal/match"
	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/trace"
)

const titleWidth = 120

// title returns the start of a request's newest prompt. In a resumed session
// the first one belongs to an earlier run.
func (r *Recorder) title(request match.Request) string {
	for _, element := range slices.Backward(request.History()) {
		_, turn := r.injections.Separate(request.Format.Turn(element.Text()))
		for _, block := range slices.Backward(turn.Blocks) {
			if turn.Speaker == trace.User && block.Kind == trace.Text {
				return termtext.Flatten(block.Text, titleWidth)
			}
		}
	}
	return ""
}
