package sandbox

import (
	"fmt"
	"slices"
	"strings"
)

const (
	// ChoiceVariable asks for one back end by name. It is no setting, since a
	// project must not be able to choose a weaker sandbox.
	ChoiceVariable = "PLAYHEAD_SANDBOX_BACKEND"
	// NameVariable tells programs inside which back end holds them.
	NameVariable = "PLAYHEAD_SANDBOX"
)

// Candidates returns the back ends to try, in order: the one that is chosen, or
// else all that need no request.
func Candidates(chosen string) ([]Backend, error) {
	if chosen == "" {
		return slices.DeleteFunc(backends(), func(b Backend) bool { return b.OnRequest }), nil
	}
	if backend, known := ByName(chosen); known {
		return []Backend{backend}, nil
	}
	var names []string
	for _, backend := range backends() {
		names = append(names, backend.Name)
	}
	return nil, &RefusalError{fmt.Sprintf("%s is %q", ChoiceVariable, chosen), "unset it, or choose among " + strings.Join(names, ", ")}
}
