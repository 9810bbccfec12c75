// Package ui draws the dashboard, as templ components.
//
// [Shell] is the only whole document, and holds no data. The pages [RunList],
// [RunPage] and [TerminalPage] are fragments that its script puts inside it. A
// run's page leaves room for its steps, which arrive as the playhead reaches them.
//
// Recorded text is hostile. It reaches a page only as escaped text, or through
// the Markdown renderer here, which writes no tag of the text's own choosing.
//
// The scripts in package static know these components by their ids and data
// attributes. After editing a .templ file, run "go tool templ generate".
package ui
