package vet

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// The READMEs of the modules that playhead is built and tested with are ordinary text
// by many hands. With -v, this prints the figures of docs/input-checks.md.
func TestFewREADMEsAreBlockedAndNoneForItsCharacters(t *testing.T) {
	t.Parallel()
	cache, err := exec.Command("go", "env", "GOMODCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	sums, err := os.ReadFile("../../go.sum")
	if err != nil {
		t.Fatal(err)
	}
	rules := rulesWith(t, "")
	var read, blocked, warned int
	for _, path := range readmes(strings.TrimSpace(string(cache)), string(sums)) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		found := rules.Check(Input{Source: filepath.Base(filepath.Dir(path)), Text: string(text)})
		for _, finding := range found {
			if t.Log(finding); slices.Contains([]string{"invisible-character", "direction-change"}, finding.Rule) {
				t.Error("that is no reason to block a README")
			}
		}
		if read++; slices.ContainsFunc(found, func(f Finding) bool { return f.Severity == Block }) {
			blocked++
		} else if len(found) > 0 {
			warned++
		}
	}
	if t.Logf("of %d READMEs, %d are blocked, and %d more get a warning", read, blocked, warned); read == 0 || blocked*10 > read {
		t.Fail()
	}
}

// readmes finds one for each module of a go.sum that is in the cache.
func readmes(cache, sums string) (paths []string) {
	seen := map[string]bool{}
	for line := range strings.Lines(sums) {
		fields := strings.Fields(line)
		var folder strings.Builder
		for _, r := range fields[0] + "@" + fields[1] {
			if r >= 'A' && r <= 'Z' { // as the cache spells capitals
				folder.WriteByte('!')
				r += 'a' - 'A'
			}
			folder.WriteRune(r)
		}
		if found, _ := filepath.Glob(filepath.Join(cache, folder.String(), "README*")); len(found) > 0 && !seen[fields[0]] {
			paths, seen[fields[0]] = append(paths, found[0]), true
		}
	}
	return paths
}
