package redact

import (
	"bytes"
	"compress/gzip"
	"io"
	"testing"
)

func TestAllOfAGzipFileIsMasked(t *testing.T) {
	t.Parallel()
	members := func(texts ...string) *bytes.Buffer {
		var file bytes.Buffer
		for _, text := range texts {
			w := gzip.NewWriter(&file)
			_, _ = io.WriteString(w, text) // a buffer takes all
			_ = w.Close()
		}
		return &file
	}
	const masked = "redacted-1@example.invalid"
	for _, c := range []struct {
		members           []string
		after             string
		inside, afterward string
	}{
		{[]string{"hi"}, "appended by " + address, "hi", "appended by " + masked},
		{[]string{address[:5], "", address[5:]}, "", masked, ""},
		{[]string{address}, gzipMark, masked, gzipMark},
	} {
		_, got := withRules("email").File("log.gz", append(members(c.members...).Bytes(), c.after...))
		rest := bytes.NewBuffer(got)
		reader := must(gzip.NewReader(rest))
		reader.Multistream(false)
		wantEqual(t, string(must(io.ReadAll(reader))), c.inside)
		wantEqual(t, rest.String(), c.afterward)
	}
}
