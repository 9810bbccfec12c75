package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// thirdPartyLicences joins the licences and notices of Go, of each module that is
// linked for a system, and of what the binary embeds. A module without one is an error.
func thirdPartyLicences(env []string) ([]byte, error) {
	modules, err := output(env, "go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}", product)
	if err != nil {
		return nil, err
	}
	goRoot, err := output(env, "go", "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	sources := slices.Compact(slices.Sorted(slices.Values(strings.FieldsFunc(string(modules), func(r rune) bool { return r == '\n' }))))
	sources = append(sources, "Go\t"+strings.TrimSpace(string(goRoot)), "xterm.js\tstatic/vendor", "genai-prices\tinternal/price/data")

	isLicence := regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)|\.licen[cs]e$`)
	var all bytes.Buffer
	for _, source := range sources {
		name, dir, _ := strings.Cut(source, "\t")
		entries, err := os.ReadDir(dir)
		entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return e.IsDir() || !isLicence.MatchString(e.Name()) })
		if err != nil || len(entries) == 0 {
			return nil, fmt.Errorf("%s has no licence in %s", name, dir)
		}
		for _, entry := range entries {
			text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil {
				return nil, err
			}
			fmt.Fprintf(&all, "==== %s: %s ====\n\n%s\n\n", name, entry.Name(), bytes.TrimSpace(text))
		}
	}
	return all.Bytes(), nil
}
