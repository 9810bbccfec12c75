package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

func ownCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only on bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// peakMemory returns the most that a live process has had resident, in bytes,
// or 0 where there is no /proc. What wait reports would not do, since that is
// the largest of a process and its descendants.
func peakMemory(pid int) int64 { return memory(pid, "VmHWM:") }

// ownMemory leaves out the pages of the executable, for a process that shares
// them with another that is counted.
func ownMemory(pid int) int64 { return memory(pid, "RssAnon:") }

func memory(pid int, field string) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), field)
	var kilobytes int64
	if _, err := fmt.Sscan(rest, &kilobytes); err != nil {
		return 0
	}
	return kilobytes << 10
}

// watchMemory follows a process's peak until the returned function is called.
func watchMemory(pid int) (stop func() int64) {
	result := make(chan int64)
	go func() {
		ticker := time.NewTicker(10 * time.Millisecond)
		defer ticker.Stop()
		for peak := int64(0); ; {
			select {
			case <-ticker.C:
				peak = max(peak, peakMemory(pid))
			case result <- peak:
				return
			}
		}
	}()
	return func() int64 { return <-result }
}

func folderSize(dir string) (int64, error) {
	var size int64
	err := filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			size += info.Size()
		}
		return err
	})
	return size, err
}
