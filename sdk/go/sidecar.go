package playhead

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
)

// transport is our own, so that no proxy applies. Its errors, unlike a
// client's, do not quote the URL with the run's token in it.
var transport = &http.Transport{MaxIdleConnsPerHost: 16}

// A sidecar is the URL of a run.
type sidecar string

func findRun() (run sidecar, found bool) {
	text := os.Getenv("PLAYHEAD_URL")
	address, err := url.Parse(text)
	return sidecar(text), err == nil && address.Scheme == "http" && net.ParseIP(address.Hostname()).IsLoopback()
}

func (s sidecar) ask(ctx context.Context, verb string, message, answer any) error {
	status, body, err := s.post(ctx, verb, message)
	if err != nil {
		return fmt.Errorf("playhead: cannot reach the run (%w): if it has ended, unset PLAYHEAD_URL", err)
	}
	if status == http.StatusOK {
		return json.Unmarshal(body, answer)
	}
	var refusal struct{ Message string }
	if json.Unmarshal(body, &refusal) != nil || refusal.Message == "" {
		return fmt.Errorf("playhead: the run answered %d", status)
	}
	return errors.New(refusal.Message)
}

func (s sidecar) post(ctx context.Context, verb string, message any) (status int, body []byte, err error) {
	if body, err = marshal(message); err != nil {
		return 0, nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, string(s)+"/_playhead/sdk/v1/"+verb, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	return response.StatusCode, body, err
}
