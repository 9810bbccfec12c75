// Package capture holds the modules that playhead preloads into Node and Python
// programs, for the HTTP clients that ignore the proxy variables.
package capture

import "embed"

// Modules has a folder for each language.
//
//go:embed node/*.cjs python/*.py python/playhead_capture/*.py
var Modules embed.FS
