package vault

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/smallfile"
)

const importLimit = 1 << 20

// An Import says what to take from a .env file.
type Import struct {
	Path     string
	Names    []string  // with none, all that may be a secret
	Bindings []Binding // for each of them
	Replace  bool      // a value that the vault has may be overwritten
	Keep     bool      // the file stays as it is
	DryRun   bool      // so does the vault
}

// Imported is what an [Import] did.
type Imported struct {
	Names   []string          `json:"imported"`
	Left    map[string]string `json:"left"` // why, by name
	Removed bool              `json:"removed_from_file"`
	Keys
}

// Import moves values from a .env file into the vault, all or none. The file
// loses them only once the vault has them, so with an error from that last step
// the result is still to be shown.
func (v *Vault) Import(im Import) (Imported, error) {
	original, regular, err := readEnvFile(im.Path)
	if err != nil {
		return Imported{}, err
	}
	text := string(smallfile.AsUTF8(original))
	entries, left, err := im.choose(text)
	if err != nil {
		return Imported{}, fmt.Errorf("%s: %w", im.Path, err)
	}
	result := Imported{Left: left}
	for _, e := range entries {
		if !im.Replace && v.differs(e) {
			return Imported{}, fmt.Errorf("the vault has another value for %s: give --replace to overwrite it, or name only the others", e.Name)
		}
		result.Names = append(result.Names, e.Name)
	}
	if im.DryRun {
		return result, nil
	}
	if result.Keys, err = v.Set(entries...); err != nil {
		return Imported{}, err
	}
	if im.Keep || !regular {
		return result, nil
	}
	if now, _, err := readEnvFile(im.Path); err != nil || !slices.Equal(now, original) {
		return result, fmt.Errorf("%s changed meanwhile, so it still has the values: import it again", im.Path)
	}
	if err := writeDurably(im.Path, smallfile.EncodedLike(original, []byte(without(text, result.Names)))); err != nil {
		return result, fmt.Errorf("the vault has the values, and so does the file: %w", err)
	}
	result.Removed = true
	return result, nil
}

func readEnvFile(path string) (text []byte, regular bool, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, false, err
	}
	defer file.Close()
	if text, err = io.ReadAll(io.LimitReader(file, importLimit+1)); err != nil {
		return nil, false, err
	} else if len(text) > importLimit {
		return nil, false, fmt.Errorf("%s is over 1 MiB, which is too long for a .env file", path)
	}
	info, err := file.Stat()
	return text, err == nil && info.Mode().IsRegular(), err
}

// differs lets an import that was cut short be repeated. A value that cannot be
// opened is left for Set to report.
func (v *Vault) differs(e Entry) bool {
	old, err := v.open(e.Name)
	return err == nil && old.Reveal() != e.Value.Reveal()
}

// choose gives a bad line's number and never its text, which may be a secret.
func (im Import) choose(text string) (entries []Entry, left map[string]string, err error) {
	left = map[string]string{}
	values := map[string]string{}
	for line := range environ.Lines(text) {
		if err := checkLine(line); err != nil {
			return nil, nil, fmt.Errorf("line %d: %w", line.Number, err)
		}
		named := slices.Contains(im.Names, line.Name)
		if line.Name == "" || len(im.Names) > 0 && !named {
			continue
		}
		if earlier, seen := values[line.Name]; seen && earlier != line.Value() {
			return nil, nil, fmt.Errorf("line %d: %s has another value above: remove one of them", line.Number, line.Name)
		} else if seen {
			continue
		}
		values[line.Name] = line.Value()
		if why := whyLeft(line); why != "" && !named {
			left[line.Name] = why
			continue
		}
		e := Entry{Name: line.Name, Bindings: im.Bindings}
		e.Value, err = NewValue(line.Value())
		if err = errors.Join(err, e.Check()); err != nil {
			return nil, nil, fmt.Errorf("line %d: %w", line.Number, err)
		}
		entries = append(entries, e)
	}
	for _, name := range im.Names {
		if err := CheckName(name); err != nil {
			return nil, nil, err
		} else if _, found := values[name]; !found {
			return nil, nil, fmt.Errorf("it does not set %s", name)
		}
	}
	if len(entries) == 0 {
		return nil, nil, errors.New("it has no NAME=value that may be a secret; name a setting to take it all the same")
	}
	return entries, left, nil
}

func checkLine(line environ.Line) error {
	text := strings.TrimSpace(line.Text)
	switch {
	case strings.Contains(strings.ReplaceAll(text, "\r\n", ""), "\r"):
		return errors.New("it ends with a lone carriage return: save the file with Unix or Windows line ends")
	case line.Name == "" && text != "" && text[0] != '#':
		return errors.New("it is neither NAME=value nor a comment; a value of several lines needs quotes")
	case line.Unclosed:
		return errors.New("its quote is never closed")
	case line.After != "" && line.After[0] != '#':
		return errors.New("something follows the closing quote")
	}
	return nil
}

// whyLeft spares what is plainly a setting, since the vault would never show it again.
func whyLeft(line environ.Line) string {
	value := strings.ToLower(strings.TrimSpace(line.Value()))
	switch {
	case value == "":
		return "it is empty"
	case CheckName(line.Name) != nil:
		return "its name is no variable's"
	case isReserved(line.Name):
		return "a run needs that variable for itself"
	case len(value) <= 5 && consistsOf(value, digits),
		slices.Contains([]string{"true", "false", "yes", "no", "on", "off", "development", "production", "localhost"}, value):
		return "it looks like a plain setting"
	case line.Quote != "'" && (strings.Contains(line.Raw, "${") || strings.Contains(line.Raw, "$(")):
		return "it is made from other values"
	}
	return ""
}

// without puts a comment in place of each named setting.
func without(text string, names []string) string {
	var kept strings.Builder
	for line := range environ.Lines(text) {
		if !slices.Contains(names, line.Name) {
			kept.WriteString(line.Text)
			continue
		}
		end := line.Text[len(strings.TrimRight(line.Text, "\r\n")):]
		kept.WriteString(strings.TrimSpace("# "+line.Name+" is in playhead's vault "+line.After) + end)
	}
	return kept.String()
}
