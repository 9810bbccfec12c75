package pack

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"
)

// A container is a pack's folder or zip, whose list of files has been checked.
type container struct {
	io.Closer
	open  func(name string) (io.ReadCloser, error)
	sizes map[string]int64 // of the files that the format knows
	total int64
	count int
}

func openContainer(location string) (*container, error) {
	file, err := os.OpenFile(location, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a pipe would block
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	c := &container{Closer: file, sizes: map[string]int64{}}
	info, err := file.Stat()
	switch {
	case err != nil:
	case info.IsDir():
		err = c.listFolder(file)
	case info.Mode().IsRegular():
		err = c.listZip(file, info.Size())
	default:
		err = errors.New("it is neither a folder nor a zip")
	}
	for _, name := range []string{runName, callsName} {
		if _, listed := c.sizes[name]; err == nil && !listed {
			err = fmt.Errorf("it is not a pack, since it has no %s", name)
		}
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return c, nil
}

func (c *container) listFolder(top *os.File) error {
	c.open = func(name string) (io.ReadCloser, error) {
		return os.OpenFile(top.Name()+"/"+name, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	}
	if _, err := os.Lstat(top.Name() + "/" + runName); errors.Is(err, fs.ErrNotExist) {
		return nil // some other folder, whose files are not for us to judge
	}
	if err := c.addAll(top, ""); err != nil {
		return err
	}
	blobs, err := os.Open(top.Name() + "/" + blobsName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // git keeps no empty folder
	} else if err != nil {
		return err
	}
	defer blobs.Close()
	return c.addAll(blobs, blobsName)
}

func (c *container) addAll(folder *os.File, name string) error {
	for {
		infos, err := folder.Readdir(1024)
		if errors.Is(err, io.EOF) {
			return nil
		}
		for i := 0; i < len(infos) && err == nil; i++ {
			err = c.add(path.Join(name, infos[i].Name()), infos[i].Mode(), uint64(infos[i].Size()))
		}
		if err != nil {
			return err
		}
	}
}

// add checks one file by its name, kind and size, before anything is read.
func (c *container) add(name string, mode fs.FileMode, size uint64) error {
	blob, isBlob := strings.CutPrefix(name, blobsName+"/")
	known := isBlob || name == runName || name == callsName
	_, listed := c.sizes[name]
	switch c.count++; {
	case c.count > maxBlobs:
		return fmt.Errorf("it holds more than %d files", maxBlobs)
	case mode.IsDir() && !known:
		return nil
	case !mode.IsRegular():
		return fmt.Errorf("%s: it is a link, a folder or a special file, and only regular files belong there", shown(name))
	case name == blobsName:
		return fmt.Errorf("%s: it must be a folder", name)
	case isBlob && !isSum(blob):
		return fmt.Errorf("%s: it is a stray, since a blob's name is its SHA-256", shown(name))
	case listed:
		return fmt.Errorf("%s: the zip has it twice", name)
	case isBlob && size > maxBlobSize:
		return tooLarge(name, maxBlobSize)
	case name == runName && size > maxRunSize:
		return tooLarge(name, maxRunSize)
	case size > uint64(maxPackSize-c.total):
		return fmt.Errorf("%s: with it the pack is larger than %d GiB, which is the limit", shown(name), maxPackSize>>30)
	}
	if c.total += int64(size); known {
		c.sizes[name] = int64(size)
	}
	return nil
}

func tooLarge(name string, limit int) error {
	return fmt.Errorf("%s: it is larger than %d MiB, which is the limit", name, limit>>20)
}

// read returns a file, which must have the size that it was listed with.
func (c *container) read(name string) ([]byte, error) {
	file, err := c.open(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	defer file.Close()
	data := make([]byte, c.sizes[name])
	if _, err = io.ReadFull(file, data); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if _, err = io.ReadFull(file, make([]byte, 1)); !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: it does not have the size or the checksum that it is listed with", name)
	}
	return data, nil
}
