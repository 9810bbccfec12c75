package pty

import "regexp"

// queries matches the control sequences that a terminal answers.
const queries = `\x1b(?:` +
	`\[\??\d+n` + // status and cursor position
	`|\[[>=]?0?c` + // device attributes
	`|\[>0?q` + // name and version
	`|\[\?u` + // keyboard protocol
	`|\[\??\d+\$p` + // the state of a mode
	`|\[(?:1[1345689]|2[01])(?:;\d+)?t` + // the window's state, size and title
	`|\][\d;?]+;\?(?:\x07|\x1b\\)` + // colours
	`|P[$+]q[^\x1b]*\x1b\\` + // settings and capabilities
	`)`

func withoutQueries(output []byte) []byte {
	if len(output) == 0 {
		return nil
	}
	// Compiled here, so that commands which never attach do not pay for it.
	return regexp.MustCompile(queries).ReplaceAll(output, nil)
}
