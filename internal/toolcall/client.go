package toolcall

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/tidwall/gjson"
)

// A Client talks to a run's sidecar. It is safe for concurrent use.
type Client struct {
	base      string
	transport http.Transport // with no proxy
}

// NewClient returns a client for the value of PLAYHEAD_URL, which the caller has checked.
func NewClient(playheadURL string) *Client {
	return &Client{base: playheadURL + "/_playhead/" + Service + "/v1/"}
}

// Status asks what kind of run it is.
func (c *Client) Status(ctx context.Context) (status Status, err error) {
	err = c.post(ctx, "status", struct{}{}, &status)
	return status, err
}

// Begin asks what is to become of a call. That may wait for a person.
func (c *Client) Begin(ctx context.Context, call Call) (reply Reply, err error) {
	err = c.post(ctx, "begin", call, &reply)
	return reply, err
}

// End reports a call that was run, and returns once it is stored.
func (c *Client) End(ctx context.Context, end End) error {
	return c.post(ctx, "end", end, &struct{}{})
}

// Wait asks for the reply that Begin has put off.
func (c *Client) Wait(ctx context.Context, id int) (reply Reply, err error) {
	err = c.post(ctx, "wait", Reply{ID: id}, &reply)
	return reply, err
}

// SideCalls asks for those of an MCP server's that the recording is to answer.
func (c *Client) SideCalls(ctx context.Context, server string) ([]Call, error) {
	var list callList
	err := c.post(ctx, "side", Call{Server: server}, &list)
	return list.Calls, err
}

func (c *Client) post(ctx context.Context, verb string, in, out any) error {
	body, err := Encode(in)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.base+verb, bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := c.transport.RoundTrip(request) // whose errors, unlike a client's, do not quote the token
	if err != nil {
		return fmt.Errorf("reach the run's sidecar: %w", err)
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(response.Body); err != nil {
		return fmt.Errorf("read the sidecar's answer: %w", err)
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the sidecar answered %s: %s", response.Status, gjson.GetBytes(body, "message").Str)
	}
	return json.Unmarshal(body, out)
}

// Encode is json.Marshal without its escapes for HTML, which would respell a raw value.
func Encode(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(text.Bytes(), []byte("\n")), err
}
