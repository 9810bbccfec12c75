package toolcall

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/trace"
)

const (
	programOrigin = "sdk://program"
	serverScheme  = "mcp://"
	functionCall  = "call" // the method of a program's own tool
)

// Row returns what the calls' table says of a call before it is answered.
func (c Call) Row() trace.Call {
	row := trace.Call{Kind: trace.ToolCall, Role: trace.Main, Method: "WRITE", Origin: programOrigin, Path: "/" + functionCall}
	if c.Effect == Read {
		row.Method = "READ"
	}
	if c.Server != "" {
		row.Origin, row.Path = serverScheme+url.QueryEscape(c.Server), (&url.URL{Path: "/" + c.Method}).EscapedPath()
	}
	query := url.Values{}
	if c.Name != "" {
		query.Set("name", c.Name)
	}
	if c.Within != "" {
		query.Set("within", c.Within)
		row.Role = trace.Side
	}
	if c.Side {
		row.Kind, row.Role = trace.OtherCall, trace.Side
	}
	row.Path = strings.TrimSuffix(row.Path+"?"+query.Encode(), "?")
	return row
}

// ValueRow is [Call.Row] for a value, if there is one of that name.
func ValueRow(name string) (trace.Call, bool) {
	kind, known := map[string]trace.CallKind{Now: trace.ClockCall, Random: trace.RandomCall, UUID: trace.RandomCall}[name]
	return trace.Call{Kind: kind, Role: trace.Side, Method: "READ", Origin: programOrigin, Path: "/" + name}, known
}

// IsRow tells a call of this protocol's from one over HTTP.
func IsRow(row trace.Call) bool {
	return row.Origin == programOrigin || strings.HasPrefix(row.Origin, serverScheme)
}

// FromRow undoes [Call.Row] and [ValueRow]. The call lacks its arguments.
func FromRow(row trace.Call) Call {
	path, rawQuery, _ := strings.Cut(strings.TrimPrefix(row.Path, "/"), "?")
	query, _ := url.ParseQuery(rawQuery) // a pack's may be anything, and gives what it has
	c := Call{Name: query.Get("name"), Within: query.Get("within"), Effect: Write, Side: row.Kind == trace.OtherCall}
	if row.Method == "READ" {
		c.Effect = Read
	}
	if server, isServer := strings.CutPrefix(row.Origin, serverScheme); isServer {
		c.Server, _ = url.QueryUnescape(server)
		c.Method, _ = url.PathUnescape(path)
	} else if path != functionCall {
		c.Name = path
	}
	return c
}

// Label names a call to a tool of any kind, for people and in the settings:
// send_email, github/create_issue, or POST api.example.com/v1/mail.
func Label(row trace.Call) string {
	if !IsRow(row) {
		_, host, _ := strings.Cut(row.Origin, "://")
		path, _, _ := strings.Cut(row.Path, "?")
		return row.Method + " " + host + path
	}
	switch c := FromRow(row); {
	case c.Server == "":
		return c.Name
	case c.Method == "tools/call":
		return c.Server + "/" + c.Name
	default:
		return strings.TrimSpace(c.Server + "/" + c.Method + " " + c.Name)
	}
}

// Status returns the one that an outcome is stored with.
func (o Outcome) Status(row trace.Call) int {
	switch {
	case o.Unfinished:
		return 0
	case o.Error != nil, row.Origin != programOrigin && gjson.GetBytes(o.Result, "isError").Bool():
		return http.StatusInternalServerError
	}
	return http.StatusOK
}

// Failure returns an outcome that is only an error's message.
func Failure(message string) Outcome {
	failure, _ := Encode(map[string]string{"message": message}) // strings always encode
	return Outcome{Error: failure}
}

// Message returns what an outcome's error says.
func (o Outcome) Message() string { return gjson.GetBytes(o.Error, "message").String() }

// ParseOutcome reads a stored answer.
func ParseOutcome(body []byte) (o Outcome, err error) {
	err = json.Unmarshal(body, &o)
	return o, err
}
