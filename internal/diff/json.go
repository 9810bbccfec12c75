package diff

import (
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
)

// A Report is a comparison as JSON, whose fields are promised for good.
type Report struct {
	Differ  bool         `json:"differ"`
	Summary string       `json:"summary"`
	First   *divergence  `json:"first_divergence"`
	A       reportedRun  `json:"a"`
	B       reportedRun  `json:"b"`
	Pairs   []pairReport `json:"pairs"`
	Files   []File       `json:"files"`
	NoFiles *string      `json:"no_files"`
}

type divergence struct {
	Pair    int      `json:"pair"` // an index
	A       *int     `json:"a"`    // call numbers
	B       *int     `json:"b"`
	Differs []string `json:"differs"`
}

type reportedRun struct {
	view.Run
	DurationMS *int64 `json:"duration_ms"`
}

type pairReport struct {
	A       *callReport  `json:"a"`
	B       *callReport  `json:"b"`
	Real    bool         `json:"real"`
	Differs []string     `json:"differs"`
	Parts   []partReport `json:"parts"`
}

type callReport struct {
	N            int            `json:"n"`
	Kind         trace.CallKind `json:"kind"`
	Tool         string         `json:"tool,omitempty"`
	AskedBy      int            `json:"asked_by,omitempty"`
	Role         trace.Role     `json:"role"`
	Model        string         `json:"model"`
	Status       int            `json:"status"`
	InputTokens  *int64         `json:"input_tokens"`
	CachedTokens *int64         `json:"cached_tokens"`
	OutputTokens *int64         `json:"output_tokens"`
	Cost         *float64       `json:"cost_usd"`
	DurationMS   int64          `json:"duration_ms"`
}

type partReport struct {
	What  string `json:"what"`
	A     string `json:"a"`
	B     string `json:"b"`
	Hunks []Hunk `json:"hunks"`
}

// Describe returns a comparison's JSON.
func Describe(c Comparison) Report {
	r := Report{
		Differ: c.Differ(), Summary: c.Summary(), A: describeRun(c.A), B: describeRun(c.B),
		Pairs: make([]pairReport, len(c.Pairs)), Files: append([]File{}, c.Files...),
	}
	if c.NoFiles != "" {
		r.NoFiles = &c.NoFiles
	}
	for i, p := range c.Pairs {
		r.Pairs[i] = pairReport{describeCall(p.A, p.AskedA), describeCall(p.B, p.AskedB), p.Real, append([]string{}, p.Differs...), make([]partReport, len(p.Parts))}
		for j, part := range p.Parts {
			r.Pairs[i].Parts[j] = partReport{part.What, part.A, part.B, Text(part.A, part.B)}
		}
	}
	if c.First >= 0 {
		first := r.Pairs[c.First]
		if r.First = (&divergence{Pair: c.First, Differs: first.Differs}); first.A != nil {
			r.First.A = &first.A.N
		}
		if first.B != nil {
			r.First.B = &first.B.N
		}
	}
	return r
}

func describeRun(run trace.Run) reportedRun {
	r := reportedRun{Run: view.Summary(run)}
	if !run.Ended.IsZero() {
		r.DurationMS = new(run.Ended.Sub(run.Started).Milliseconds())
	}
	return r
}

func describeCall(c *trace.Call, askedBy int) *callReport {
	if c == nil {
		return nil
	}
	return &callReport{
		c.N, c.Kind, view.ToolName(*c), askedBy, c.Role, c.Model, c.Status,
		c.Usage.Input, c.Usage.Cached, c.Usage.Output, c.Cost, c.Duration.Milliseconds(),
	}
}
