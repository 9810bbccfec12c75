package restore

import (
	"path"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/termtext"
)

// Undo returns the command that puts back what a saved job changes.
func (j *Job) Undo() []string {
	touched := make([]string, len(j.Changes))
	for i, c := range j.Changes {
		touched[i] = path.Join(j.target.inside, c.Path)
	}
	return append([]string{"playhead", "restore", j.Saved, "--to", j.target.source.Dir}, arguments(cover(touched))...)
}

// cover returns a list that is short enough to type, of paths that hold all of
// the given ones and as little else as it can. An empty list holds everything.
func cover(names []string) []string {
	const comfortable, longest, deepest = 40, 400, 8
	var list []string
	for depth := deepest; depth > 0; depth-- {
		if list = cutTo(names, depth); len(list) <= comfortable {
			break
		}
	}
	if len(list) > longest || slices.Contains(list, "") {
		return nil
	}
	return list
}

// cutTo shortens paths to a depth, and to where they can be printed as they are.
func cutTo(names []string, depth int) []string {
	cut := map[string]bool{}
	for _, name := range names {
		parts := strings.Split(name, "/")
		if odd := slices.IndexFunc(parts, func(part string) bool { return !isPrintable(part) }); odd >= 0 {
			parts = parts[:odd]
		}
		cut[strings.Join(parts[:min(depth, len(parts))], "/")] = true
	}
	var list []string
	for name := range cut {
		if !slices.ContainsFunc(parents(name), func(parent string) bool { return cut[parent] }) {
			list = append(list, name)
		}
	}
	slices.Sort(list)
	return list
}

func isPrintable(name string) bool {
	return termtext.Escape(name) == name && !strings.ContainsAny(name, "\n\t")
}

// arguments keeps paths from being taken for flags.
func arguments(names []string) []string {
	for i, name := range names {
		if strings.HasPrefix(name, "-") {
			names[i] = "./" + name
		}
	}
	return names
}
