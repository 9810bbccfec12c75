// Package config reads the user's config.toml and the project's playhead.toml.
//
// Both have the same keys. Lists add up, and of two plain values the project's
// counts. Any mistake is an error that names its file and line.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"time"

	"github.com/playhead/playhead/internal/price"
)

// ProjectFile is the name of the settings at a project's root.
const ProjectFile = "playhead.toml"

// Config is all settings, checked.
type Config struct {
	Hosts           []Host           // from [[provider]] and [[http]]
	Prices          []price.Override // the project's first
	StallTimeout    time.Duration
	ApprovalTimeout time.Duration
	Listen          string // for the services that give commands
	Sandbox         Sandbox
	Destructive     []Destructive
	Ignore          Ignore
	Tools           Tools
	Telemetry       Telemetry
	Redactions      []Redaction // with the whole paths of their gitleaks files

	// Project is the part of the above that came from the project's file, which
	// a clone or an agent may have written. Both are from one reading of it.
	Project Part
	// User is the part that came from the user's own file.
	User Part
}

// A Part is what one file adds to the settings.
type Part struct {
	Hosts   []Host
	Prices  []price.Override
	Sandbox Sandbox
	Tools   Tools
	Agents  []Agent // never merged, since only the project's need trust

	Destructive []Destructive
	Redactions  []Redaction // as they are written

	Tasks    Tasks
	Workflow Workflow
	Recipes  map[string]string // from [ReadRecipes], where they are wanted
}

// A Host is an origin whose calls are recorded.
type Host struct {
	Scheme, Pattern, Port string
	Provider              string // the format that it speaks; empty under [[http]]
}

// Load reads the settings that apply to the project at root.
func Load(root string) (Config, error) {
	config := Config{StallTimeout: 30 * time.Minute, ApprovalTimeout: 2 * time.Minute, Listen: defaultListen}
	if path := UserFile(); path != "" {
		part, err := config.addFile(path, root)
		if err != nil {
			return Config{}, err
		}
		config.User = part
	}
	part, err := config.addFile(filepath.Join(root, ProjectFile), root)
	config.Project = part
	return config, err
}

func (c *Config) addFile(path, root string) (Part, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return Part{}, fmt.Errorf("%s is not a regular file", path) // reading a pipe would never return
	}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Part{}, nil
	} else if err != nil {
		return Part{}, err
	}
	part, err := c.add(text, root, path != UserFile())
	if err != nil {
		return Part{}, fmt.Errorf("%s:%w", path, err)
	}
	for _, rule := range part.Redactions {
		c.Redactions = append(c.Redactions, rule.from(path))
	}
	return part, nil
}

// UserFile returns the path of the user's own settings, or "" without a home.
func UserFile() string {
	if dir := UserDir(); dir != "" {
		return filepath.Join(dir, "config.toml")
	}
	return ""
}

// UserDir returns the folder of the user's own settings, or "" without a home.
func UserDir() string {
	if chosen := os.Getenv("PLAYHEAD_CONFIG_DIR"); filepath.IsAbs(chosen) {
		return chosen
	}
	if base := os.Getenv("XDG_CONFIG_HOME"); filepath.IsAbs(base) {
		return filepath.Join(base, "playhead")
	}
	if home := os.Getenv("HOME"); home != "" {
		return filepath.Join(home, ".config", "playhead")
	}
	if account, err := user.Current(); err == nil && account.HomeDir != "" { // as under cron, or env -i
		return filepath.Join(account.HomeDir, ".config", "playhead")
	}
	return ""
}
