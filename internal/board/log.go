package board

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

// NoticeLife is for how long a notice is shown.
const NoticeLife = 24 * time.Hour

// maxNotices bounds what one run can send to a person in a minute.
const maxNotices = 10

// An Entry is one thing that happened on the board.
type Entry struct {
	Seq    int64     `json:"seq"` // rises with each entry of a store
	Time   time.Time `json:"time"`
	Kind   EntryKind `json:"kind"`
	By     Caller    `json:"by"`
	Thread string    `json:"thread"`
	Task   string    `json:"task"`
	Title  string    `json:"title"` // the task's at that time, else the thread's
	From   State     `json:"from,omitempty"`
	State  State     `json:"state,omitempty"` // that it left the task in
	Text   string    `json:"text,omitempty"`
	Before string    `json:"before,omitempty"` // the text that this one replaced
}

// An EntryKind says what happened.
type EntryKind string

// The kinds of entry. Planned and Notice are about no task.
const (
	Added      EntryKind = "added"
	Edited     EntryKind = "edited"
	Commented  EntryKind = "commented"
	Queued     EntryKind = "queued"
	Started    EntryKind = "started"
	Claimed    EntryKind = "claimed"
	Reported   EntryKind = "reported"
	Finished   EntryKind = "finished"
	Stopped    EntryKind = "failed"
	Reopened   EntryKind = "reopened"
	Cancelled  EntryKind = "cancelled"
	Verified   EntryKind = "verified"
	Faulted    EntryKind = "found_faults"
	Unreviewed EntryKind = "not_reviewed"
	Accepted   EntryKind = "accepted"
	SentBack   EntryKind = "sent_back"
	Linked     EntryKind = "linked"
	Merged     EntryKind = "merged"
	Proposed   EntryKind = "proposed_deletion"
	Kept       EntryKind = "kept"
	Deleted    EntryKind = "deleted"
	Planned    EntryKind = "planned"
	Notice     EntryKind = "notice"
)

func (e Entry) about(t Task) Entry {
	e.Thread, e.Task, e.Title, e.State = t.Thread, t.ID, t.Title, t.State
	return e
}

// History returns a task's entries, the oldest first.
func (b Board) History(ref string) ([]Entry, error) {
	return read(b, func(v *visit) ([]Entry, error) {
		t, err := v.task(ref)
		if err != nil {
			return nil, err
		}
		return v.entries(`task = ?`, t.ID)
	})
}

// Since returns the entries after seq that are within the caller's reach. [store.Store.Watch] says when to ask again.
func (b Board) Since(seq int64) ([]Entry, error) {
	return read(b, func(v *visit) ([]Entry, error) { return v.since(seq) })
}

// LastSeq returns where a follower starts that wants nothing from the past.
func (b Board) LastSeq() (int64, error) { return read(b, (*visit).lastSeq) }

// Notices returns what agents have told the person since a time, the oldest first.
func (b Board) Notices(since time.Time) ([]Entry, error) {
	return read(b, func(v *visit) ([]Entry, error) { return v.notices(since) })
}

// Notify tells the person something, wherever they have asked to hear of it.
func (b Board) Notify(text string) error {
	_, err := write(b, notifying, func(v *visit) (none struct{}, err error) {
		if err := needText("a notice", text); err != nil {
			return none, err
		}
		recent, err := v.notices(time.Now().Add(-time.Minute))
		if err != nil {
			return none, err
		}
		if len(slices.DeleteFunc(recent, func(e Entry) bool { return e.By.Run != v.by.Run })) >= maxNotices {
			return none, fmt.Errorf("%w: this run has sent %d notices within a minute; wait before the next", ErrRefused, maxNotices)
		}
		return none, v.log(Entry{Kind: Notice, Thread: v.seat.Thread, Text: text})
	})
	return err
}

// Inbox returns what others have said about the calling agent's tasks since it last asked. Each entry is given once.
func (b Board) Inbox() ([]Entry, error) {
	return write(b, listening, func(v *visit) ([]Entry, error) {
		news, err := v.since(v.seat.Heard)
		if err != nil || len(news) == 0 {
			return news, err
		}
		every, err := v.tasks()
		if err != nil {
			return nil, err
		}
		own := map[string]bool{}
		for _, t := range every {
			own[t.ID] = slices.Contains(t.Latest().Runs, v.seat.Run)
		}
		v.seat.Heard = news[len(news)-1].Seq
		return slices.DeleteFunc(news, func(e Entry) bool {
			return !own[e.Task] || e.By.Run == v.seat.Run || !slices.Contains([]EntryKind{Commented, SentBack, Cancelled, Faulted}, e.Kind)
		}), v.put(seats, v.seat.Run, v.seat)
	})
}

func (v *visit) log(e Entry) error {
	e.Time, e.By = time.Now(), v.by
	text, err := json.Marshal(e)
	if err == nil {
		_, err = v.tx.Exec(`INSERT INTO board_entries (task, doc) VALUES (?, ?)`, e.Task, string(text))
	}
	return err
}

func (v *visit) forget(task string) error {
	_, err := v.tx.Exec(`DELETE FROM board_entries WHERE task = ?`, task)
	return err
}

func (v *visit) entries(where string, args ...any) ([]Entry, error) {
	return load[Entry](v, `SELECT json_set(doc, '$.seq', seq) FROM board_entries WHERE `+where+` ORDER BY seq`, args...)
}

func (v *visit) since(seq int64) ([]Entry, error) {
	entries, err := v.entries(`seq > ?`, seq)
	return slices.DeleteFunc(entries, func(e Entry) bool { return !v.reaches(e.Thread) }), err
}

func (v *visit) notices(since time.Time) ([]Entry, error) {
	entries, err := v.entries(`task = '' AND unixepoch(doc ->> 'time') >= ?`, since.Unix())
	return slices.DeleteFunc(entries, func(e Entry) bool { return e.Kind != Notice || !v.reaches(e.Thread) }), err
}

func (v *visit) lastSeq() (seq int64, err error) {
	if v.tx != nil {
		err = v.tx.QueryRow(`SELECT coalesce(max(seq), 0) FROM board_entries`).Scan(&seq)
	}
	return seq, err
}
