package ui

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	tableast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// pipeTables reads and renders the tables that models write. goldmark has its
// own, in a package whose initialisation would cost every command a millisecond.
type pipeTables struct{}

// Transform makes a table of the rest of a paragraph, from the line above a
// rule such as |---|---|.
func (pipeTables) Transform(paragraph *ast.Paragraph, reader text.Reader, _ parser.Context) {
	source, lines := reader.Source(), paragraph.Lines()
	rule := 1
	for rule < lines.Len() && !isTableRule(lines.At(rule), source) {
		rule++
	}
	if rule >= lines.Len() {
		return
	}
	table := tableast.NewTable()
	table.AppendChild(table, tableRow(lines.At(rule-1), source))
	for i := rule + 1; i < lines.Len(); i++ {
		table.AppendChild(table, tableRow(lines.At(i), source))
	}
	parent := paragraph.Parent()
	parent.InsertAfter(parent, paragraph, table)
	if lines.SetSliced(0, rule-1); lines.Len() == 0 {
		parent.RemoveChild(parent, paragraph)
	}
}

func isTableRule(line text.Segment, source []byte) bool {
	marks := line.Value(source)
	return bytes.Contains(marks, []byte("|")) && bytes.Contains(marks, []byte("-")) &&
		len(bytes.Trim(marks, "|-: \t\r\n")) == 0
}

func tableRow(line text.Segment, source []byte) ast.Node {
	line = trimSpace(line, source)
	row := tableast.NewTableRow(nil)
	start := line.Start
	if !line.IsEmpty() && source[start] == '|' {
		start++
	}
	for start < line.Stop {
		end := start
		for end < line.Stop && (source[end] != '|' || source[end-1] == '\\') {
			end++
		}
		cell := tableast.NewTableCell()
		cell.Lines().Append(trimSpace(text.NewSegment(start, end), source))
		row.AppendChild(row, cell)
		start = end + 1
	}
	return row
}

func trimSpace(segment text.Segment, source []byte) text.Segment {
	segment = segment.TrimLeftSpace(source)
	return segment.TrimRightSpace(source)
}

func (pipeTables) RegisterFuncs(funcs renderer.NodeRendererFuncRegisterer) {
	funcs.Register(tableast.KindTable, renderTablePart)
	funcs.Register(tableast.KindTableRow, renderTablePart)
	funcs.Register(tableast.KindTableCell, renderTablePart)
}

func renderTablePart(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	tag := "td"
	switch {
	case node.Kind() == tableast.KindTable:
		tag = "table"
	case node.Kind() == tableast.KindTableRow:
		tag = "tr"
	case node.Parent().PreviousSibling() == nil:
		tag = "th"
	}
	if entering {
		return emit(w, "<"+tag+">")
	}
	return emit(w, "</"+tag+">")
}
