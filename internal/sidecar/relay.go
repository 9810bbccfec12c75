package sidecar

import (
	"errors"
	"io"
	"maps"
	"net/http"
	"strconv"
	"sync"
)

// MaxBody is the size of the largest request or answer that is recorded.
const MaxBody = 256 << 20

// answer gets the source's answer to a request, and relays it.
func (s *Sidecar) answer(w http.ResponseWriter, r *http.Request, request *Request) error {
	if s.isOnlyKept(request) {
		return s.passUnread(w, r, request)
	}
	if isUpgrade(r) {
		if isResponsesSocket(r, request) {
			return s.serveSocket(w, r, request)
		}
		if s.Offline() {
			return refusef(http.StatusNotFound, "this kind of connection is not recorded, so a replay has no answer")
		}
		return s.passUnread(w, r, request)
	}
	buffer := s.buffers.get()
	defer s.buffers.put(buffer)
	if err := buffer.fill(r.Body, r.ContentLength); errors.Is(err, ErrTooLarge) {
		s.Warn("refused a request to " + request.URL.Host + ": " + err.Error())
		w.Header().Set("Connection", "close")
		return refusef(http.StatusRequestEntityTooLarge, "%v", err)
	} else if err != nil {
		return err
	}
	request.Body = buffer.data
	var loans []*loan
	defer func() {
		for _, body := range loans {
			body.recall()
		}
	}()
	request.forward = s.kept(func(sent *Request) (*http.Response, error) {
		body := &loan{data: sent.Body}
		loans = append(loans, body)
		response, err := s.Upstream.send(sent, body)
		if refused := s.fenced(err); refused != nil {
			return Refuse(refused.status, refused.message), nil
		}
		return response, err
	})

	response, err := s.Source.Answer(request)
	if err != nil {
		return err
	}
	return s.relay(w, response)
}

// relay writes a response, passing on each piece as soon as it is read.
func (s *Sidecar) relay(w http.ResponseWriter, response *http.Response) error {
	defer response.Body.Close()
	header := w.Header()
	header["Content-Type"], header["Date"] = nil, nil // or the server would make them up
	maps.Copy(header, endToEnd(response.Header))
	if response.ContentLength > 0 {
		header.Set("Content-Length", strconv.FormatInt(response.ContentLength, 10))
	}
	w.WriteHeader(response.StatusCode)
	control := http.NewResponseController(w)
	if response.ContentLength < 0 {
		if err := control.Flush(); err != nil {
			return err
		}
	}
	piece := s.buffers.piece()
	defer s.buffers.pieces.Put(piece)
	for {
		n, readErr := response.Body.Read(piece[:])
		if n > 0 {
			if _, err := w.Write(piece[:n]); err != nil {
				return err
			}
			if err := control.Flush(); err != nil {
				return err
			}
		}
		if errors.Is(readErr, io.EOF) {
			break
		} else if readErr != nil {
			return errors.Join(readErr, control.Flush())
		}
	}
	for name, values := range response.Trailer {
		header[http.TrailerPrefix+name] = values
	}
	return nil
}

// A loan lends a pooled buffer to the HTTP transport, which may go on reading
// after it has returned an answer.
type loan struct {
	mu       sync.RWMutex
	data     []byte
	recalled bool
}

func (l *loan) recall() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.recalled = true
}

func (l *loan) ReadAt(p []byte, offset int64) (int, error) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	if l.recalled {
		return 0, io.ErrClosedPipe
	}
	return copy(p, l.data[offset:]), nil
}

func (l *loan) open() (io.ReadCloser, error) {
	if len(l.data) == 0 {
		return http.NoBody, nil
	}
	return io.NopCloser(io.NewSectionReader(l, 0, int64(len(l.data)))), nil
}
