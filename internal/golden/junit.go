package golden

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/termtext"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Time     string      `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string      `xml:"name,attr"`
	Class   string      `xml:"classname,attr"`
	Time    string      `xml:"time,attr"`
	Failure *junitFault `xml:"failure"`
	Error   *junitFault `xml:"error"`
	Out     string      `xml:"system-out,omitempty"`
}

type junitFault struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes the results as CI systems read them. Each is whole, as those show one at a time.
func (r *Report) WriteJUnit(to io.Writer) error {
	suite := junitSuite{Name: "playhead", Tests: len(r.Results), Failures: r.Count(Failed), Errors: r.Count(Broken)}
	var seconds float64
	for _, result := range r.Results {
		seconds += result.seconds()
		c := junitCase{Name: termtext.Escape(result.Pack), Class: "playhead", Time: fmt.Sprintf("%.3f", result.seconds())}
		text := termtext.Escape(strings.Join(slices.Concat(result.Findings, result.remarks()), "\n"))
		headline, _, _ := strings.Cut(text, "\n")
		switch result.Outcome {
		case Failed:
			c.Failure = &junitFault{cmp.Or(headline, string(result.Verdict)), text}
		case Broken:
			c.Error = &junitFault{termtext.Line(result.Error, 200), text}
		default:
			c.Out = text
		}
		suite.Cases = append(suite.Cases, c)
	}
	suite.Time = fmt.Sprintf("%.3f", seconds)
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(to, "%s%s\n", xml.Header, text)
	}
	return err
}
