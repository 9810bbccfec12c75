package importer

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"sync"
	"unsafe"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/smallfile"
)

// ErrYAML means that a capture is a cassette in YAML, which [YAMLToJSON] converts.
var ErrYAML = errors.New("it is a cassette in YAML, and only JSON is read")

// YAMLToJSON is a shell command that converts its standard input. General tools
// spoil the binary bodies, which this one keeps in base64.
const YAMLToJSON = `python3 -c 'import sys,json,yaml; L=yaml.SafeLoader; ` +
	`[L.add_constructor(t, lambda _,n: {"base64_string": n.value}) for t in ("!binary", "tag:yaml.org,2002:binary")]; ` +
	`json.dump(yaml.load(sys.stdin.buffer, L), sys.stdout, default=str)'`

var errTooLarge = fmt.Errorf("it is larger than %d MiB, which is the limit: save only the calls to the model's provider", maxFile>>20)

// readDocument returns a capture's JSON. It reads no further than it must to refuse one.
func readDocument(from io.Reader) (gjson.Result, error) {
	const headSize = 4096
	var size int64
	if file, is := from.(fs.File); is {
		if info, err := file.Stat(); err == nil {
			size = info.Size()
		}
	}
	if size > maxFile {
		return gjson.Result{}, errTooLarge
	}
	reader := bufio.NewReaderSize(io.LimitReader(from, maxFile+1), headSize)
	head, err := reader.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return gjson.Result{}, err
	}
	if err := checkStart(head); err != nil {
		return gjson.Result{}, err
	}
	buffer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if n, err := buffer.ReadFrom(reader); err != nil {
		return gjson.Result{}, err
	} else if n > maxFile {
		return gjson.Result{}, errTooLarge
	}
	text := fromNockLog(smallfile.AsUTF8(buffer.Bytes()))
	if !json.Valid(text) {
		return gjson.Result{}, syntaxError(text)
	}
	// Nothing writes to text again, and a copy would double what an import needs.
	return gjson.Parse(unsafe.String(&text[0], len(text))), nil //nolint:gosec // see above
}

var yamlCassette = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(---|%YAML|(http_)?interactions:|version: \d|- +request:|-\s*$)`)
})

// checkStart names what people take for a capture, and is not one in JSON.
func checkStart(head []byte) error {
	text := bytes.TrimSpace(smallfile.AsUTF8(head))
	starts := func(prefix string) bool { return bytes.HasPrefix(text, []byte(prefix)) }
	switch {
	case len(text) > 1 && text[0] != 0 && text[1] == 0, len(text) > 1 && text[0] == 0 && text[1] != 0:
		return errors.New("it looks like UTF-16 without a byte order mark: save it as UTF-8")
	case bytes.Contains(text, []byte("\nnock('")) && !starts("{") && !starts("["), starts("nock('"):
		return errors.New("it is nock's recording as JavaScript: record with output_objects: true, or with nock.back")
	case len(text) == 0, starts("{"), starts("["), starts(nockSeparator):
		return nil
	case starts("PK\x03\x04"):
		return errors.New("it is a zip: unpack it, or export a Fiddler or Charles session as HAR")
	case magicEncoding(head) != "":
		return errors.New("it is compressed: unpack it first")
	case starts("version https://git-lfs"):
		return errors.New("it is only Git LFS's pointer to the file: run `git lfs pull`")
	case starts("<"):
		return errors.New("it is HTML or XML, and not JSON: if it is a download, fetch the raw file")
	case starts("//"), starts("/*"), starts("```"):
		return errors.New("it begins with a comment or a Markdown fence, which JSON cannot have: remove it")
	case yamlCassette().Match(text):
		return ErrYAML
	}
	return errors.New("it is not JSON: export a recorder's own session file as HAR")
}

// syntaxError says where a text fails to be JSON. It quotes one character at most,
// since the line may hold a key.
func syntaxError(text []byte) error {
	text = bytes.TrimRight(text, " \t\r\n")
	if len(text) == 0 {
		return errors.New("it is empty")
	}
	err := json.Unmarshal(text, &struct{}{})
	syntax, is := errors.AsType[*json.SyntaxError](err)
	if !is {
		return err
	}
	line := 1 + bytes.Count(text[:syntax.Offset], []byte("\n"))
	// One more character moves the fault only if it is the text's end.
	if further, is := errors.AsType[*json.SyntaxError](json.Unmarshal(append(text, 0), &struct{}{})); is && further.Offset > int64(len(text)) {
		return fmt.Errorf("it is cut off in line %d: save or copy it again", line)
	}
	return fmt.Errorf("line %d is not JSON: %w", line, err)
}
