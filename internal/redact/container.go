package redact

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"

	"github.com/playhead/playhead/internal/smallfile"
)

// mostUnpacked bounds what an archive may unpack to, with those inside it.
const mostUnpacked = 64 << 20

const gzipMark = "\x1f\x8b\x08"

var errTooLarge = errors.New("it unpacks to too much")

// A container is a format whose bytes hide the text in it. It passes that
// through mask, and packs the result in the same way.
type container func(data []byte, mask func([]byte) []byte) ([]byte, error)

func containerOf(data []byte) container {
	switch {
	case bytes.HasPrefix(data, []byte(gzipMark)):
		return throughGzip
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return throughZip
	case len(data)%2 == 0 && len(data) >= 4 && (string(data[:2]) == "\xff\xfe" && data[3] == 0 || string(data[:2]) == "\xfe\xff" && data[2] == 0):
		return throughUTF16
	}
	return nil
}

// data masks the content of a file, or a body that is no JSON. It returns data
// itself if there is nothing to mask.
func (r *Redactor) data(data []byte, at place) []byte {
	if through := containerOf(data); through != nil && at.layers < mostLayers && r.unpacked < mostUnpacked {
		if r.unpacked == 0 {
			defer func() { r.unpacked = 0 }()
		}
		inside, changed := place{path: at.path, layers: at.layers + 1}, false
		masked, err := through(data, func(content []byte) []byte {
			r.unpacked += len(content) + 1
			masked := r.data(content, inside)
			changed = changed || !bytes.Equal(masked, content)
			return masked
		})
		if err == nil && !changed {
			return data
		} else if err == nil {
			return masked
		}
	}
	r.tally.unread(data)
	text := string(data)
	if edits := r.edits(r.inValue(text, at)); len(edits) > 0 {
		return []byte(splice(text, edits))
	}
	return data
}

// unpack returns as much as there is of a stream that is cut short.
func unpack(from io.Reader, limit int) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(from, int64(limit)+1))
	if len(content) > limit {
		return nil, errTooLarge
	} else if len(content) > 0 {
		return content, nil
	}
	return content, err
}

// throughGzip makes one member of all, and keeps any other bytes that follow them.
func throughGzip(data []byte, mask func([]byte) []byte) ([]byte, error) {
	var packed bytes.Buffer
	var content []byte
	writer, reader := gzip.NewWriter(&packed), &gzip.Reader{}
	for bytes.HasPrefix(data, []byte(gzipMark)) {
		source := bytes.NewReader(data)
		if err := reader.Reset(source); err != nil && content == nil {
			return nil, err
		} else if err != nil {
			break
		}
		reader.Multistream(false)
		member, err := unpack(reader, mostUnpacked-len(content))
		if errors.Is(err, errTooLarge) || err != nil && content == nil {
			return nil, err
		}
		writer.Name, writer.Comment = string(mask([]byte(reader.Name))), string(mask([]byte(reader.Comment)))
		content, data = append(content, member...), data[len(data)-source.Len():]
	}
	_, err := writer.Write(mask(content))
	err = errors.Join(err, writer.Close())
	return append(packed.Bytes(), mask(data)...), err
}

func throughZip(data []byte, mask func([]byte) []byte) ([]byte, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	writer, room := zip.NewWriter(&packed), mostUnpacked
	for _, file := range archive.File {
		reader, err := file.Open()
		if err != nil {
			return nil, err
		}
		content, err := unpack(reader, room)
		if err != nil {
			return nil, err
		}
		room -= len(content)
		header := &zip.FileHeader{Name: string(mask([]byte(file.Name))), Comment: string(mask([]byte(file.Comment))), Method: file.Method, Modified: file.Modified}
		header.SetMode(file.Mode())
		member, err := writer.CreateHeader(header)
		if err == nil {
			_, err = member.Write(mask(content))
		}
		if err != nil {
			return nil, err
		}
	}
	err = errors.Join(writer.SetComment(string(mask([]byte(archive.Comment)))), writer.Close())
	return packed.Bytes(), err
}

func throughUTF16(data []byte, mask func([]byte) []byte) ([]byte, error) {
	return smallfile.EncodedLike(data, mask(smallfile.AsUTF8(data))), nil
}
