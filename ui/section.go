package ui

import (
	"fmt"
	"slices"

	"github.com/playhead/playhead/internal/trace"
)

// sectionSize is how many call numbers a section spans. A page reads only the
// sections in sight, which is what keeps a long run quick to open.
const sectionSize = 20

// A Section is the part of a run's calls that a page loads at once, counted from 0.
type Section int

func sectionOf(n int) Section { return Section((n - 1) / sectionSize) }

// Calls picks, from all of a run's calls, those that are needed to draw the
// section. They include some neighbours, because a tool's result is shown
// beside its use but arrives in the call that follows.
func (s Section) Calls(all []trace.Call) []trace.Call {
	needed := map[int]bool{}
	for _, call := range all {
		if sectionOf(call.N) == s {
			needed[call.N], needed[call.Follows] = true, true
		}
	}
	followers := firstFollowers(all)
	return slices.DeleteFunc(slices.Clone(all), func(call trace.Call) bool {
		return !needed[call.N] && (!needed[call.Follows] || followers[call.Follows] != call.N)
	})
}

// firstFollowers maps a call's number to that of the first call to continue it.
func firstFollowers(calls []trace.Call) map[int]int {
	followers := map[int]int{}
	for _, call := range calls {
		if call.Follows != 0 && followers[call.Follows] == 0 {
			followers[call.Follows] = call.N
		}
	}
	return followers
}

// A sectionPlace is where a section goes in a run's page.
type sectionPlace struct {
	section     Section
	runID       string
	first, last int // call numbers
	// version changes when the section must be loaded again. A stored call
	// never changes, so it is enough to count the calls and their followers.
	version int
}

func sectionPlaces(run trace.Run, calls []trace.Call) []sectionPlace {
	var places []sectionPlace
	followers := firstFollowers(calls)
	for _, call := range calls {
		if section := sectionOf(call.N); len(places) == 0 || places[len(places)-1].section != section {
			places = append(places, sectionPlace{section: section, runID: run.ID, first: call.N})
		}
		place := &places[len(places)-1]
		place.last = call.N
		place.version++
		if followers[call.N] != 0 {
			place.version++
		}
	}
	return places
}

func (p sectionPlace) id(pane string) string { return fmt.Sprintf("%s-%d", pane, p.section) }

func (p sectionPlace) source(pane string) string {
	return fmt.Sprintf("/api/fragments%s/%s/%d?version=%d", runLink(p.runID), pane, p.section, p.version)
}
