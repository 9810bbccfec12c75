// Package span holds a run in the form in which it leaves the machine, the same
// for every destination: a [Trace], its [Span]s, and the [Text]s that belong to them.
package span

import "time"

// A Trace is what all of one run's spans and texts share.
type Trace struct {
	Context             // of the run's own span
	Run      string     // its id
	Started  time.Time  // the run's start
	Resource Attributes // what sends it
	Common   Attributes // the run, its repository and its person
}

// A Span is a run, a call, a tool's use or an event.
type Span struct {
	Kind       string // run, model, tool, http, other, or an event's kind
	Name       string
	ID, Parent ID       // Parent is zero for a run that nothing outside has started
	Link       *Context // the run that this one goes on from
	Client     bool     // it is a request to another machine
	Call       int      // 0 for a run or an event
	Start, End time.Time
	Failure    string // a few words that hold no content; empty for none
	Attributes Attributes
	// Confidential is for the team's own index, and for no tracing service.
	Confidential Attributes
	// Words is what a search should find the span by.
	Words []string
}

// A Text is a piece of redacted content.
type Text struct {
	Span  ID
	Field string // such as prompt or tool_result
	N     int    // tells apart the texts of one span and field
	Call  int    // 0 if it belongs to none
	Time  time.Time
	Body  string
}

// Attributes are in a fixed order, so that the same run gives the same bytes.
type Attributes []Attribute

// An Attribute has for its value a string, a []string, an int64, a float64 or a bool.
type Attribute struct {
	Key   string
	Value any
}

// Set adds an attribute, unless its value is an empty string or a nil pointer.
func (a *Attributes) Set(key string, value any) {
	switch v := value.(type) {
	case string:
		if v == "" {
			return
		}
	case int:
		value = int64(v)
	case *int:
		if v == nil {
			return
		}
		value = int64(*v)
	case *int64:
		if v == nil {
			return
		}
		value = *v
	case *float64:
		if v == nil {
			return
		}
		value = *v
	}
	*a = append(*a, Attribute{key, value})
}

// A PartialError means that a destination took a batch, but for some of its items.
type PartialError struct {
	Reason string
	// Repeatable says that it does no harm to send the whole batch again.
	Repeatable bool
}

func (e *PartialError) Error() string { return e.Reason }
