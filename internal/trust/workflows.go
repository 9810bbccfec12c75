package trust

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/config"
)

// describeWorkflows keeps every line of the files in its order, since they are scripts and prompts.
func describeWorkflows(part config.Part) (lines []string) {
	shared := part.Workflow
	for _, setting := range [][2]string{{"agent", shared.Agent}, {"description", shared.Description}, {"test", shared.Test}} {
		if setting[1] != "" {
			lines = append(lines, fmt.Sprintf("[workflow] %s %q", setting[0], setting[1]))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(part.Recipes)) {
		for line := range strings.SplitSeq(strings.TrimSuffix(part.Recipes[name], "\n"), "\n") {
			lines = append(lines, fmt.Sprintf("%q: %s", name, line))
		}
	}
	return lines
}

// TrustsRecipe reports whether one of [config.ReadRecipes]' files is as it was trusted, or is absent as it was then.
func (c Comparison) TrustsRecipe(name string) bool {
	linesOf := func(s settings) []string {
		return slices.DeleteFunc(slices.Clone(s.Workflows), func(line string) bool { return !strings.HasPrefix(line, fmt.Sprintf("%q: ", name)) })
	}
	return slices.Equal(linesOf(c.trusted), linesOf(c.current))
}
