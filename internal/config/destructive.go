package config

import (
	"errors"
	"fmt"
	"path"
	"strings"
)

// A Destructive rule names calls that a person must approve, if they carry a secret.
type Destructive struct {
	Host   string `toml:"host"`
	Method string `toml:"method"` // several are apart by spaces; empty for all but GET, HEAD and OPTIONS
	Path   string `toml:"path"`   // empty for all
	Does   string `toml:"does"`   // the consequence, which the question names
}

func (d Destructive) parse() (Destructive, error) {
	d.Host, d.Method = strings.ToLower(strings.TrimSpace(d.Host)), strings.ToUpper(strings.ReplaceAll(d.Method, ",", " "))
	if !isPattern(d.Host) {
		return d, errors.New(`it needs a host with no scheme or port, such as host = "api.example.com"`)
	}
	if strings.Trim(d.Method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ ") != "" {
		return d, fmt.Errorf(`%q is no method: write "POST" or "PUT PATCH", or leave it out for all that write`, d.Method)
	}
	d.Method = strings.Join(strings.Fields(d.Method), " ")
	_, err := path.Match(d.Path, "")
	inner := d.Path[:strings.LastIndex(d.Path, "/")+1]
	if d.Path != "" && (err != nil || d.Path[0] != '/' || strings.Contains(d.Path, "?") || strings.Contains(inner, "**") || strings.Contains(inner, "...}")) {
		return d, fmt.Errorf(`%q is no path: write it as "/v1/charges/*/refund", with no query, and with ** only at the end`, d.Path)
	}
	return d, nil
}
