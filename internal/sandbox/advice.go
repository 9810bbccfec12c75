package sandbox

import (
	"fmt"
	"strconv"
	"strings"
)

// Advice tells the person to put entries on a list of the settings, in words
// that fit whether or not the list is there already.
func Advice(key string, entries ...string) string {
	quoted := make([]string, len(entries))
	for i, entry := range entries {
		quoted[i] = strconv.Quote(entry)
	}
	return fmt.Sprintf("add to the list under [sandbox] in playhead.toml, or start it: %s = [%s]", key, strings.Join(quoted, ", "))
}
