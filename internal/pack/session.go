package pack

import (
	"bytes"
	"fmt"

	"github.com/playhead/playhead/internal/trace"
)

// A session is an agent's own record of a conversation, which a rewind needs.
type session struct {
	ID    string       `json:"id"`
	Marks []trace.Mark `json:"marks"`
	Text  []ref        `json:"text"` // lines of JSON, in parts
}

func (w *writer) writeSessions() error {
	if !w.Session {
		return nil
	}
	transcripts, err := w.store.Transcripts(w.run.ID)
	for _, t := range transcripts {
		s := session{ID: w.redactor.Text(t.Session), Marks: t.Marks}
		for i := range s.Marks {
			s.Marks[i].Arrived = s.Marks[i].Arrived.UTC()
		}
		parts := lineParts{writer: w}
		for line := range bytes.Lines(t.Text) {
			_, masked := w.redactor.File("the agent's session", line)
			parts.add(masked)
		}
		s.Text = parts.close()
		w.header.Sessions = append(w.header.Sessions, s)
	}
	return err
}

func (r *pass) readSessions() error {
	c := &checker{}
	for i := 0; i < len(r.header.Sessions) && c.err == nil; i++ {
		s, field := r.header.Sessions[i], fmt.Sprintf("sessions.%d.", i)
		c.want(isWord(s.ID), field+"id", s.ID, "a session's id")
		for j, mark := range s.Marks {
			within(c, fmt.Sprintf("%smarks.%d.call", field, j), mark.Call, 1, maxCalls)
			within(c, fmt.Sprintf("%smarks.%d.lines", field, j), mark.Lines, 0, 1<<30)
		}
		if c.err == nil {
			c.fail(field+"text", r.readSession(s))
		}
	}
	return c.err
}

func (r *pass) readSession(s session) error {
	keep, finish := func(trace.Transcript) error { return nil }, func() error { return nil }
	if r.writer != nil {
		w := r.writer.Transcripts()
		keep, finish = w.Append, w.Finish
	}
	for _, reference := range s.Text {
		text, err := r.load(reference)
		if err != nil {
			return err
		}
		if !bytes.HasSuffix(text, []byte("\n")) {
			return fmt.Errorf("%s/%s ends in the middle of a line", blobsName, reference)
		}
		if err := keep(trace.Transcript{Session: s.ID, Text: text, Marks: s.Marks}); err != nil {
			return err
		}
		s.Marks = nil
	}
	return finish()
}
