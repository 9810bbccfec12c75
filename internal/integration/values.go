package integration

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/playhead/playhead/internal/smallfile"
	"github.com/playhead/playhead/internal/vault"
)

// Values returns what a person typed as secrets, leaving out those that are blank.
func Values(typed map[Role]string) (values map[Role]vault.Value, err error) {
	values = map[Role]vault.Value{}
	for role, text := range typed {
		if strings.TrimSpace(text) == "" {
			continue
		}
		if values[role], err = vault.NewValue(text); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// ReadValues reads secrets, one a line, in either order: the address is known by its form.
func ReadValues(from io.Reader) (map[Role]vault.Value, error) {
	const most = 16 << 10
	text, err := io.ReadAll(io.LimitReader(from, most+1))
	if err != nil {
		return nil, fmt.Errorf("read the secrets: %w", err)
	} else if len(text) > most {
		return nil, fmt.Errorf("the secrets are longer than %d KiB", most>>10)
	}
	typed := map[Role]string{}
	for _, line := range strings.FieldsFunc(string(smallfile.AsUTF8(text)), func(r rune) bool { return r == '\n' || r == '\r' }) {
		role := Key
		if strings.Contains(line, "://") {
			role = Address
		}
		switch line = strings.TrimSpace(line); {
		case line == "":
		case typed[role] != "":
			return nil, errors.New("there are too many lines: give at most one URL that starts with https://, and one other secret")
		default:
			typed[role] = line
		}
	}
	return Values(typed)
}
