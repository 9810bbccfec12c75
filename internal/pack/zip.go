package pack

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path"
	"strings"
	"time"
)

// maxZipDirectory bounds the list of a zip's files, which is read into memory whole.
const maxZipDirectory = 64 << 20

// A meteredReader fails once it has given out its allowance.
type meteredReader struct {
	io.ReaderAt
	left int64
}

func (m *meteredReader) ReadAt(into []byte, offset int64) (int, error) {
	if m.left -= int64(len(into)); m.left < 0 {
		return 0, errors.New("it lists too many files")
	}
	return m.ReaderAt.ReadAt(into, offset)
}

func (c *container) listZip(file *os.File, size int64) error {
	metered := &meteredReader{file, maxZipDirectory}
	archive, err := zip.NewReader(metered, size)
	if errors.Is(err, zip.ErrFormat) {
		return errors.New("it is not a pack: a pack is a folder or a zip, and this is another kind of file, or is cut off")
	} else if err != nil {
		return err
	}
	metered.left = math.MaxInt64
	top, files := zipTop(archive), map[string]*zip.File{}
	for _, f := range archive.File {
		name := strings.TrimSuffix(strings.TrimPrefix(f.Name, "./"), "/")
		if name != "" && !fs.ValidPath(name) || strings.Contains(name, `\`) {
			return fmt.Errorf("%s: that name leads out of the pack", shown(f.Name))
		}
		name, inside := strings.CutPrefix(name, top)
		if !inside {
			name = "../" + name // such as what a Mac adds; it is checked, and never read
		}
		if err := c.add(name, f.Mode(), f.UncompressedSize64); err != nil {
			return err
		}
		files[name] = f
	}
	c.open = func(name string) (io.ReadCloser, error) { return files[name].Open() }
	return nil
}

// zipTop returns the folder that the pack is in: people zip a folder, and not its files.
func zipTop(archive *zip.Reader) (top string) {
	for _, f := range archive.File {
		folder, name := path.Split(strings.TrimPrefix(f.Name, "./"))
		if name == runName && folder == "" {
			return ""
		} else if name == runName && top == "" {
			top = folder
		}
	}
	return top
}

// writeZip zips a folder's files in the order of their names, with nothing of today in them.
func writeZip(to io.Writer, folder fs.FS) error {
	archive := zip.NewWriter(to)
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(1980, 1, 2, 0, 0, 0, 0, time.UTC)}
		header.SetMode(0o644)
		member, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		file, err := folder.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(member, file)
		return err
	})
	return errors.Join(err, archive.Close())
}
