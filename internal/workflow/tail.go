package workflow

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
)

// tail tells the watcher of a run's calls as they are stored, until stop is called.
func (x *execution) tail(ctx context.Context, id string) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	st, shown := x.Spec.Store, map[int]bool{} // calls end in any order
	changed, allShown := st.Watch(ctx), 0
	catchUp := func() { // a tail that fails is no reason to stop the work
		run, _ := st.Find(id)
		calls, _ := st.CallsAfter(id, allShown)
		for _, call := range calls {
			if !shown[call.N] && call.Role != trace.Side {
				described, _ := view.DescribeCall(st, run, nil, call)
				x.watcher.Output(x.showCall(described))
			}
			shown[call.N] = true
		}
		for shown[allShown+1] {
			allShown++
		}
	}
	var following sync.WaitGroup
	following.Go(func() {
		for range changed {
			catchUp()
		}
		catchUp()
	})
	return func() {
		cancel()
		following.Wait()
	}
}

// showCall returns a line for each thing that an answer says or does.
func (x *execution) showCall(call view.Call) string {
	said := []string{call.Text}
	if call.Error != nil {
		said = append(said, *call.Error)
	}
	for _, tool := range call.ToolCalls {
		said = append(said, tool.Name+" "+view.MainArgument(tool.Input))
	}
	var lines strings.Builder
	for _, text := range said {
		if text != "" {
			fmt.Fprintf(&lines, "%3d  %s\n", call.N, termtext.Flatten(x.mask(text), 200))
		}
	}
	return lines.String()
}
