// Package static holds the files that the dashboard's pages load: style sheets
// in css, plain ES modules in js, and a pinned xterm.js in vendor.
//
// [Handler] serves them as they are written. [Script] and [Styles] join some for
// a page that is one file. There is no build step; to check the modules' types,
// run "tsc -p static".
package static

import (
	"embed"
	"net/http"
	"path"
	"strings"
)

//go:embed icon.svg css js vendor/*.mjs vendor/*.css vendor/*.LICENSE
var files embed.FS

// Handler serves each file at its path, such as /js/main.js. It lists no folder.
func Handler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content, err := files.ReadFile(strings.TrimPrefix(r.URL.Path, "/"))
		if err != nil {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", mediaType(r.URL.Path))
		_, _ = w.Write(content) // fails only when the browser has left
	})
}

// mediaType does not ask the system's table, which is wrong about modules on
// some machines. Browsers refuse a module of another type.
func mediaType(name string) string {
	switch path.Ext(name) {
	case ".js", ".mjs":
		return "text/javascript; charset=utf-8"
	case ".css":
		return "text/css; charset=utf-8"
	case ".svg":
		return "image/svg+xml"
	default:
		return "text/plain; charset=utf-8"
	}
}
