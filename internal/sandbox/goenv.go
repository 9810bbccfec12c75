package sandbox

import (
	"cmp"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/smallfile"
)

var loginInURL = regexp.MustCompile(`://[^/]*@`)

// carryGoSettings passes on where Go gets modules, which `go env -w` keeps in
// home. Without them the names of private modules would go to the public proxy.
// For that reason too, a proxy with a login loses only the login.
func (d *draft) carryGoSettings() {
	folder := d.folder("XDG_CONFIG_HOME", ".config")
	if runtime.GOOS == "darwin" {
		folder = d.inHome("Library/Application Support")
	}
	var saved environ.Env
	if path := cmp.Or(d.Env["GOENV"], filepath.Join(folder, "go", "env")); filepath.IsAbs(path) && !d.mayBePlanted(d.follow(path)) {
		saved = environ.Parse(strings.Split(smallfile.Read(path), "\n"))
	}
	for _, name := range []string{"GOPRIVATE", "GOPROXY", "GONOPROXY", "GOSUMDB", "GONOSUMDB", "GOINSECURE", "GOVCS"} {
		value := loginInURL.ReplaceAllString(cmp.Or(d.Env[name], saved[name]), "://")
		if value != "" && !hasSecretShape(value) {
			d.plan.Env[name] = value
		}
	}
}
