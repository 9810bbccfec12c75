package agent

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Version returns the version of the agent at path, or "" if it is unknown.
// No other program is asked: nobody knows what it would make of --version.
func (a Agent) Version(ctx context.Context, l *Launch, path string) string {
	if a.Name == "" {
		return ""
	}
	// The package's manifest is much quicker to read than a Node program is to start.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		if filepath.Base(filepath.Dir(target)) == "versions" && versionIn(filepath.Base(target)) != "" {
			return versionIn(filepath.Base(target)) // as Claude Code's own installer names it
		}
		if dir, _, found := strings.Cut(target, "node_modules/"+a.npmPackage+"/"); found {
			manifest := readJSON(filepath.Join(dir, "node_modules", a.npmPackage, "package.json"))
			if version := gjson.GetBytes(manifest, "version").Str; version != "" {
				return version
			}
		}
	}
	if l.Sandboxed {
		return ""
	}
	return versionIn(ask(ctx, path, "--version"))
}

// versionIn returns the first word of text that looks like a version.
func versionIn(text string) string {
	for word := range strings.FieldsSeq(text) {
		word = strings.TrimPrefix(word, "v")
		if major, _, dotted := strings.Cut(word, "."); dotted && major != "" && strings.Trim(major, "0123456789") == "" {
			return word
		}
	}
	return ""
}

// ask returns what a program prints for a flag, given no keys and no workspace.
func ask(ctx context.Context, program, flag string) string {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, flag)
	cmd.Dir, cmd.WaitDelay = "/", time.Second
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME")}
	out, _ := cmd.Output() // then the answer is unknown
	return string(out)
}
