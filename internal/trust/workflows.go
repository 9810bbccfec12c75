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
	shared, tasks := part.Workflow, part.Tasks
	for _, setting := range [][2]string{
		{"[workflow] agent", shared.Agent}, {"[workflow] description", shared.Description}, {"[workflow] test", shared.Test},
		{"[tasks] agent", tasks.Agent}, {"[tasks] setup", tasks.Setup},
	} {
		if setting[1] != "" {
			lines = append(lines, fmt.Sprintf("%s %q", setting[0], setting[1]))
		}
	}
	for _, pattern := range slices.Sorted(slices.Values(tasks.Copy)) {
		lines = append(lines, fmt.Sprintf("[tasks] copy %q", pattern))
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
