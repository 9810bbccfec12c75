package main

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"
)

const baseURLVar = "ANTHROPIC_BASE_URL"

// A report is what the agent prints when it is done.
type report struct {
	FirstEvent time.Duration // the median, from the start of the upload
	BytesSent  int
	Digest     string // of every answer
	CPU        time.Duration
	// The parent may be a process that the recorder put in between. Its memory
	// is the recorder's, and only the agent knows of it.
	Parent                int
	ParentPeak, ParentOwn int64
}

// A talk is one conversation, and what was measured of it.
type talk struct {
	*conversation
	firstEvents []time.Duration
	bytesSent   int
	digest      []byte
	err         error
}

func runAgent(args []string) error {
	flags := flag.NewFlagSet("agent", flag.ExitOnError)
	turns := flags.Int("turns", 200, "turns in each conversation")
	parallel := flags.Int("parallel", 1, "conversations at once")
	lastRequest := flags.String("last-request", "", "keep the first conversation's last request in this `file`")
	if err := flags.Parse(args); err != nil {
		return err
	}
	client := &http.Client{Transport: newTransport()}
	talks := make([]talk, *parallel)
	for i := range talks {
		talks[i].conversation = newConversation(uint64(i), *turns)
	}
	var group sync.WaitGroup
	for i := range talks {
		group.Go(func() {
			t := &talks[i]
			for len(t.files) > 0 && t.err == nil {
				if i == 0 && len(t.files) == 1 && *lastRequest != "" {
					t.err = os.WriteFile(*lastRequest, slices.Concat(t.history, t.closing), 0o600)
				}
				t.err = errors.Join(t.err, t.turn(client))
			}
		})
	}
	group.Wait()

	result := report{Parent: os.Getppid(), ParentPeak: peakMemory(os.Getppid()), ParentOwn: ownMemory(os.Getppid())}
	var firstEvents []time.Duration
	digest := sha256.New()
	for _, t := range talks {
		if t.err != nil {
			return t.err
		}
		firstEvents = append(firstEvents, t.firstEvents...)
		result.BytesSent += t.bytesSent
		digest.Write(t.digest)
	}
	result.FirstEvent, result.Digest, result.CPU = median(firstEvents), hex.EncodeToString(digest.Sum(nil)), ownCPU()
	return json.NewEncoder(os.Stdout).Encode(result)
}

func (t *talk) turn(client *http.Client) error {
	body, size := t.request()
	request, err := http.NewRequest(http.MethodPost, os.Getenv(baseURLVar)+"/v1/messages", body)
	if err != nil {
		return err
	}
	request.ContentLength = int64(size)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Anthropic-Version", "2023-06-01")
	request.Header.Set("X-Api-Key", fakeKey)

	start := time.Now()
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	stream := bufio.NewReaderSize(response.Body, 32<<10)
	if _, err := stream.Peek(1); err != nil {
		return fmt.Errorf("%s: %w", response.Status, err)
	}
	t.firstEvents = append(t.firstEvents, time.Since(start))
	t.bytesSent += size

	answer, digest := bytes.NewBuffer(make([]byte, 0, 32<<10)), sha256.New()
	digest.Write(t.digest)
	if _, err := stream.WriteTo(io.MultiWriter(answer, digest)); err != nil {
		return err
	}
	t.digest = digest.Sum(nil)
	return t.add(answer.Bytes())
}

// newTransport keeps a connection for each conversation, and ignores proxies.
func newTransport() *http.Transport {
	return &http.Transport{MaxIdleConnsPerHost: 64, DisableCompression: true}
}
