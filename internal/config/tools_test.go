package config

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAToolsPatternFitsAsItsRegularExpressionWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern, label := rapid.StringMatching(`[ab/*]{0,6}`).Draw(t, "pattern"), rapid.StringMatching(`[ab/]{0,6}`).Draw(t, "label")
		want := regexp.MustCompile("^" + strings.ReplaceAll(pattern, "*", ".*") + "$").MatchString(label)
		if got := (Tools{Writes: []string{pattern}}).IsWrite(label, false); got != want {
			t.Errorf("%q fits %q: %t", pattern, label, got)
		}
	})
}
