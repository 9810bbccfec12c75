//go:build !linux

package brisk

import "golang.org/x/sys/unix"

func quietRead(fd int, p []byte) (int, error)  { return unix.Read(fd, p) }
func quietWrite(fd int, p []byte) (int, error) { return unix.Write(fd, p) }
